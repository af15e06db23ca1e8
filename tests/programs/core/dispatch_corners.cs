// Interface and virtual dispatch where more than one rule could apply.
using System.Collections;
using System.Runtime.CompilerServices;

void Show(string label, Func<object?> action)
{
    try { Console.WriteLine($"{label}: {action()}"); }
    catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.Message}"); }
}

Show("two variants, first wins", () => ((ISource<object>)new TwoSources()).Name());
Show("exact beats variant", () => ((ISource<Animal>)new ExactAndVariant()).Name());
Show("derived variant beats base exact", () => ((ISource<Animal>)new VariantChild()).Name());
Show("contravariant", () => ((ISink<Cat>)new Sinks()).Name());
Show("collapsed interfaces", () => ((ISource<int>)new Collapses<int>()).Name());
Show("collapsed, shared", () => ((ISource<string>)new Collapses<string>()).Name());
Show("collapsed overloads", () => ((ITake<int>)new Overloads<int>()).Take(1));
Show("reimplemented", () => ((IName)new Reimplements()).Name());
Show("not reimplemented", () => ((IName)new Hides()).Name());
Show("inherited body", () => ((IName)new Adopts()).Name());
Show("overridden inherited body", () => ((IName)new AdoptsChild()).Name());

Show("default", () => ((IBase)new TakesDefault()).Who());
Show("most specific", () => ((IBase)new Diamond()).Who());
Show("class beats default", () => ((IBase)new ClassWins()).Who());
Show("reabstracted", () => ((IBase)new Refills()).Who());
Show("generic default", () => ((IDescribe<string>)new Described()).Describe<int>() + ((IDescribe<Cat>)new Described()).Describe<Cat>());
Show("variant default", () => ((IDefaultSource<object>)new DefaultSource()).Name());
Show("exact default against variant class", () => ((IDefaultSource<object>)new MixedSource()).Name());
Show("default on a struct", () => Bump(new Counter()));

Show("static override in interface", () => Kind<UsesDerivedStatic>());
Show("static default", () => Fallback<UsesDerivedStatic>());
Show("static inherited", () => Kind<StaticChild>() + Kind<StaticAgain>());
Show("static variant", () => Make<MakesCats, Animal>());
Show("static generic", () => ((IVisitor)new Visitor()).Visit<Wrap<Leaf>>() + ((IVisitor)default(StructVisitor<string>)).Visit<Wrap<Wrap<Leaf>>>());
Show("generic virtual by variance", () => ((IMapper<object>)new Mapper<string>()).Map(default(Wrap<Leaf>)));
Show("generic virtual on a box", () => ((IMapper<object>)default(StructMapper<string>)).Map("text"));
Show("generic virtual in a class", () => ((Shape)new Square<Cat>()).Scale<long>() + ((Shape)new Square<int>()).Scale<string>());
Show("endless expansion", () => ((IPool)new Pool<int>()).Nest<byte>(6));

Show("covariant", () => $"{((Shape)new Tile()).Copy()} {((Square<int>)new Tile()).Copy()} {((Shape)new Square<string>()).Copy()}");

Show("ints as enums", () => string.Join(",", ((IEnumerable<Level>)(object)new[] { 0, 2, 7 }).Select(x => x)));
Show("enums as unsigned", () => ((IList<uint>)(object)new[] { Level.High }).IndexOf(2));
Show("enumerator of a covariant array", () => ((IEnumerable<Animal>)new Cat[1]).GetEnumerator().GetType());
Show("store through a covariant list", () => ((IList<Animal>)new Cat[1])[0] = new Animal());
Show("equality in a covariant list", () => ((IList<Picky>)new[] { new Picky() }).Contains(new Picky()));
Show("jagged", () => ((IReadOnlyList<IEnumerable<object>>)new[] { new[] { "a" } })[0].Single());
Show("untyped", () => ((IList)new[] { 4, 5 })[1]);

Type[] types =
[
    typeof(object), typeof(ValueType), typeof(int), typeof(int?), typeof(Level), typeof(int[]), typeof(uint[]), typeof(Level[]),
    typeof(bool[]), typeof(byte[]), typeof(char[]), typeof(ushort[]), typeof(nint[]), typeof(nuint[]), typeof(long[]),
    typeof(int[][]), typeof(uint[][]), typeof(object[]), typeof(Array[]), typeof(IName[]), typeof(int[,]), typeof(uint[,]),
    typeof(int).MakeArrayType(1), typeof(int*), typeof(uint*), typeof(void*), typeof(int*[]), typeof(uint*[]),
    typeof(int).MakeByRefType(), typeof(uint).MakeByRefType(), typeof(string).MakeByRefType(), typeof(object).MakeByRefType(),
    typeof(IList<int>), typeof(IList<uint>), typeof(IEnumerable<object>), typeof(IEnumerable<int[]>), typeof(List<uint[]>),
    typeof(Func<Cat>), typeof(Func<IName>), typeof(Func<object>), typeof(Action<Animal>), typeof(Action<Cat>),
    typeof(Cyclic), typeof(ISink<Cyclic>), typeof(IEnumerable<>), typeof(List<>), typeof(Animal), typeof(IName),
    .. typeof(Constrained<,,,>).GetGenericArguments(),
    .. typeof(Constrained<,,,>).GetGenericArguments().Select(t => t.MakeArrayType()),
];
foreach (Type from in types)
    Console.WriteLine($"{string.Concat(types.Select(to => to.IsAssignableFrom(from) ? 'x' : '.'))} {from}");

