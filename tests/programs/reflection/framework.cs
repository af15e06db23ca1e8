// Every member of whole framework assemblies, as a digest for each type. "--lines ASSEMBLY..." prints it all instead.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

static class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    static string Join<T>(IEnumerable<T> items) => string.Join(",", items);

    static IEnumerable<string> Describe(Type type)
    {
        yield return $"{type.AssemblyQualifiedName} {type.Attributes} {type.BaseType} {type.IsVisible} {type.IsByRefLike}";
        yield return Join(type.CustomAttributes) + Join(type.GetCustomAttributes(true));
        foreach (Type parameter in type.GetGenericArguments())
            yield return $"{parameter} {parameter.GenericParameterAttributes} {Join(parameter.GetGenericParameterConstraints())}";
        foreach (Type contract in type.GetInterfaces())
        {
            yield return contract.ToString();
            if (type.IsInterface) continue;
            InterfaceMapping map = type.GetInterfaceMap(contract);
            foreach ((MethodInfo declared, MethodInfo target) in map.InterfaceMethods.Zip(map.TargetMethods))
                yield return $"{declared.Name} -> {target?.DeclaringType} {target?.MetadataToken}";
        }
        foreach (MemberInfo member in type.GetMembers(All))
        {
            yield return $"{member.DeclaringType} {member.MetadataToken} {(member as MethodInfo)?.GetBaseDefinition().MetadataToken}";
            if (member.DeclaringType != type) continue;
            yield return $"{member} {Join(member.CustomAttributes)}";
            if (member is FieldInfo { IsLiteral: true } field)
                yield return $"{field.GetRawConstantValue()}";
            if (member is MethodBase method)
                yield return Join(method.GetParameters().Select(p => $"{p.Name}={p.RawDefaultValue} {Join(p.GetRequiredCustomModifiers())}"));
        }
    }

    static void Main(string[] arguments)
    {
        foreach (string name in arguments.Length > 0 ? arguments[1..] : ["System.Collections", "System.Collections.Concurrent", "System.Threading.Channels", "System.Net.Primitives"])
        {
            foreach (Type type in Assembly.Load(name).GetTypes())
            {
                uint digest = 0;
                foreach (string line in Describe(type))
                {
                    if (arguments.Length > 0) Console.WriteLine($"{type.Name}: {line}");
                    else foreach (char c in line) digest = digest * 31 + c;
                }
                Console.WriteLine($"{type} {digest:x8}");
            }
        }
    }
}
