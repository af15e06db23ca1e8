"""Teaches gdb about a program that kiln built with -g, which also carries a copy of this file.

It prints strings, arrays, collections and objects as C# does, shows interpreted methods in backtraces, and steps over
the runtime. It only reads memory, so it works on a core file too.
"""

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import gdb
from gdb.FrameDecorator import FrameDecorator

Value = Any
Children = Iterator[tuple[str, Value]]

OBJECT_DATA_OFFSET = 8
# The runtime's folders, as its own debug information names them.
RUNTIME_FOLDERS = ["corelib", "corelib/*", "gc", "interp", "interp/*", "platform", "platform/*", "runtime", "runtime/*"]
HASHED_SYMBOL = re.compile(r"(.*)\.[0-9a-f]{16}")


class Layout(NamedTuple):
    """Follows kiln_debugger_layout, in src/runtime/debugger.c."""

    record_kind: int
    interpreter_kind: int
    frame_code: int
    frame_instruction: int
    code_instructions: int
    code_description: int
    instruction_size: int
    type_hash: int
    type_canonical: int


def read(address: int, form: str) -> tuple[int, ...]:
    return struct.unpack(form, gdb.selected_inferior().read_memory(address, struct.calcsize(form)))


def word(address: int) -> int:
    return read(address, "<Q")[0]


def read_text(address: int) -> bytes:
    text = bytearray()
    while byte := read(address + len(text), "B")[0]:
        text.append(byte)
    return bytes(text)


def address_of(symbol: str) -> int:
    return int(gdb.parse_and_eval(f"(unsigned long)&{symbol}"))


def layout() -> Layout:
    return Layout(*read(address_of("kiln_debugger_layout"), f"<{len(Layout._fields)}I"))


def described(symbol: Any) -> Any:
    """Each type has a variable, which for a class is a pointer."""
    return symbol.type.target() if symbol.type.code == gdb.TYPE_CODE_PTR else symbol.type


def exact_type(address: int) -> Any:
    """The type of the object there, or that whose layout it shares. None when the program's own code names neither."""
    offsets = layout()
    exact = word(address)
    for candidate in exact, word(exact + offsets.type_canonical):
        symbol = gdb.lookup_global_symbol(f"kiln_type_{word(candidate + offsets.type_hash):016x}")
        if symbol:
            return described(symbol)
    return None


def at(address: int, kind: Any) -> Value:
    return gdb.Value(address).cast(kind.pointer()).dereference()


def is_managed(kind: Any) -> bool:
    return kind.code == gdb.TYPE_CODE_STRUCT and kind.name is not None and kind.name in managed_types()


known_types: dict[str, bool] = {}


def managed_types() -> dict[str, bool]:
    """From each type's name to whether it is a class."""
    if not known_types:
        marker = gdb.lookup_global_symbol("kiln_types")
        for symbol in marker.symtab.global_block() if marker else []:
            if symbol.name.startswith("kiln_type_"):
                known_types[described(symbol).name] = symbol.type.code == gdb.TYPE_CODE_PTR
    return known_types


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


class Container:
    def __init__(self, summary: str, children: Callable[[], Children], hint: str | None) -> None:
        self.summary = summary
        self.children = children
        self.hint = hint

    def to_string(self) -> str:
        return self.summary

    def display_hint(self) -> str | None:
        return self.hint


def quoted(address: int, length: int) -> Text:
    shown = max(0, min(length, gdb.parameter("print elements") or length))
    text = (
        bytes(gdb.selected_inferior().read_memory(address, 2 * shown)).decode("utf-16-le", "replace") if shown else ""
    )
    escapes = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    text = "".join(escapes.get(each, each if each.isprintable() else f"\\u{ord(each):04x}") for each in text)
    return Text(f'"{text}"' + ("..." if shown < length else ""))


