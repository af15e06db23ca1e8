#:property AllowUnsafeBlocks=true
// A library that C can call; main.c says how to build both.
using System;
using System.Linq;
using System.Runtime.InteropServices;

public struct Summary
{
    public int Words;
    public int DistinctWords;
    public double MeanLength;
}

public static unsafe class Words
{
    static string[] Split(byte* text) =>
        Marshal.PtrToStringUTF8((nint)text)?.Split(' ', StringSplitOptions.RemoveEmptyEntries) ?? [];

    [UnmanagedCallersOnly(EntryPoint = "words_summarise")]
    public static Summary Summarise(byte* text)
    {
        var words = Split(text);
        return new Summary
        {
            Words = words.Length,
            DistinctWords = words.Distinct().Count(),
            MeanLength = words.Length == 0 ? 0 : words.Average(word => word.Length),
        };
    }

    // The caller frees the result. An exception must not leave an export, so a failure becomes null.
    [UnmanagedCallersOnly(EntryPoint = "words_commonest")]
    public static byte* Commonest(byte* text)
    {
        try
        {
            var word = Split(text).CountBy(word => word).OrderByDescending(pair => pair.Value).First().Key;
            return (byte*)Marshal.StringToCoTaskMemUTF8(word);
        }
        catch (InvalidOperationException)
        {
            return null;
        }
    }
}
