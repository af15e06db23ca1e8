"""What can be checked of an executable for macOS without running it."""

import hashlib
import re
import struct
from pathlib import Path

from .objects import read_object, require
from .shell import KILN, must_succeed

DWARF_MODE, MODE_MASK = 0x03000000, 0x0F000000


def dump(executable: Path, option: str) -> str:
    return must_succeed(["llvm-objdump-19", "--macho", option, executable], 600).stdout.decode()


def check_signature(executable: Path) -> None:
    """The kernel compares each page with its hash in the code directory, which is the signature's first blob."""
    found = re.search(r"LC_CODE_SIGNATURE\s+cmdsize \d+\s+dataoff (\d+)", dump(executable, "--private-headers"))
    assert found, "it has no signature"
    content, start = executable.read_bytes(), int(found[1])
    directory = content[start + struct.unpack_from(">I", content, start + 16)[0] :]
    hashes, name, _, count, limit, size, page_shift = struct.unpack_from(">5IB2xB", directory, 16)
    require(directory[name:].startswith(executable.name.encode() + b"\0"), "the signature has the file's name")
    require(limit == start and count == ((limit - 1) >> page_shift) + 1, "the signature covers all before it")
    for page in range(count):
        digest = hashlib.sha256(content[page << page_shift : min(page + 1 << page_shift, limit)]).digest()
        require(directory.startswith(digest, hashes + page * size), f"page {page} has its hash")


def inspect_arm64(executable: Path) -> None:
    headers = read_object(executable, "--file-headers")
    for flag in ("Arm64", "Executable", "MH_PIE", "MH_NOUNDEFS", "MH_HAS_TLV_DESCRIPTORS"):
        require(flag in headers, f"its header has {flag}")
    libraries = re.findall(r"/\S+\.dylib", read_object(executable, "--needed-libs"))
    require(libraries == ["/usr/lib/libSystem.B.dylib"], f"it needs only the system's library: {libraries}")
    require("_pthread_kill" in dump(executable, "--dyld-info"), "it imports what stops a thread")
    require((executable.parent / "libSystem.Native.dylib").exists(), "the shims lie beside it")

    rows = re.findall(r"function offset=\S+, encoding\S*=(0x\w+)", dump(executable, "--unwind-info"))
    described = [row for row in rows if int(row, 16) & MODE_MASK == DWARF_MODE]
    frames = must_succeed(["llvm-dwarfdump-19", "--eh-frame", executable], 600).stdout.decode()
    require(len(set(described)) == frames.count(" FDE ") > 1000, "each of DWARF's entries has a row of its own")
    require(frames.count("LSDA Address") > 100, "functions have landing pads")
    require("Compiled methods" in must_succeed([KILN, "size", executable], 60).text, "`kiln size` reads it")
    check_signature(executable)