def first_element(array: Value, field: str = "Items") -> Value:
    """From a pointer to an array, without reading the elements."""
    kind = exact_type(int(array)) or array.type.target().strip_typedefs()
    return gdb.Value(int(array) + kind[field].bitpos // 8).cast(kind[field].type.target().pointer())


def length_of(array: Value) -> int:
    return read(int(array) + OBJECT_DATA_OFFSET, "<i")[0]


def sequence(name: str, first: Value, count: int) -> Container:
    return Container(f"{name} of {count}", lambda: ((str(i), first[i]) for i in range(count)), "array")


def dictionary(name: str, value: Value) -> Container:
    def children() -> Children:
        for index in range(int(value["_count"])):
            entry = first_element(value["_entries"])[index]
            if int(entry["next"]) >= -1:
                yield from (("key", entry["key"]), ("value", entry["value"]))

    return Container(f"{name} of {int(value['_count']) - int(value['_freeCount'])}", children, "map")


def describe_struct(name: str, value: Value) -> Text | Container | None:
    if name in ("System.Span<char16_t>", "System.ReadOnlySpan<char16_t>"):
        return quoted(int(value["_reference"]), int(value["_length"]))
    if name.startswith(("System.Span<", "System.ReadOnlySpan<")):
        return sequence(name, value["_reference"], int(value["_length"]))
    if name.startswith("System.Nullable<"):
        return Text(str(value["value"]) if value["hasValue"] else "null")
    return None


def describe_object(reference: Value) -> Text | Container:
    address = int(reference)
    if not address:
        return Text("null")
    kind = exact_type(address) or reference.type.target().strip_typedefs()
    name = kind.name.replace(" ", "")
    if not managed_types().get(kind.name):
        return Text(str(at(address + OBJECT_DATA_OFFSET, kind)))
    if name == "string":
        return quoted(int(first_element(reference, "Chars")), length_of(reference))
    if name.endswith("]"):
        return sequence(name, first_element(reference), length_of(reference))
    value = at(address, kind)
    if name.startswith("System.Collections.Generic.List<"):
        return sequence(name, first_element(value["_items"]), int(value["_size"]))
    if name.startswith("System.Collections.Generic.Dictionary<"):
        return dictionary(name, value)
    return Container(f"{name} @{address:#x}", lambda: ((each.name, brief(value[each])) for each in kind.fields()), None)


def is_reference(kind: Any) -> bool:
    return kind.code == gdb.TYPE_CODE_PTR and managed_types().get(kind.target().name, False)


def brief(field: Value) -> Value:
    """Objects refer to each other in circles, so one inside another shows no fields."""
    if not is_reference(field.type):
        return field
    printer = find_printer(field)
    return printer.summary if isinstance(printer, Container) and printer.hint is None else field


def find_printer(value: Value) -> Text | Container | None:
    try:
        if is_reference(value.type):
            return describe_object(value)
        return describe_struct(value.type.name.replace(" ", ""), value) if is_managed(value.type) else None
    except gdb.error:
        return None


class Interpreted(NamedTuple):
    record: int
    method: str
    file: str
    line: int


def interpreted_frames() -> Iterator[Interpreted]:
    """The selected thread's, innermost first."""
    offsets = layout()
    record = word(address_of("runtime_frame_records"))
    while record:
        if word(record + offsets.record_kind) == offsets.interpreter_kind:
            code = word(record + offsets.frame_code)
            description = word(code + offsets.code_description)
            (count,) = read(description, "<I")
            position = word(record + offsets.frame_instruction) - word(code + offsets.code_instructions)
            index = position // offsets.instruction_size
            (line,) = read(description + 4 + 4 * index, "<I") if 0 <= index < count else (0,)
            name = read_text(description + 4 + 4 * count)
            file = read_text(description + 4 + 4 * count + len(name) + 1)
            yield Interpreted(record, name.decode(errors="replace"), file.decode(errors="replace"), line)
        record = word(record)


class InterpretedFrame(FrameDecorator):
    def __init__(self, base: Any, method: Interpreted) -> None:
        super().__init__(base)
        self.method = method

    def function(self) -> str:
        return f"{self.method.method} [interpreted]"

    def filename(self) -> str | None:
        return self.method.file or None

    def line(self) -> int | None:
        return self.method.line or None

    def frame_args(self) -> None:
        return None

    def frame_locals(self) -> None:
        return None


class CompiledFrame(FrameDecorator):
    def function(self) -> Any:
        name = self.inferior_frame().name()
        hashed = HASHED_SYMBOL.fullmatch(name or "")
        return hashed[1] if hashed else name or super().function()


class FrameFilter:
    """An interpreted method's record lies in the stack frame of the interpreter's loop, which then takes its name."""

    name = "kiln"
    priority = 100
    enabled = True

    def filter(self, frames: Iterable[Any]) -> Iterator[Any]:
        try:
            pending = list(interpreted_frames())[::-1]
        except gdb.error:
            pending = []
        for frame in frames:
            machine = frame.inferior_frame()
            caller = machine.older() if pending and machine.type() != gdb.INLINE_FRAME else None
            found = None
            while caller and pending and pending[-1].record < int(caller.read_register("sp")):
                found = pending.pop()
            is_inside = found and found.record >= int(machine.read_register("sp"))
            yield InterpretedFrame(frame, found) if found and is_inside else CompiledFrame(frame)


class FrameIdentity(NamedTuple):
    sp: Value
    pc: Value


class ShimUnwinder:
    """.NET's shims are loaded from memory, so a core file has no unwind tables for them. They keep frame pointers."""

    name = "kiln"
    enabled = True

    def __call__(self, frame: Any) -> Any:
        pc = frame.read_register("pc")
        if gdb.solib_name(int(pc)) or "<" in gdb.format_address(int(pc)):
            return None
        register = "rbp" if "x86-64" in frame.architecture().name() else "x29"
        base = frame.read_register(register)
        try:
            caller, address = read(int(base), "<2Q")
        except (gdb.error, OverflowError):
            return None
        stack = gdb.Value(int(base) + 16).cast(frame.read_register("sp").type)
        result = frame.create_unwind_info(FrameIdentity(stack, pc))
        result.add_saved_register("pc", gdb.Value(address).cast(pc.type))
        result.add_saved_register("sp", stack)
        result.add_saved_register(register, gdb.Value(caller).cast(base.type))
        return result


def register() -> None:
    if FrameFilter.name in gdb.frame_filters:
        return
    gdb.frame_filters[FrameFilter.name] = FrameFilter()
    gdb.frame_unwinders.append(ShimUnwinder())
    gdb.pretty_printers.append(find_printer)
    gdb.events.new_objfile.connect(lambda _: known_types.clear())
    # The collector stops threads with a real-time signal; a library takes any that is free.
    gdb.execute(f"handle {' '.join(f'SIG{number}' for number in range(34, 65))} nostop noprint pass", to_string=True)
    gdb.execute("skip -rfunction ^_*(mem(cpy|move|set)|tls_get_addr)", to_string=True)
    for folder in RUNTIME_FOLDERS:
        gdb.execute(f"skip -gfile src/{folder}/*.[chS]", to_string=True)


register()
