using System.Diagnostics;
using System.Text;
using System.Text.RegularExpressions;
using Microsoft.Build.Framework;
using Microsoft.Build.Utilities;

namespace Kiln.Build;

/// <summary>Swaps the code among the files to publish for what `kiln build` makes of it.</summary>
public sealed class KilnCompile : Microsoft.Build.Utilities.Task, ICancelableTask
{
    static readonly Regex Diagnostic = new(@"^(?<origin>.*?): (?<severity>warning|error) (?<code>KILN\d+): (?<text>.*)$");
    static readonly Regex Usage = new(@"^kiln: (?<text>.*) \(see `kiln help.*`\)$");

    readonly CancellationTokenSource cancellation = new();

    /// <summary>Holds bin/kiln and lib/kiln.</summary>
    [Required] public string KilnFolder { get; set; } = "";
    [Required] public string WorkFolder { get; set; } = "";
    [Required] public string MainAssembly { get; set; } = "";
    [Required] public string DotnetRoot { get; set; } = "";
    [Required] public ITaskItem[] Files { get; set; } = [];
    /// <summary>Each is named for an option, and has a Property, its Value, and IsFlag.</summary>
    public ITaskItem[] Options { get; set; } = [];
    public string PackageFolder { get; set; } = "";
    public bool TreatWarningsAsErrors { get; set; }
    /// <summary>The codes that TreatWarningsAsErrors spares. MSBuild itself applies the other settings.</summary>
    public string SparedWarnings { get; set; } = "";

    [Output] public ITaskItem[] FilesToPublish { get; private set; } = [];

    public void Cancel() => cancellation.Cancel();

    public override bool Execute()
    {
        try
        {
            Publish();
        }
        catch (OperationCanceledException)
        {
            return false;
        }
        catch (Exception fault) when (fault is IOException or UnauthorizedAccessException or System.ComponentModel.Win32Exception)
        {
            LogError("KILN1402", fault.Message);
        }
        return !Log.HasLoggedErrors;
    }

    void Publish()
    {
        var options = Options.Where(option => option.GetMetadata("Value").Trim() != "").ToArray();
        string[] words = [.. options.SelectMany(Spell)];
        if (Log.HasLoggedErrors)
            return;
        var folder = new WorkFolder(Path.GetFullPath(WorkFolder));
        var content = folder.StageCode(Files);
        string[] arguments = ["build", Path.Combine(folder.Input, MainAssembly), "-o", folder.Output + "/", .. words];
        string Describe() => folder.Describe(arguments, options.Select(Value), KilnFolder, DotnetRoot);

        // What kiln said is kept, so a warning shows, or fails the build, each time until it is dealt with.
        if (folder.ReadMessages(Describe()) is { } earlier)
        {
            Log.LogMessage(MessageImportance.High, $"kiln: {MainAssembly} is up to date");
            Report(earlier, folder, options);
        }
        else
        {
            Log.LogMessage(MessageImportance.High, $"kiln: compiling {MainAssembly}");
            folder.ClearOutput();
            var (status, messages) = Run(arguments);
            Report(messages, folder, options);
            if (status == 0)
                folder.WriteMessages(Describe(), messages);
            else if (!Log.HasLoggedErrors)
                LogError("KILN1401", $"kiln ended with status {status}: {string.Join(' ', messages)}");
        }
        FilesToPublish = [.. content, .. folder.ListOutput()];
    }

    static string Value(ITaskItem option) => option.GetMetadata("Value").Trim();

    IEnumerable<string> Spell(ITaskItem option)
    {
        if (option.GetMetadata("IsFlag") != "true")
            return [option.ItemSpec + (option.ItemSpec.StartsWith("--") ? "=" : "") + Value(option)];
        if (!bool.TryParse(Value(option), out bool isSet))
            LogError("KILN1004", $"{option.GetMetadata("Property")} takes true or false, not '{Value(option)}'");
        return isSet ? [option.ItemSpec] : [];
    }

    (int Status, string[] Messages) Run(string[] arguments)
    {
        var start = new ProcessStartInfo(Path.Combine(KilnFolder, "bin/kiln"), arguments)
        {
            RedirectStandardError = true,
            StandardErrorEncoding = Encoding.UTF8,
            Environment = { ["DOTNET_ROOT"] = DotnetRoot },
        };
        if (PackageFolder != "")
            start.Environment["NUGET_PACKAGES"] = PackageFolder;
        Log.LogCommandLine($"{start.FileName} {string.Join(' ', arguments)}");
        using var process = Process.Start(start)!;
        using var registration = cancellation.Token.Register(() => process.Kill(entireProcessTree: true));
        string messages = process.StandardError.ReadToEnd();
        process.WaitForExit();
        cancellation.Token.ThrowIfCancellationRequested();
        return (process.ExitCode, messages.Split('\n', StringSplitOptions.RemoveEmptyEntries));
    }

    void Report(string[] messages, WorkFolder folder, ITaskItem[] options)
    {
        var spared = SparedWarnings.Split([';', ',', ' ', '\t', '\r', '\n']);
        foreach (string line in messages)
        {
            if (Diagnostic.Match(line) is { Success: true, Groups: var parts })
            {
                string code = parts["code"].Value, text = parts["text"].Value, file = folder.SourceOf(parts["origin"].Value);
                if (parts["severity"].Value == "error" || TreatWarningsAsErrors && !spared.Contains(code, StringComparer.OrdinalIgnoreCase))
                    LogError(code, text, file);
                else
                    Log.LogWarning(null, code, null, file, 0, 0, 0, 0, "{0}", text);
            }
            else if (Usage.Match(line) is { Success: true } usage)
            {
                string text = usage.Groups["text"].Value;
                var blamed = options.Where(option => text.Contains(option.ItemSpec)).Select(option => option.GetMetadata("Property"));
                LogError("KILN1004", blamed.Any() ? $"{string.Join(", ", blamed.Distinct())}: {text}" : text);
            }
            else
            {
                Log.LogMessage(MessageImportance.High, "kiln: {0}", line.Replace(folder.Output + "/", ""));
            }
        }
    }

    void LogError(string code, string text, string? file = null) =>
        Log.LogError(null, code, null, file ?? Path.GetFullPath(BuildEngine.ProjectFileOfTaskNode), 0, 0, 0, 0, "{0}", text);
}
