// A blog's database: the model is built by reflection, and every query is compiled from an expression tree.
using System.ComponentModel.DataAnnotations;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

using var connection = new SqliteConnection("Data Source=:memory:");
connection.Open();
var options = new DbContextOptionsBuilder<BlogContext>().UseSqlite(connection).Options;

await using (var db = new BlogContext(options))
{
    await db.Database.EnsureCreatedAsync();
    Console.WriteLine(db.Database.GenerateCreateScript());
    Tag travel = new() { Name = "travel" }, food = new() { Name = "food" };
    db.Blogs.Add(new Blog
    {
        Name = "Northbound",
        Owner = new Contact { Name = "Ines", City = "Porto" },
        Posts =
        [
            new Post { Title = "Night train", Published = new DateOnly(2024, 3, 1), Views = 120, State = PostState.Live, Tags = [travel] },
            new VideoPost { Title = "Herring", Published = new DateOnly(2024, 6, 21), Views = 900, State = PostState.Live, Seconds = 95, Tags = [travel, food] },
            new Post { Title = "Packing list", Keywords = ["socks", "maps"] },
        ],
    });
    db.Blogs.Add(new Blog { Name = "Crumbs", Owner = new Contact { Name = "Olu", City = "Leeds" }, Posts = [new Post { Title = "Rye", Views = 40, State = PostState.Live, Tags = [food] }] });
    Console.WriteLine($"saved {await db.SaveChangesAsync()} rows");
}

await using (var db = new BlogContext(options))
{
    int threshold = 100;
    var popular = db.Posts.Where(post => post.Views > threshold && post.Blog.Owner.City == "Porto")
        .OrderByDescending(post => post.Views)
        .Select(post => new { post.Title, Blog = post.Blog.Name, Tags = post.Tags.Count });
    Console.WriteLine(popular.ToQueryString());
    await foreach (var row in popular.AsAsyncEnumerable())
        Console.WriteLine(row);

    foreach (var blog in await db.Blogs.Include(blog => blog.Posts).ThenInclude(post => post.Tags).OrderBy(blog => blog.Name).ToListAsync())
        foreach (var post in blog.Posts.OrderBy(post => post.Title))
            Console.WriteLine($"{blog.Name}: {post.GetType().Name} {post.Title} [{string.Join(", ", post.Tags.Select(tag => tag.Name).Order())}]");

    foreach (var total in db.Posts.GroupBy(post => post.State).OrderBy(group => group.Key).Select(group => new Total(group.Key, group.Count(), group.Average(post => post.Views))))
        Console.WriteLine(total);

    var draft = await db.Posts.SingleAsync(post => post.Keywords.Contains("maps"));
    draft.State = PostState.Live;
    db.Remove(db.Posts.OfType<VideoPost>().First(video => video.Seconds > 60));
    foreach (var entry in db.ChangeTracker.Entries<Post>().Where(entry => entry.State != EntityState.Unchanged).OrderBy(entry => entry.Entity.Title))
        Console.WriteLine($"{entry.Entity.Title} is {entry.State}");
    await db.SaveChangesAsync();
    Console.WriteLine($"updated {await db.Posts.ExecuteUpdateAsync(set => set.SetProperty(post => post.Views, post => post.Views + 1))}");

    db.Add(new Tag { Name = "food" });
    try
    {
        await db.SaveChangesAsync();
    }
    catch (DbUpdateException error)
    {
        Console.WriteLine(error.InnerException!.Message);
    }
}

class BlogContext(DbContextOptions<BlogContext> options) : DbContext(options)
{
    public DbSet<Blog> Blogs => Set<Blog>();
    public DbSet<Post> Posts => Set<Post>();

    protected override void OnModelCreating(ModelBuilder model)
    {
        model.Entity<Blog>().ComplexProperty(blog => blog.Owner);
        model.Entity<Post>().Property(post => post.State).HasConversion<string>();
        model.Entity<VideoPost>();
        model.Entity<Tag>().HasIndex(tag => tag.Name).IsUnique();
    }
}

enum PostState { Draft, Live }

record Total(PostState State, int Posts, double MeanViews);

class Contact
{
    public required string Name { get; set; }
    public required string City { get; set; }
}

class Blog
{
    public int Id { get; set; }

    [MaxLength(80)]
    public required string Name { get; set; }

    public required Contact Owner { get; set; }
    public List<Post> Posts { get; set; } = [];
}

class Post
{
    public int Id { get; set; }
    public required string Title { get; set; }
    public DateOnly? Published { get; set; }
    public int Views { get; set; }
    public PostState State { get; set; }
    public List<string> Keywords { get; set; } = [];
    public Blog Blog { get; set; } = null!;
    public List<Tag> Tags { get; set; } = [];
}

class VideoPost : Post
{
    public int Seconds { get; set; }
}

class Tag
{
    public Guid Id { get; set; }
    public required string Name { get; set; }
    public List<Post> Posts { get; set; } = [];
}
