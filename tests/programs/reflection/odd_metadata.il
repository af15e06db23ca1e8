// Reflection over what C# cannot write: types that do not load, damaged and hidden attributes, modifiers in order,
// global members, overlapping properties and writable data.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extern Absent { .ver 1:2:3:4 }
.assembly odd_metadata { }

.data seed = int32(42)
.field public static int32 GlobalData at seed
.method public static int32 Global(int32 x) { ldarg.0 ldc.i4.1 add ret }

.class public Orphan extends [Absent]Absent.Parent { }
.class public Unsealed extends [mscorlib]System.String { }

.class public Note extends [mscorlib]System.Attribute
{
  .method public specialname rtspecialname instance void .ctor(string text) { ldarg.0 call instance void [mscorlib]System.Attribute::.ctor() ret }
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [mscorlib]System.Attribute::.ctor() ret }
  .method private specialname rtspecialname instance void .ctor(int32 n) { ldarg.0 call instance void [mscorlib]System.Attribute::.ctor() ret }
}
.class public Truncated extends [mscorlib]System.Object { .custom instance void Note::.ctor(string) = (01 00 09 41) }
.class public WrongProlog extends [mscorlib]System.Object { .custom instance void Note::.ctor(string) = (02 00 01 41 00 00) }
.class public Trailing extends [mscorlib]System.Object { .custom instance void Note::.ctor(string) = (01 00 01 41 00 00 07) }
.class public NoCount extends [mscorlib]System.Object { .custom instance void Note::.ctor(string) = (01 00 01 41) }
.class public NoBlob extends [mscorlib]System.Object { .custom instance void Note::.ctor() }
.class public NoSuchField extends [mscorlib]System.Object { .custom instance void Note::.ctor() = (01 00 01 00 53 02 01 41 01) }
.class public Hidden extends [mscorlib]System.Object { .custom instance void Note::.ctor(int32) = (01 00 01 00 00 00 00 00) }

.class public Members extends [mscorlib]System.Object
{
  .field public int32 modopt(Note) modreq(Hidden) modopt(Trailing) Modified
  .method public static vararg void Many(int32 first) { ret }
  .method public specialname instance int32 get_Value() { ldc.i4.0 ret }
  .property instance int32 Value() { .get instance int32 Members::get_Value() }
}
.class public MoreMembers extends Members
{
  .method public specialname instance int32 modopt(Note) get_Value() { ldc.i4.0 ret }
  .property instance int32 modopt(Note) Value() { .get instance int32 modopt(Note) MoreMembers::get_Value() }
}

.class public Program extends [mscorlib]System.Object
{
  .method static void PrintAll(object[] items)
  {
    ldstr " | " ldarg.0 call string [mscorlib]System.String::Join(string, object[])
    call void [mscorlib]System.Console::WriteLine(string) ret
  }

  .method static class [mscorlib]System.Type Find(string name)
  {
    ldarg.0 call class [mscorlib]System.Type [mscorlib]System.Type::GetType(string) ret
  }

  .method static void Attributes(string name)
  {
    .try
    {
      ldarg.0 call class [mscorlib]System.Type Program::Find(string)
      ldc.i4.0 callvirt instance object[] [mscorlib]System.Reflection.MemberInfo::GetCustomAttributes(bool)
      call void Program::PrintAll(object[]) leave done
    }
    catch [mscorlib]System.Exception
    {
      callvirt instance string [mscorlib]System.Exception::get_Message() call void [mscorlib]System.Console::WriteLine(string) leave done
    }
    done: ret
  }

  .method static void Main()
  {
    .entrypoint
    .locals init (class [mscorlib]System.Reflection.Module m, class [mscorlib]System.Reflection.ReflectionTypeLoadException e)
    ldstr "Program" call class [mscorlib]System.Type Program::Find(string)
    callvirt instance class [mscorlib]System.Reflection.Module [mscorlib]System.Type::get_Module() stloc m
    .try
    {
      ldloc m callvirt instance class [mscorlib]System.Type[] [mscorlib]System.Reflection.Module::GetTypes() pop leave listed
    }
    catch [mscorlib]System.Reflection.ReflectionTypeLoadException
    {
      stloc e
      ldloc e callvirt instance class [mscorlib]System.Type[] [mscorlib]System.Reflection.ReflectionTypeLoadException::get_Types() call void Program::PrintAll(object[])
      ldloc e callvirt instance string [mscorlib]System.Exception::get_Message() call void [mscorlib]System.Console::WriteLine(string)
      leave listed
    }
  listed:
    ldstr "Truncated" call void Program::Attributes(string)
    ldstr "WrongProlog" call void Program::Attributes(string)
    ldstr "Trailing" call void Program::Attributes(string)
    ldstr "NoCount" call void Program::Attributes(string)
    ldstr "NoBlob" call void Program::Attributes(string)
    ldstr "NoSuchField" call void Program::Attributes(string)
    ldstr "Hidden" call void Program::Attributes(string)

    ldloc m callvirt instance class [mscorlib]System.Reflection.MethodInfo[] [mscorlib]System.Reflection.Module::GetMethods() call void Program::PrintAll(object[])
    ldloc m ldstr "GlobalData" callvirt instance class [mscorlib]System.Reflection.FieldInfo [mscorlib]System.Reflection.Module::GetField(string)
    dup ldnull ldc.i4.7 box [mscorlib]System.Int32 callvirt instance void [mscorlib]System.Reflection.FieldInfo::SetValue(object, object)
    ldnull callvirt instance object [mscorlib]System.Reflection.FieldInfo::GetValue(object) call void [mscorlib]System.Console::WriteLine(object)
    ldsfld int32 GlobalData call void [mscorlib]System.Console::WriteLine(int32)

    ldstr "Members" call class [mscorlib]System.Type Program::Find(string)
    ldstr "Modified" callvirt instance class [mscorlib]System.Reflection.FieldInfo [mscorlib]System.Type::GetField(string)
    callvirt instance class [mscorlib]System.Type[] [mscorlib]System.Reflection.FieldInfo::GetOptionalCustomModifiers() call void Program::PrintAll(object[])
    ldstr "Members" call class [mscorlib]System.Type Program::Find(string)
    callvirt instance class [mscorlib]System.Reflection.MemberInfo[] [mscorlib]System.Type::GetMembers() call void Program::PrintAll(object[])
    ldstr "MoreMembers" call class [mscorlib]System.Type Program::Find(string)
    callvirt instance class [mscorlib]System.Reflection.PropertyInfo[] [mscorlib]System.Type::GetProperties() call void Program::PrintAll(object[])
    ret
  }
}
