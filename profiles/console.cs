// What a small command-line program does: the console, formatting, parsing, files, the environment and an exception.
using System.Diagnostics;
using System.Globalization;
using System.Text;

var watch = Stopwatch.StartNew();
Console.WriteLine("Hello, world!");
Console.Write("a {0} and {1,4}: ", "string", 42);
Console.WriteLine($"{args.Length} {1234567L:N0} {Math.PI:F3} {0.1f} {1e21} {12.5m} {255:x} {true} {'c'}");
Console.WriteLine(42);
Console.WriteLine(0.5);
Console.WriteLine(DayOfWeek.Monday);
Console.WriteLine();
Console.Error.Flush();
Console.WriteLine(Console.ReadLine() ?? Console.In.ReadToEnd());

Console.WriteLine(int.Parse("-12") + long.Parse("34") + double.Parse("5.6", CultureInfo.InvariantCulture));
Console.WriteLine(int.TryParse("x", out _) || Enum.Parse<DayOfWeek>("Friday") == DayOfWeek.Friday);
Console.WriteLine($"{DateTime.Now} {DateTime.UtcNow:O} {DateTimeOffset.Now:yyyy-MM-dd HH:mm} {watch.Elapsed} {Guid.NewGuid()}");

string text = string.Concat("  The quick brown fox ", "jumps over the lazy dog, ", "twice.  ").Trim();
string[] words = text.Split([' ', ','], StringSplitOptions.RemoveEmptyEntries);
Array.Sort(words);
Console.WriteLine(string.Join('|', words).ToUpperInvariant().ToLower().Replace("fox", "cat").Replace('|', ' ').PadRight(60));
Console.WriteLine($"{text.Contains("lazy")} {text.StartsWith("The")} {text.EndsWith('.')} {text.IndexOf('q')} {text[4..9]}");
Console.WriteLine(text.Equals("x", StringComparison.OrdinalIgnoreCase) || string.IsNullOrWhiteSpace(text));
var builder = new StringBuilder();
foreach (string word in words)
    builder.Append(word).Append(' ').Append(word.Length).AppendLine();
Console.Write(builder.Insert(0, "> ").AppendFormat("{0}\n", new Random().Next(10)));

DirectoryInfo folder = Directory.CreateTempSubdirectory();
string path = Path.Combine(folder.FullName, "notes.txt");
File.WriteAllText(path, text);
using (var writer = new StreamWriter(path, append: true))
    writer.WriteLine(Environment.GetEnvironmentVariable("LANG") ?? Path.GetFileName(Environment.CurrentDirectory));
using (var reader = new StreamReader(File.OpenRead(path)))
    Console.WriteLine(reader.ReadLine());
Console.WriteLine($"{File.Exists(path)} {File.ReadAllLines(path).Length} {File.ReadAllText(path).Length} {new FileInfo(path).Length}");
Console.WriteLine(Convert.ToBase64String(File.ReadAllBytes(path)) + Encoding.UTF8.GetString(Encoding.UTF8.GetBytes("é")));
Console.WriteLine(Path.GetExtension(Directory.GetFiles(folder.FullName, "*.txt")[0]));
folder.Delete(recursive: true);
try
{
    File.ReadAllText(path);
}
catch (IOException exception)
{
    Console.WriteLine(exception);
}
