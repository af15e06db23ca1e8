"""Nothing that happens to the cache fails a build or changes its output."""

import os
import shutil
import stat
import struct

from harness.cli import assert_prints, assert_refuses, kiln
from harness.dotnet import framework_directory
from harness.shell import KILN, execute, must_succeed
from harness.small_build import SmallBuild

IS_ROOT = os.geteuid() == 0
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if IS_ROOT else []


def identities(paths):
    """An entry that is written again is a new file."""
    return {path.name: (path.stat().st_ino, path.stat().st_ctime_ns) for path in paths}


def assert_warns(build, outcome, expected, *phrases):
    assert_refuses(outcome, 0, "warning KILN", *phrases)
    assert build.output.read_bytes() == expected
    build.output.unlink()


def test_damaged_entries_are_made_again(folder):
    build = SmallBuild(folder)
    expected = build.build()
    whole = {entry: entry.read_bytes() for entry in build.entries()}
    objects = [entry for entry in whole if entry.suffix == ".o"]
    for entry in objects[0], min(whole.keys() - objects):
        flipped = bytearray(whole[entry])
        flipped[len(flipped) // 2] ^= 1
        entry.write_bytes(flipped)
    objects[1].write_bytes(b"")
    objects[2].write_bytes(whole[objects[2]][:-1])
    objects[3].write_bytes(bytes(len(whole[objects[3]])))
    objects[4].write_bytes(whole[objects[5]])
    objects[5].unlink()
    os.mkfifo(objects[5])
    (build.cache / "objects/size").write_text("nonsense")
    outcome = build.run()
    assert outcome.status == 0 and build.output.read_bytes() == expected, outcome
    objects[5].unlink()
    assert build.build() == expected
    assert {entry: entry.read_bytes() for entry in build.entries()} == whole


def test_cache_that_cannot_be_written_or_made(folder):
    build = SmallBuild(folder)
    expected = build.build()
    objects = build.cache / "objects"
    objects.chmod(0o500)
    assert build.build(through=OBEYING_PERMISSIONS) == expected
    objects.chmod(0o700)
    build.entries()[0].unlink()
    objects.chmod(0o500)
    assert_warns(build, build.run(through=OBEYING_PERMISSIONS), expected, "not added to", "Permission denied")
    objects.chmod(0o700)
    assert_warns(build, build.run(KILN_CACHE_DIR=str(build.dll)), expected, "not used", "set KILN_CACHE_DIR")


def test_builds_share_a_cache_while_it_is_cleared(folder):
    first = SmallBuild(folder)
    with first.start() as one, first.start("-o", folder / "second") as other:
        for _ in range(20):
            kiln("cache", "clear", variables=first.variables)
        assert (one.wait(), other.wait()) == (0, 0)
    shared = first.output.read_bytes()
    assert shared == (folder / "second").read_bytes() == first.build() and not first.litter()
    first.assert_works()


def test_cache_is_private_and_can_be_copied(folder):
    build = SmallBuild(folder)
    expected = build.build(through=["sh", "-c", 'umask 0 && exec "$@"', "sh"])
    assert not [path for path in [build.cache, *build.cache.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o077]

    (folder / "elsewhere").mkdir()
    other = SmallBuild(folder / "elsewhere")
    shutil.copytree(build.cache, other.cache)
    for path in other.cache.rglob("*"):
        path.chmod(0o775)
    before = identities(other.entries())
    assert other.build() == expected and identities(other.entries()) == before
    assert stat.S_IMODE((other.cache / "objects").stat().st_mode) == 0o700

    open_to_all, foreign = other.entries()[:2]
    open_to_all.chmod(0o666)
    if IS_ROOT:
        os.chown(foreign, 12345, 12345)
    assert other.build() == expected
    assert (stat.S_IMODE(open_to_all.stat().st_mode), foreign.stat().st_uid) == (0o600, os.geteuid())
    if IS_ROOT:
        os.chown(other.cache / "objects", 12345, 12345)
        assert_warns(other, other.run(), expected, "belongs to another user")


def test_size_is_capped_shown_and_cleared(folder):
    build = SmallBuild(folder)
    expected = build.build()
    used = build.entries()
    size = sum(entry.stat().st_size for entry in used)
    shown = f"folder: {build.cache}\nentries: {len(used)}\nsize: {size / 1e6:.1f} MB\nlimit: 5000.0 MB\n"
    assert_prints(kiln("cache", variables=build.variables), shown)

    unused, notes = build.cache / "objects" / ("0" * 32 + ".o"), build.cache / "objects/notes.o"
    unused.write_bytes(bytes(size))
    notes.write_text("not kiln's")
    for age, path in enumerate([notes, *used, unused]):
        os.utime(path, (age, age))
    used[0].unlink()
    (build.cache / "objects/size").unlink()
    assert build.build(KILN_CACHE_SIZE=f"{size * 1.5 / 1000}K") == expected and build.entries() == used
    used[0].unlink()
    assert build.build(KILN_CACHE_SIZE="1M") == expected
    assert sum(entry.stat().st_size for entry in build.entries()) <= 1e6 < size

    assert_refuses(kiln("cache", variables=build.variables | {"KILN_CACHE_SIZE": "plenty"}), 1, "such as 500M")
    assert_prints(kiln("cache", "clear", variables=build.variables), "")
    assert not build.entries() and notes.exists()


def test_entries_of_another_compiler_are_not_used(folder):
    build = SmallBuild(folder)
    expected = build.build()
    objects = set(build.cache.rglob("*.o"))
    shutil.copytree(KILN.parent, folder / "bin")
    shutil.copytree(KILN.parents[1] / "lib", folder / "lib", copy_function=os.symlink)
    compiler = folder / "lib/kiln/kiln-build"
    changed = compiler.read_bytes() + b"\0"
    compiler.unlink()
    compiler.write_bytes(changed)
    compiler.chmod(0o755)
    must_succeed([folder / "bin/kiln", *build.command()[1:]], 600, build.variables)
    assert build.output.read_bytes() == expected
    assert len(set(build.cache.rglob("*.o")) - objects) == len(objects)


def test_entries_follow_a_change_in_the_framework(folder):
    """The copy of CoreLib ends lines differently, under the same name, version and tokens."""
    build = SmallBuild(folder)
    build.build()
    framework = framework_directory()
    copy = shutil.copytree(framework, folder / "dotnet" / framework.relative_to(framework.parents[2]))
    library = copy / "System.Private.CoreLib.dll"
    image = library.read_bytes()
    root = image.index(b"BSJB\1\0\1\0")
    offset, size = struct.unpack_from("<II", image, image.index(b"#US\0", root) - 8)
    strings = image[root + offset :][:size]
    library.write_bytes(image.replace(strings, strings.replace(b"\x03\n\0", b"\x03|\0")))
    build.build(DOTNET_ROOT=str(folder / "dotnet"))
    assert_prints(execute([build.output, "word"], 60), "[word]|", 1)
