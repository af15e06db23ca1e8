// Pricing rules that users write in C#. Roslyn compiles them against this program's assemblies, and loads the result.
using Microsoft.CodeAnalysis.CSharp.Scripting;
using Microsoft.CodeAnalysis.Scripting;

Console.WriteLine(await CSharpScript.EvaluateAsync<int>("6 * 7"));

var options = ScriptOptions.Default.AddReferences(typeof(Cart).Assembly, typeof(Enumerable).Assembly).AddImports("System", "System.Linq");
var rule = CSharpScript.Create<decimal>("Items.Sum(item => item.Price) * (IsMember ? 0.9m : 1m)", options, typeof(Cart)).CreateDelegate();
Item[] items = [new("tea", 4m), new("kettle", 36m)];
Console.WriteLine(await rule(new Cart { Items = items }));
Console.WriteLine(await rule(new Cart { Items = items, IsMember = true }));

var session = await CSharpScript.RunAsync("var limit = 10m;", options);
session = await session.ContinueWithAsync("""
    class FreeBelow(decimal limit) : IOffer
    {
        public decimal Apply(Item item) => item.Price < limit ? 0 : item.Price;
    }
    await System.Threading.Tasks.Task.Yield();
    return new FreeBelow(limit);
    """);
Console.WriteLine(items.Sum(((IOffer)session.ReturnValue).Apply));
foreach (var variable in session.Variables)
    Console.WriteLine($"{variable.Type.Name} {variable.Name} = {variable.Value}");

try
{
    await CSharpScript.EvaluateAsync("Items.Lenght", options, new Cart());
}
catch (CompilationErrorException error)
{
    Console.WriteLine(error.Diagnostics.Single());
}

try
{
    await CSharpScript.EvaluateAsync("Items.First()", options, new Cart());
}
catch (InvalidOperationException error)
{
    Console.WriteLine(error.Message);
}

public record Item(string Name, decimal Price);

public interface IOffer
{
    decimal Apply(Item item);
}

public class Cart
{
    public Item[] Items { get; init; } = [];
    public bool IsMember { get; init; }
}
