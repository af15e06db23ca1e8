// Prints the commonest words of some files, or of standard input.
int top = 10;
if (args is ["--top", var number, ..] && int.TryParse(number, out top))
    args = args[2..];
if (top < 1 || args.Any(argument => argument.StartsWith("--")))
{
    Console.Error.WriteLine("usage: wordcount [--top N] [FILE]...");
    return 2;
}

var counts = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase);
try
{
    foreach (string path in args.DefaultIfEmpty("-"))
    {
        using var reader = path == "-" ? Console.In : new StreamReader(path);
        while (reader.ReadLine() is { } line)
            Count(line);
    }
}
catch (Exception error) when (error is IOException or UnauthorizedAccessException)
{
    Console.Error.WriteLine($"wordcount: {error.Message}");
    return 1;
}

foreach (var (word, count) in counts.OrderByDescending(pair => pair.Value).Take(top))
    Console.WriteLine($"{count,7} {word.ToLowerInvariant()}");
return 0;

void Count(ReadOnlySpan<char> line)
{
    var bySpan = counts.GetAlternateLookup<ReadOnlySpan<char>>();
    for (int start = 0, end = 0; start < line.Length; start = ++end)
    {
        while (end < line.Length && char.IsLetter(line[end]))
            end++;
        var word = line[start..end];
        if (!word.IsEmpty)
            bySpan[word] = bySpan.TryGetValue(word, out int count) ? count + 1 : 1;
    }
}
