// The library's vectorised routines, at lengths that reach each width of vector and each tail.
using System.Buffers;
using System.Buffers.Text;
using System.Text;

int[] lengths = [0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 100, 129, 1000];
SearchValues<char> vowels = SearchValues.Create("AEIOU<>&");
Each("UTF-8", text => Encoding.UTF8.GetBytes(text));
Each("from UTF-8", text => Units(Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text))));
Each("Latin-1", text => Units(Encoding.Latin1.GetString(Encoding.Latin1.GetBytes(text))));
Each("base64", text => Units(Convert.ToBase64String(Units(text))));
Each("base64 in UTF-8", Encode);
Each("from base64", Decode);
Each("hexadecimal", text => Convert.FromHexString(Convert.ToHexString(Units(text))));
Each("case", text => Units(text.ToUpperInvariant() + text.Equals(text.ToLowerInvariant(), StringComparison.OrdinalIgnoreCase)));
Each("search", text => Units($"{text.IndexOf("qr", StringComparison.Ordinal)} {text.AsSpan().LastIndexOfAny(vowels)} {text.AsSpan().Count('e')}"));
Each("replace", text => Units(text.Replace('e', '#')));
Each("reverse", text => { byte[] bytes = Units(text); Array.Reverse(bytes); return bytes; });

static byte[] Units(string text) => Encoding.Unicode.GetBytes(text);

static byte[] Encode(string text)
{
    byte[] bytes = Encoding.UTF8.GetBytes(text), encoded = new byte[Base64.GetMaxEncodedToUtf8Length(bytes.Length)];
    Base64.EncodeToUtf8(bytes, encoded, out _, out _);
    return encoded;
}

static byte[] Decode(string text)
{
    byte[] encoded = Encode(text), decoded = new byte[encoded.Length];
    Base64.DecodeFromUtf8(encoded, decoded, out _, out int written);
    return decoded[..written];
}

void Each(string name, Func<string, byte[]> routine)
{
    var random = new Random(5);
    uint hash = 0;
    foreach (int length in lengths)
    {
        foreach (int rarity in (int[])[int.MaxValue, 40, 3])
        {
            var text = new StringBuilder();
            while (text.Length < length)
                text.Append(random.Next(rarity) == 0 ? "é世"[random.Next(2)] : (char)random.Next(' ', '~'));
            foreach (byte value in routine(text.ToString()))
                hash = hash * 31 + value;
        }
    }
    Console.WriteLine($"{name}: {hash:X8}");
}
