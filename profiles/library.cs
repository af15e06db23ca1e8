// The commonest parts of the class library: collections, LINQ, tasks, JSON and regular expressions.
// Generic code is recorded over reference types and int, the instantiations that other programs share.
using System.Collections.Concurrent;
using System.Text.Json;
using System.Text.RegularExpressions;

List<Person> people = [];
for (int i = 0; i < 40; i++)
    people.Add(new Person($"person {i % 13}", 20 + i * 7 % 30, i % 2 == 0, i / 3.0, ["a", $"tag{i % 4}"]));

var byName = new Dictionary<string, Person>(StringComparer.OrdinalIgnoreCase);
var byAge = new Dictionary<int, string>();
var counts = new Dictionary<string, int>();
var shared = new ConcurrentDictionary<string, Person>();
var (queue, stack, ages) = (new Queue<Person>(), new Stack<Person>(), new List<int>());
var (names, seen) = (new HashSet<string>(), new HashSet<int>());
foreach (Person person in people)
{
    byName[person.Name] = shared.GetOrAdd(person.Name, _ => person);
    byAge.TryAdd(person.Age, person.Name);
    counts[person.Name] = counts.GetValueOrDefault(person.Name) + 1;
    queue.Enqueue(person);
    stack.Push(person);
    ages.Add(person.Age);
    names.Add(person.Name);
    seen.Add(person.Age);
}
foreach ((string name, Person person) in byName)
    Console.WriteLine($"{name} {byAge.ContainsKey(person.Age)} {names.Contains(name)} {counts.Remove(name)} {queue.Dequeue() == stack.Pop()}");
ages.Sort();
people.Sort((a, b) => string.CompareOrdinal(a.Name, b.Name));
people.RemoveAt(ages.IndexOf(ages[^1]) % 2);
people.AddRange(people.ToArray());

Console.WriteLine(string.Join(", ", people.Where(p => p.IsActive).OrderBy(p => p.Name).ThenByDescending(p => p.Age).Select(p => p.Name).Distinct().Take(5)));
Console.WriteLine(people.GroupBy(p => p.Name).ToDictionary(g => g.Key, g => g.Count()).Values.Sum());
Console.WriteLine(people.SelectMany(p => p.Tags).Concat(names).Skip(1).ToList().Last());
Console.WriteLine($"{people.Any(p => p.Age > 40)} {people.All(p => p.Age > 0)} {people.FirstOrDefault(p => p.IsActive)} {people.Max(p => p.Age)}");
Console.WriteLine(string.Join(' ', Enumerable.Range(0, 20).Where(n => n % 2 == 0).Select(n => n * n).ToArray()) + ages.Average());

using var cancellation = new CancellationTokenSource(TimeSpan.FromMinutes(1));
using var gate = new SemaphoreSlim(1);
int[] lengths = await Task.WhenAll(names.Select(name => Task.Run(async () =>
{
    await gate.WaitAsync(cancellation.Token);
    await Task.Delay(1, cancellation.Token);
    gate.Release();
    lock (ages)
        return name.Length;
})));
var thread = new Thread(() => Console.WriteLine(new Lazy<string>(() => lengths.Sum().ToString()).Value));
thread.Start();
thread.Join();

string json = JsonSerializer.Serialize(people, new JsonSerializerOptions { WriteIndented = true });
Console.WriteLine(JsonSerializer.Deserialize<List<Person>>(json)!.Count);
using (var document = JsonDocument.Parse(json))
    Console.WriteLine(document.RootElement[0].GetProperty("Name").GetString());

foreach (Match match in Regex.Matches(json, @"""(?<key>\w+)"":\s*(\d+|true)").Take(3))
    Console.WriteLine(match.Groups["key"].Value);
Console.WriteLine(Regex.Replace("a  b", @"\s+", " ") + Regex.IsMatch("Name", "^[a-z]+$", RegexOptions.IgnoreCase));

record Person(string Name, int Age, bool IsActive, double Score, string[] Tags);
