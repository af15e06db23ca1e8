using System.Security.Cryptography;
using Microsoft.Build.Framework;
using Microsoft.Build.Utilities;

namespace Kiln.Build;

/// <summary>A folder under obj/, with the application's code as kiln reads it, what kiln wrote, and a record of that build.</summary>
sealed class WorkFolder(string root)
{
    readonly Dictionary<string, string> sources = [];
    readonly string record = Path.Combine(root, "record.txt");

    public string Input { get; } = Path.Combine(root, "in");
    public string Output { get; } = Path.Combine(root, "out");

    static string RelativePath(ITaskItem file) => file.GetMetadata("RelativePath").Replace('\\', '/');

    static IEnumerable<string> FilesIn(string folder) =>
        Directory.Exists(folder) ? Directory.GetFiles(folder, "*", SearchOption.AllDirectories).Order(StringComparer.Ordinal) : [];

    static void MakeEmpty(string folder)
    {
        if (Directory.Exists(folder))
            Directory.Delete(folder, recursive: true);
        Directory.CreateDirectory(folder);
    }

    /// <summary>Whether kiln reads the file, or decides if it is published. A change to any other needs no compilation.</summary>
    static bool IsCode(ITaskItem file, HashSet<string> names)
    {
        string[] endings = [".dll", ".exe", ".pdb", ".so", ".dylib", ".deps.json", ".runtimeconfig.json"];
        string name = RelativePath(file);
        if (name.Split('/').Contains("..") || Path.IsPathRooted(name))
            return false;
        return file.GetMetadata("AssetType") != "" || name.Count('/') switch
        {
            0 => endings.Any(ending => name.EndsWith(ending, StringComparison.OrdinalIgnoreCase))
                 || name.Contains(".so.") || names.Contains(name + ".dll"),
            1 => name.EndsWith(".resources.dll", StringComparison.OrdinalIgnoreCase),
            _ => name.StartsWith("runtimes/", StringComparison.Ordinal),
        };
    }

    /// <summary>Copies the code to <see cref="Input"/>, and returns the other files.</summary>
    public ITaskItem[] StageCode(ITaskItem[] files)
    {
        var names = files.Select(RelativePath).ToHashSet();
        var byKind = files.ToLookup(file => IsCode(file, names));
        MakeEmpty(Input);
        foreach (var file in byKind[true])
        {
            string copy = Path.Combine(Input, RelativePath(file));
            Directory.CreateDirectory(Path.GetDirectoryName(copy)!);
            if (sources.TryAdd(copy, file.GetMetadata("FullPath")))
                File.Copy(sources[copy], copy);
        }
        return [.. byKind[false]];
    }

    public string SourceOf(string path) => sources.GetValueOrDefault(path, path);

    public void ClearOutput()
    {
        File.Delete(record);
        MakeEmpty(Output);
    }

    public IEnumerable<ITaskItem> ListOutput()
    {
        foreach (string path in FilesIn(Output).Where(path => !path.EndsWith(".kiln-files", StringComparison.Ordinal)))
        {
            var item = new TaskItem(ProjectEscape(path));
            ((ITaskItem2)item).SetMetadataValueLiteral("RelativePath", Path.GetRelativePath(Output, path));
            item.SetMetadata("CopyToPublishDirectory", "Always");
            yield return item;
        }
    }

    static string ProjectEscape(string text) =>
        string.Concat(text.Select(letter => "%*?@$();'".Contains(letter) ? $"%{(int)letter:X2}" : letter.ToString()));

    static string Content(string path)
    {
        if (!File.Exists(path))
            return $"{path} {Directory.Exists(path)}";
        using var stream = File.OpenRead(path);
        return $"{path} {Convert.ToHexString(SHA256.HashData(stream))}";
    }

    /// <summary>A hash of all that a build reads and writes. Any option's value may name a file of either kind.</summary>
    public string Describe(string[] arguments, IEnumerable<string> values, string kilnFolder, string dotnetRoot)
    {
        string[] facts =
        [
            .. arguments,
            .. FilesIn(Input).Concat(FilesIn(Output)).Concat(values).Select(Content),
            .. FilesIn(kilnFolder).Select(path => $"{path} {File.GetLastWriteTimeUtc(path).Ticks}"),
            .. Directory.GetDirectories(Path.Combine(dotnetRoot, "shared")).SelectMany(Directory.GetDirectories).Order(),
        ];
        return Convert.ToHexString(SHA256.HashData(System.Text.Encoding.UTF8.GetBytes(string.Join('\0', facts))));
    }

    /// <summary>What kiln printed, if the last build had this description; otherwise null.</summary>
    public string[]? ReadMessages(string description) =>
        File.Exists(record) && File.ReadAllLines(record) is [var first, .. var rest] && first == description ? rest : null;

    public void WriteMessages(string description, string[] messages) => File.WriteAllLines(record, [description, .. messages]);
}
