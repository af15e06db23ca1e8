// An unsigned operation on a native int and an int32 widens a negative constant in its own way.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly unsigned_constants { }

.method static void Show(string name, native int target, int64 operand)
{
    ldarg.0 call void [mscorlib]System.Console::Write(string)
    .try { ldarg.2 conv.i ldarg.1 calli int64(native int) call void [mscorlib]System.Console::WriteLine(int64) leave Done }
    catch [mscorlib]System.OverflowException { pop ldstr "overflow" call void [mscorlib]System.Console::WriteLine(string) leave Done }
    Done: ret
}

.method static int64 bge_un_right(native int a) { ldarg.0 ldc.i4 -129 bge.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 bge_un_left(native int a) { ldc.i4 -129 ldarg.0 bge.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 bgt_un_right(native int a) { ldarg.0 ldc.i4 -129 bgt.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 bgt_un_left(native int a) { ldc.i4 -129 ldarg.0 bgt.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 ble_un_right(native int a) { ldarg.0 ldc.i4 -129 ble.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 ble_un_left(native int a) { ldc.i4 -129 ldarg.0 ble.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 blt_un_right(native int a) { ldarg.0 ldc.i4 -129 blt.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 blt_un_left(native int a) { ldc.i4 -129 ldarg.0 blt.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 bne_un_right(native int a) { ldarg.0 ldc.i4 -129 bne.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 bne_un_left(native int a) { ldc.i4 -129 ldarg.0 bne.un Taken ldc.i8 0 ret Taken: ldc.i8 1 ret }
.method static int64 cgt_un_right(native int a) { ldarg.0 ldc.i4 -129 cgt.un conv.i8 ret }
.method static int64 cgt_un_left(native int a) { ldc.i4 -129 ldarg.0 cgt.un conv.i8 ret }
.method static int64 clt_un_right(native int a) { ldarg.0 ldc.i4 -129 clt.un conv.i8 ret }
.method static int64 clt_un_left(native int a) { ldc.i4 -129 ldarg.0 clt.un conv.i8 ret }
.method static int64 div_un_right(native int a) { ldarg.0 ldc.i4 -129 div.un conv.i8 ret }
.method static int64 div_un_left(native int a) { ldc.i4 -129 ldarg.0 div.un conv.i8 ret }
.method static int64 rem_un_right(native int a) { ldarg.0 ldc.i4 -129 rem.un conv.i8 ret }
.method static int64 rem_un_left(native int a) { ldc.i4 -129 ldarg.0 rem.un conv.i8 ret }
.method static int64 add_ovf_un_right(native int a) { ldarg.0 ldc.i4 -129 add.ovf.un conv.i8 ret }
.method static int64 add_ovf_un_left(native int a) { ldc.i4 -129 ldarg.0 add.ovf.un conv.i8 ret }
.method static int64 sub_ovf_un_right(native int a) { ldarg.0 ldc.i4 -129 sub.ovf.un conv.i8 ret }
.method static int64 sub_ovf_un_left(native int a) { ldc.i4 -129 ldarg.0 sub.ovf.un conv.i8 ret }
.method static int64 mul_ovf_un_right(native int a) { ldarg.0 ldc.i4 -129 mul.ovf.un conv.i8 ret }
.method static int64 mul_ovf_un_left(native int a) { ldc.i4 -129 ldarg.0 mul.ovf.un conv.i8 ret }

.method static void Main()
{
    .entrypoint
    ldstr "bge.un right: " ldftn int64 bge_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "bge.un left: " ldftn int64 bge_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "bgt.un right: " ldftn int64 bgt_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "bgt.un left: " ldftn int64 bgt_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "ble.un right: " ldftn int64 ble_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "ble.un left: " ldftn int64 ble_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "blt.un right: " ldftn int64 blt_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "blt.un left: " ldftn int64 blt_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "bne.un right: " ldftn int64 bne_un_right(native int) ldc.i8 -129 call void Show(string, native int, int64)
    ldstr "bne.un left: " ldftn int64 bne_un_left(native int) ldc.i8 -129 call void Show(string, native int, int64)
    ldstr "cgt.un right: " ldftn int64 cgt_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "cgt.un left: " ldftn int64 cgt_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "clt.un right: " ldftn int64 clt_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "clt.un left: " ldftn int64 clt_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "div.un right: " ldftn int64 div_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "div.un left: " ldftn int64 div_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "rem.un right: " ldftn int64 rem_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "rem.un left: " ldftn int64 rem_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "add.ovf.un right: " ldftn int64 add_ovf_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "add.ovf.un left: " ldftn int64 add_ovf_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "sub.ovf.un right: " ldftn int64 sub_ovf_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "sub.ovf.un left: " ldftn int64 sub_ovf_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "mul.ovf.un right: " ldftn int64 mul_ovf_un_right(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ldstr "mul.ovf.un left: " ldftn int64 mul_ovf_un_left(native int) ldc.i8 5000000000 call void Show(string, native int, int64)
    ret
}
