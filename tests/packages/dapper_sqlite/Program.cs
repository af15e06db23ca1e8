// A library's catalogue in SQLite, through Dapper's emitted row readers and SQLite's native library.
using System.Data;
using Dapper;
using Microsoft.Data.Sqlite;

DefaultTypeMap.MatchNamesWithUnderscores = true;
SqlMapper.AddTypeHandler(new IsbnHandler());

using var connection = new SqliteConnection("Data Source=:memory:");
connection.Open();
connection.CreateFunction("initials", (string name) => string.Concat(name.Split(' ').Select(word => word[0])));
connection.Execute("""
    create table author (id integer primary key, name text not null unique);
    create table book (id integer primary key, author_id integer references author, title text, isbn text, price real,
                       format integer, lent_on text);
    """);

using (var transaction = connection.BeginTransaction())
{
    connection.Execute("insert into author values (@Id, @Name)", new Author[] { new(1, "Selma Lagerlöf"), new(2, "Karel Čapek") }, transaction);
    Book[] books =
    [
        new() { AuthorId = 1, Title = "Jerusalem", Isbn = new("91-0-012345-6"), Price = 14.5m, Format = Format.Hardback },
        new() { AuthorId = 1, Title = "Gösta Berling", Isbn = new("91-0-054321-0"), Price = 9m, LentOn = new DateTime(2024, 5, 17) },
        new() { AuthorId = 2, Title = "War with the Newts", Isbn = new("80-7-000111-2"), Price = 11.25m },
    ];
    int added = connection.Execute("insert into book values (null, @AuthorId, @Title, @Isbn, @Price, @Format, @LentOn)", books, transaction);
    transaction.Commit();
    Console.WriteLine($"added {added}");
}

foreach (var book in connection.Query<Book>("select * from book where id in @ids order by title", new { ids = new[] { 1, 2 } }))
    Console.WriteLine($"{book.Title}, {book.Isbn}, {book.Price}, {book.Format}, lent {book.LentOn?.ToString("yyyy-MM-dd") ?? "never"}");

var credits = connection.Query<Book, Author, string>(
    "select book.*, author.* from book join author on author.id = author_id order by book.id",
    (book, author) => $"{book.Title} by {author.Name}");
Console.WriteLine(string.Join("; ", credits));

foreach (var row in await connection.QueryAsync("select initials(name) who, count(*) books from author join book on author.id = author_id group by 1"))
    Console.WriteLine($"{row.who}: {row.books}");

var parameters = new DynamicParameters();
parameters.Add("limit", 12.0, DbType.Double);
using (var results = connection.QueryMultiple("select count(*) from book where price < @limit; select min(price), max(title) from book", parameters))
    Console.WriteLine($"{results.ReadSingle<int>()} cheap; {results.ReadSingle<(double, string)>()}");

try
{
    await connection.ExecuteAsync("insert into author (name) values (@name)", new { name = "Karel Čapek" });
}
catch (SqliteException error)
{
    Console.WriteLine(error.Message);
}

enum Format { Paperback, Hardback }

record Author(long Id, string Name);

readonly record struct Isbn(string Digits);

class IsbnHandler : SqlMapper.TypeHandler<Isbn>
{
    public override Isbn Parse(object value) => new((string)value);

    public override void SetValue(IDbDataParameter parameter, Isbn value) => parameter.Value = value.Digits;
}

class Book
{
    public int Id { get; set; }
    public int AuthorId { get; set; }
    public string Title { get; set; } = "";
    public Isbn Isbn { get; set; }
    public decimal Price { get; set; }
    public Format Format { get; set; }
    public DateTime? LentOn { get; set; }
}