[MethodImpl(MethodImplOptions.NoInlining)] static string Bump<T>(T counter) where T : ICounter => $"{counter.Twice()} {counter.Next()}";
static string Kind<T>() where T : IStatic => T.Kind();
static string Fallback<T>() where T : IStatic => T.Fallback();
static string Make<T, U>() where T : IMaker<U> => T.Make();

enum Level { Low, High = 2 }
class Animal { }
class Cat : Animal { }
class Picky : IEquatable<Picky> { public bool Equals(Picky? other) => true; }
class Cyclic : ISink<ISink<Cyclic>> { public string Name() => ""; }
class Constrained<A, B, C, D> where A : Animal, IName where B : A where C : struct where D : class { }

interface ISource<out T> { string Name(); }
interface ISink<in T> { string Name(); }
class TwoSources : ISource<Cat>, ISource<string> { string ISource<string>.Name() => "string"; string ISource<Cat>.Name() => "cat"; }
class ExactAndVariant : ISource<Cat>, ISource<Animal> { string ISource<Cat>.Name() => "cat"; string ISource<Animal>.Name() => "animal"; }
class ExactParent : ISource<Animal> { public string Name() => "parent"; }
class VariantChild : ExactParent, ISource<Cat> { string ISource<Cat>.Name() => "child"; }
class Sinks : ISink<object>, ISink<Animal> { string ISink<Animal>.Name() => "animal"; string ISink<object>.Name() => "object"; }
class Fixed : ISource<int>, ISource<string> { public string Name() => "fixed"; }
class Collapses<T> : Fixed, ISource<T> { string ISource<T>.Name() => $"open {typeof(T)}"; }
interface ITake<T> { string Take(T x); }
class Overloads<T> : ITake<T> { public virtual string Take(T x) => "T"; public virtual string Take(int x) => "int"; }

interface IName { string Name(); }
class Named : IName { public virtual string Name() => "named"; }
class Hides : Named { public new virtual string Name() => "hides"; }
class Reimplements : Named, IName { public new string Name() => "again"; }
class Bystander { public virtual string Name() => "bystander"; }
class Adopts : Bystander, IName { }
class AdoptsChild : Adopts { public override string Name() => "child"; }

interface IBase { string Who() => "base"; }
interface ILeft : IBase { string IBase.Who() => "left"; }
interface IRight : IBase { string IBase.Who() => "right"; }
interface IBoth : ILeft, IRight { string IBase.Who() => "both"; }
interface IEmptied : ILeft { abstract string IBase.Who(); }
class TakesDefault : IBase { }
class Diamond : ILeft, IBoth, IRight { }
class Speaks : IBase { public string Who() => "class"; }
class ClassWins : Speaks, ILeft { }
class Refills : IEmptied { public string Who() => "refilled"; }
interface IDescribe<T> { string Describe<U>() => $"<{typeof(T)} {typeof(U)}>"; }
class Described : IDescribe<string>, IDescribe<Cat> { }
interface IDefaultSource<out T> { string Name() => typeof(T).Name; }
class DefaultSource : IDefaultSource<Cat>, IDefaultSource<string> { }
class MixedSource : IDefaultSource<object>, IDefaultSource<Cat> { string IDefaultSource<Cat>.Name() => "class"; }
interface ICounter { int Next(); int Twice() => Next() + Next(); }
struct Counter : ICounter { int count; public int Next() => ++count; }

interface IStatic { static abstract string Kind(); static virtual string Fallback() => "fallback"; }
interface IDerivedStatic : IStatic { static string IStatic.Kind() => "derived interface"; }
struct UsesDerivedStatic : IDerivedStatic { }
class StaticParent<T> : IStatic { public static string Kind() => typeof(T).Name; }
class StaticChild : StaticParent<Cat> { public static new string Kind() => "unused"; }
class StaticAgain : StaticParent<Cat>, IStatic { public static new string Kind() => "again"; }
interface IMaker<out T> { static abstract string Make(); }
class MakesCats : IMaker<Cat> { public static string Make() => "cats"; }

interface INode { static abstract string Print<U>(); }
struct Leaf : INode { public static string Print<U>() => typeof(U).Name; }
struct Wrap<T> : INode where T : INode { public static string Print<U>() => $"({T.Print<List<U>>()})"; }
interface IVisitor { string Visit<T>() where T : INode; }
class Visitor : IVisitor { public string Visit<T>() where T : INode => T.Print<int>(); }
struct StructVisitor<V> : IVisitor { public string Visit<T>() where T : INode => T.Print<V>(); }
interface IMapper<out T> { string Map<U>(U value); }
class Mapper<T> : IMapper<T> { public string Map<U>(U value) => $"{typeof(T)} {typeof(U)}"; }
struct StructMapper<T> : IMapper<T> { public string Map<U>(U value) => $"{typeof(T)} {value}"; }
interface IPool { string Nest<U>(int depth); }
class Pool<T> : IPool { public string Nest<U>(int depth) => depth == 0 ? GetType().ToString() : ((IPool)new Pool<(T, U)>()).Nest<U[]>(depth - 1); }

abstract class Shape { public abstract string Scale<U>(); public virtual Shape Copy() => this; }
class Square<T> : Shape { public override string Scale<U>() => $"<{typeof(T)} {typeof(U)}>"; public override Square<T> Copy() => new(); }
class Tile : Square<int> { public override Tile Copy() => new(); }
