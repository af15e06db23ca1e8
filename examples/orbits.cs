// Records, LINQ, generics, pattern matching and exceptions, on Microsoft's own class library.
using System.Globalization;

CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;

Planet[] planets =
[
    new("Mercury", 0.387), new("Venus", 0.723), new("Earth", 1.000), new("Mars", 1.524),
    new("Jupiter", 5.203), new("Saturn", 9.537), new("Uranus", 19.191), new("Neptune", 30.069),
];

foreach (var region in planets.GroupBy(planet => planet.Region))
{
    Console.WriteLine($"{region.Key} planets");
    foreach (var planet in region.OrderBy(planet => planet.Years))
        Console.WriteLine($"  {planet.Name,-8} {planet.Distance,6:F2} AU {planet.Years,7:F2} years");
}

try
{
    Console.WriteLine(planets.ToDictionary(planet => planet.Name)["Pluto"]);
}
catch (KeyNotFoundException exception)
{
    Console.WriteLine(exception.Message);
}

enum Region { Inner, Outer }

record Planet(string Name, double Distance)
{
    // Kepler's third law.
    public double Years => Math.Pow(Distance, 1.5);

    public Region Region => Distance switch { < 3 => Region.Inner, _ => Region.Outer };
}
