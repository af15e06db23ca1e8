"""How long a build takes: beside NativeAOT's, and as the program grows."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from ..dotnet import compile_program, write_generated
from ..shell import KILN, ROOT, Command
from .entrants import PUBLISH_PROPERTIES, publish_command, write_project
from .timing import Cost, measure, print_heading, print_row

EDIT = b'\nstatic class Edit { public static void Say() => Console.WriteLine("edited"); }\n'


def time_cold_and_edited(project: Path, command: Command, variables: dict[str, str]) -> list[float]:
    source = project.with_suffix(".cs")
    cold = measure(command, variables)[1]
    source.write_bytes(source.read_bytes() + EDIT)
    return [cold.seconds, measure(command, variables)[1].seconds]


def race_builds(keeps_server: bool) -> tuple[list[float], list[float]]:
    """Both start from a project that has never been built, each with a C# compiler server of its own or none."""
    name, text = "linq_queries", (ROOT / "bench/linq_queries.cs").read_bytes()
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        folder = Path(scratch)
        variables = {"KILN_CACHE_DIR": str(folder / "cache")}

        def make_project(side: str, properties: dict[str, str]) -> Path:
            server = {"UseSharedCompilation": str(keeps_server), "SharedCompilationId": f"{folder.name}-{side}"}
            return write_project(folder / side, name, text, properties | server)

        project = make_project("rival", PUBLISH_PROPERTIES["NativeAOT"])
        publish = [word for word in publish_command(project, folder / "out") if word != "--disable-build-servers"]
        rival = time_cold_and_edited(project, publish, {})
        project = make_project("own", {})
        return rival, time_cold_and_edited(project, [KILN, "build", project, "-o", folder / name], variables)


def run_build_times() -> int:
    print_heading(["`linq_queries`, project to executable", "NativeAOT, s", "kiln, s", "Ratio"])
    for keeps_server, remark in (True, ""), (False, ", without the C# compiler server"):
        titles = [f"With an empty cache{remark}", f"After a one-line edit{remark}"]
        for title, theirs, ours in zip(titles, *race_builds(keeps_server), strict=True):
            print_row([title, f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}"])
    return 0


def step(number: int) -> str:
    """A statement with a branch, a call and an array access, which differs from its neighbours."""
    taken, otherwise = f"x = Math.Max(x, data[(x + {number}) & 63]);", f"data[x & 63] += x ^ {number};"
    return f"if (x % {number % 89 + 2} == 0) {taken} else {otherwise}"


def many_classes(count: int) -> str:
    classes = [
        f"class C{n} : IStep {{ public int Run(int x, int[] data) {{ for (int i = 0; i < 3; i++) {{ {step(n)} }} "
        f"return x; }} public static void Add(List<IStep> all) => all.Add(new C{n}()); }}"
        for n in range(count)
    ]
    groups = [range(start, min(start + 100, count)) for start in range(0, count, 100)]
    adders = [f"void Add{group.start}() {{ {' '.join(f'C{n}.Add(all);' for n in group)} }}" for group in groups]
    calls = [f"Add{group.start}();" for group in groups]
    main = "var data = new int[64]; Console.WriteLine(all.Sum(step => (long)step.Run(args.Length + 7, data)));"
    interface = "interface IStep { int Run(int x, int[] data); }"
    return "\n".join(["var all = new List<IStep>();", *calls, main, *adders, interface, *classes])


def one_method(count: int) -> str:
    steps = [step(number) for number in range(count)]
    return "\n".join(["var data = new int[64]; int x = args.Length + 7;", *steps, "Console.WriteLine(x + data.Sum());"])


def build_cost(generate: Callable[[int], str], count: int, folder: Path) -> Cost:
    source = write_generated(f"{generate.__name__}_{count}.cs", generate(count))
    command: Command = [KILN, "build", compile_program(source), "-o", folder / source.stem]
    return measure(command, {"KILN_CACHE_DIR": str(folder / "cache")})[1]


def run_scaling() -> int:
    """A first build of the least size puts the framework's code in the cache, which would otherwise hide the growth."""
    print_heading(["Program", "Size", "Seconds", "Peak MB", "Ten times the size: seconds", "Peak MB"])
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        for title, generate, count in [("Classes", many_classes, 2000), ("Statements in one method", one_method, 500)]:
            costs = [build_cost(generate, size, Path(scratch)) for size in (1, count, 10 * count)][1:]
            figures = [text for cost in costs for text in (f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}")]
            print_row([title, str(count), *figures])
    return 0
