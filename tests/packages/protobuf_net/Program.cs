// Sends sensor messages through a stream, with serializers that protobuf-net emits from the attributes.
using ProtoBuf;
using ProtoBuf.Meta;

var batch = new Batch
{
    Station = new Guid("0f8fad5b-d9cb-469f-a165-70867728950e"),
    Taken = new DateTime(2024, 2, 29, 6, 0, 0, DateTimeKind.Utc),
    Place = new Position { Latitude = 59.33, Longitude = 18.07 },
    Readings = [new Temperature { Sensor = "roof", Celsius = -3.5f }, new Wind { Sensor = "mast", Gusts = [4, 11, -2], Quality = Quality.Doubtful }],
    Counters = { ["restarts"] = 2, ["bytes"] = 1L << 40 },
    Battery = 0.87m,
};

var stream = new MemoryStream();
Serializer.SerializeWithLengthPrefix(stream, batch, PrefixStyle.Base128, 1);
Serializer.SerializeWithLengthPrefix(stream, new Batch(), PrefixStyle.Base128, 1);
Console.WriteLine(Convert.ToHexString(stream.ToArray()));
stream.Position = 0;
foreach (var each in Serializer.DeserializeItems<Batch>(stream, PrefixStyle.Base128, 1))
    Console.WriteLine(each);

Console.WriteLine(Serializer.GetProto<Batch>());
Console.WriteLine(Serializer.DeepClone(new Alarm("frost", 2)));

var model = RuntimeTypeModel.Create();
model.Add(typeof(Batch));
Console.WriteLine(model.Compile().DeepClone(batch));

try
{
    Serializer.Deserialize<Batch>(new MemoryStream([0x22, 0x50, 0x01]));
}
catch (Exception error) when (error is ProtoException or EndOfStreamException)
{
    Console.WriteLine($"{error.GetType().Name}: {error.Message}");
}

public enum Quality { Good, Doubtful }

public record Alarm(string Name, int Level);

[ProtoContract]
public struct Position
{
    [ProtoMember(1)] public double Latitude;
    [ProtoMember(2)] public double Longitude;
}

[ProtoContract, ProtoInclude(10, typeof(Temperature)), ProtoInclude(11, typeof(Wind))]
public abstract class Reading
{
    [ProtoMember(1)] public string Sensor { get; set; } = "";
    [ProtoMember(2)] public Quality Quality { get; set; }
}

[ProtoContract]
public class Temperature : Reading
{
    [ProtoMember(1)] public float Celsius { get; set; }

    public override string ToString() => $"{Sensor} {Celsius} °C ({Quality})";
}

[ProtoContract]
public class Wind : Reading
{
    [ProtoMember(1, DataFormat = DataFormat.ZigZag, IsPacked = true)] public int[] Gusts { get; set; } = [];

    public override string ToString() => $"{Sensor} {string.Join('/', Gusts)} m/s ({Quality})";
}

[ProtoContract]
public class Batch
{
    [ProtoMember(1)] public Guid Station { get; set; }
    [ProtoMember(2)] public DateTime Taken { get; set; }
    [ProtoMember(3)] public Position Place { get; set; }
    [ProtoMember(4)] public List<Reading> Readings { get; set; } = [];
    [ProtoMember(5)] public Dictionary<string, long> Counters { get; } = [];
    [ProtoMember(6)] public decimal? Battery { get; set; }

    public override string ToString() =>
        $"{Station} {Taken:s} at {Place.Latitude},{Place.Longitude}: {string.Join(", ", Readings)}; {string.Join(", ", Counters)}; {Battery}";
}
