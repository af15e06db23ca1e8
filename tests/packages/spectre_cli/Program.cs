// A tool with subcommands, whose settings are bound by reflection. It is given several command lines in turn.
using System.ComponentModel;
using Spectre.Console;
using Spectre.Console.Cli;

AnsiConsole.Console = AnsiConsole.Create(new AnsiConsoleSettings { Ansi = AnsiSupport.No, ColorSystem = ColorSystemSupport.NoColors });
AnsiConsole.Profile.Width = 80;

string[] commandLines =
[
    "--help",
    "task add --help",
    "task add Paint --priority high --tag home --tag weekend --hours 2.5 --set room=hall",
    "task add Sleep",
    "task add Rush --hours -1",
    "task add Guess --priority soon",
    "list --limit 5",
    "remove",
];
foreach (string line in commandLines)
{
    var app = new CommandApp();
    app.Configure(config =>
    {
        config.SetApplicationName("todo").ConfigureConsole(AnsiConsole.Console);
        config.AddBranch("task", task => task.AddCommand<AddCommand>("add").WithDescription("Adds a task.").WithExample("task", "add", "Paint"));
        config.AddCommand<ListCommand>("list").WithDescription("Shows the tasks.");
    });
    AnsiConsole.Write(new Rule(line.EscapeMarkup()).LeftJustified());
    AnsiConsole.WriteLine($"status {await app.RunAsync(line.Split(' '))}");
}

enum Priority { Low, Normal, High }

class AddSettings : CommandSettings
{
    [CommandArgument(0, "<TITLE>"), Description("What is to be done.")]
    public string Title { get; init; } = "";

    [CommandOption("-p|--priority"), DefaultValue(Priority.Normal)]
    public Priority Priority { get; init; }

    [CommandOption("--tag <TAG>"), Description("May be repeated.")]
    public string[] Tags { get; init; } = [];

    [CommandOption("--hours <HOURS>")]
    public double? Hours { get; init; }

    [CommandOption("--set <PAIR>")]
    public IDictionary<string, string>? Details { get; init; }

    public override ValidationResult Validate() => Hours < 0 ? ValidationResult.Error("Hours cannot be negative.") : ValidationResult.Success();
}

class AddCommand : Command<AddSettings>
{
    public static List<AddSettings> Tasks { get; } = [];

    public override int Execute(CommandContext context, AddSettings settings, CancellationToken token)
    {
        Tasks.Add(settings);
        AnsiConsole.MarkupLineInterpolated($"Added [bold]{settings.Title}[/] with {settings.Details?.Count ?? 0} details");
        return 0;
    }
}

class ListCommand : AsyncCommand<ListCommand.Settings>
{
    public class Settings : CommandSettings
    {
        [CommandOption("--limit [COUNT]"), DefaultValue(10)]
        public required FlagValue<int> Limit { get; init; }
    }

    public override async Task<int> ExecuteAsync(CommandContext context, Settings settings, CancellationToken token)
    {
        await Task.Yield();
        var table = new Table().AddColumns("Title", "Priority", "Tags", "Hours");
        foreach (var task in AddCommand.Tasks.Take(settings.Limit.Value))
            table.AddRow(task.Title, task.Priority.ToString(), string.Join(", ", task.Tags), $"{task.Hours}");
        AnsiConsole.Write(table);
        return 0;
    }
}
