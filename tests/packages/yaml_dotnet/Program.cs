// Reads a deployment file with anchors and tags, changes it, and writes it again.
using YamlDotNet.Core;
using YamlDotNet.RepresentationModel;
using YamlDotNet.Serialization;
using YamlDotNet.Serialization.NamingConventions;

const string Manifest = """
    name: shop
    api-version: 3
    services:
      web: &web
        image: shop/web:1.4
        replicas: 2
        restart: on-failure
        ports: [80, 443]
        limits: { cpu: 0.5, memory: 256 }
        probe: !http { path: /health, timeout: "00:00:05" }
      worker:
        <<: *web
        image: shop/worker:1.4
        ports: []
        probe: !command
          script: |
            test -e /run/ready
            exit $?
    """;

var deserializer = new DeserializerBuilder()
    .WithNamingConvention(HyphenatedNamingConvention.Instance)
    .WithEnumNamingConvention(HyphenatedNamingConvention.Instance)
    .WithTagMapping("!http", typeof(HttpProbe))
    .WithTagMapping("!command", typeof(CommandProbe))
    .Build();
var deployment = deserializer.Deserialize<Deployment>(new MergingParser(new Parser(new StringReader(Manifest))));
foreach (var (name, service) in deployment.Services)
    Console.WriteLine($"{name}: {service.Replicas} of {service.Image}, {service.Restart}, {service.Limits["cpu"]} cpu, {service.Probe}");

deployment.Services["worker"].Replicas = 6;
var serializer = new SerializerBuilder()
    .WithNamingConvention(HyphenatedNamingConvention.Instance)
    .WithTagMapping("!http", typeof(HttpProbe))
    .WithTagMapping("!command", typeof(CommandProbe))
    .ConfigureDefaultValuesHandling(DefaultValuesHandling.OmitNull | DefaultValuesHandling.OmitEmptyCollections)
    .Build();
Console.Write(serializer.Serialize(deployment));
Console.Write(new SerializerBuilder().JsonCompatible().Build().Serialize(deserializer.Deserialize<object>("a: &list [1, 2]\nb: { c: yes }")));

var stream = new YamlStream();
stream.Load(new StringReader(Manifest));
Console.WriteLine(stream.Documents[0].RootNode["services"]["web"]["ports"][1]);

try
{
    deserializer.Deserialize<Deployment>("name: shop\nregion: north");
}
catch (YamlException error)
{
    Console.WriteLine($"line {error.Start.Line}: {error.Message}");
}

enum RestartPolicy { Never, OnFailure, Always }

abstract record Probe;

record HttpProbe : Probe
{
    public string Path { get; set; } = "/";
    public TimeSpan Timeout { get; set; }
}

record CommandProbe : Probe
{
    [YamlMember(ScalarStyle = ScalarStyle.Literal)]
    public string Script { get; set; } = "";
}

class Service
{
    public string Image { get; set; } = "";
    public int? Replicas { get; set; }
    public RestartPolicy Restart { get; set; }
    public ushort[] Ports { get; set; } = [];
    public IDictionary<string, double> Limits { get; set; } = new Dictionary<string, double>();
    public Probe? Probe { get; set; }
}

class Deployment
{
    public string Name { get; set; } = "";
    public int ApiVersion { get; set; }
    public Dictionary<string, Service> Services { get; set; } = [];
}
