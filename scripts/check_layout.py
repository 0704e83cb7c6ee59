#!/usr/bin/env python3
"""Checks that includes point one way, that the command uses no internals, and that no private folder is crowded.

Usage: check_layout.py [REPOSITORY]. Prints each violation, and fails if there is one.
"""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# Lowest first. A file may include from its own layer and from those before it.
LAYERS = ["base", "backend", "core", "io", "scene", "meter", "json", "cli"]

BACKEND_HEADER = "cmake/backend.hpp.in"
BASE = re.compile(
    r"cmake/config\.hpp\.in|core/src/base/.*|core/include/hitchless/core/"
    r"(detail/base/.*|(allocator|bytes|data_version|error|job_system|key|kind|result)\.hpp)"
)
BACKEND_DETAIL = re.compile(r"(fast|safe)/include/.*/detail/.*")
# The build puts one backend's src on io's include path, so that io names neither.
BACKEND_SEAM = re.compile(r"(fast|safe)/src/backend/(queue|worker)\.hpp")
# The headers of include/hitchless gather those of a layer, or add to it.
GATHERING_HEADERS = {"glm.hpp": "core", "hitchless.hpp": "io", "entt.hpp": "scene", "scene.hpp": "scene"}

WRITER = re.compile(r"core/include/hitchless/(writer\.hpp|core/detail/write/.*)")
READER = "core/include/hitchless/core/reader.hpp"

LIBRARY_FOLDERS = ["include", "core", "fast", "safe", "io", "scene", "meter", "json", "cli"]
PROGRAM_FOLDERS = ["tests", "examples", "bench", "workload"]
MOST_FILES_IN_A_PRIVATE_FOLDER = 22

PUBLIC_ONLY = "the command uses only the library's public API"
# The namespace, and the friends of public classes that lead into it.
INTERNAL_NAME = re.compile(r"\bdetail::|\bnamespace [\w:]*detail\b|\b(place|data|encoder|definition)_of\(")

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


@dataclass(frozen=True)
class Include:
    """One #include. Paths are from the repository's root."""

    source: str
    line: int
    spelling: str
    target: str | None  # None if the file is not the project's.


def top_folder(path: str) -> str:
    return path.partition("/")[0]


def layer_of(path: str) -> str | None:
    """None for a file outside the library."""
    top = top_folder(path)
    if path.startswith("safe/lint/"):  # A program for clang-tidy to read.
        return None
    if BASE.fullmatch(path):
        return "base"
    if path == BACKEND_HEADER or top in ("fast", "safe"):
        return "backend"
    if top == "include":
        return GATHERING_HEADERS.get(PurePosixPath(path).name, "core")
    return top if top in LAYERS else None


def find_files(root: Path) -> set[str]:
    paths = [*root.glob("cmake/*.hpp.in")]
    for folder in LIBRARY_FOLDERS + PROGRAM_FOLDERS:
        paths += (root / folder).rglob("*.[ch]pp")
    return {path.relative_to(root).as_posix() for path in paths}


def resolve(source: str, spelling: str, files: set[str]) -> str | None:
    """Looks nearest first, then in every folder that some target might have on its path."""
    top = top_folder(source)
    folders = [str(PurePosixPath(source).parent), f"{top}/src", top, "."]
    folders += [f"{folder}/{part}" for folder in LIBRARY_FOLDERS for part in ("include", "src")]
    folders += ["include", "workload", "tests", "bench"]
    candidates = [os.path.normpath(f"{folder}/{spelling}").replace(os.sep, "/") for folder in folders]
    if spelling.startswith("hitchless/"):
        candidates.append(f"cmake/{spelling.removeprefix('hitchless/')}.in")
    return next((candidate for candidate in candidates if candidate in files), None)


def read_includes(root: Path, files: set[str]) -> Iterator[Include]:
    for source in sorted(files):
        lines = (root / source).read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, start=1):
            if match := INCLUDE.match(line):
                yield Include(source, number, match[1], resolve(source, match[1], files))


def fault_of(include: Include) -> str | None:
    """Why this include is not allowed, if it is not."""
    source, target = include.source, include.target
    if include.spelling.startswith("bits/"):
        return "<bits/...> is private to libstdc++"
    if top_folder(source) == "cli" and "/detail/" in include.spelling:
        return PUBLIC_ONLY
    if target is None:
        return None
    top, target_top = top_folder(source), top_folder(target)
    if target_top == "bench" and top != "bench":
        return "only the benchmarks include bench/"
    if BACKEND_SEAM.fullmatch(target) and source.startswith("io/src/"):
        return None if include.spelling.startswith("backend/") else "io does not name a backend"
    if target.startswith(f"{target_top}/src/") and top != "tests":
        if not source.startswith(f"{target_top}/src/"):
            return f"{target_top}/src is private"
    # Tests and benchmarks compare the two backends in one build.
    if BACKEND_DETAIL.fullmatch(target) and top not in (target_top, "tests", "bench"):
        if source != BACKEND_HEADER:
            return "only <hitchless/backend.hpp> names a backend's detail headers"
    layer, target_layer = layer_of(source), layer_of(target)
    if layer is None:
        return None
    if target_layer is None:
        return f"the library does not include {target_top}/"
    if LAYERS.index(target_layer) > LAYERS.index(layer):
        return f"{layer} is below {target_layer}"
    if {top, target_top} == {"fast", "safe"}:
        return "one backend does not include the other"
    return None


def ways_to_the_reader(includes: list[Include]) -> Iterator[Include]:
    """The includes through which a header of the writer comes to include the reader."""
    leading = {READER}
    while more := {each.source for each in includes if each.target in leading} - leading:
        leading |= more
    for include in includes:
        if WRITER.fullmatch(include.source) and include.target in leading:
            if not WRITER.fullmatch(include.target):
                yield include


def violations(root: Path) -> Iterator[str]:
    files = find_files(root)
    includes = list(read_includes(root, files))
    for include in includes:
        if fault := fault_of(include):
            yield f"{include.source}:{include.line}: {include.spelling}: {fault}"
    for include in ways_to_the_reader(includes):
        yield f"{include.source}:{include.line}: {include.spelling}: the writer includes the reader"
    for source in sorted(path for path in files if top_folder(path) == "cli"):
        for number, line in enumerate((root / source).read_text(encoding="utf-8").splitlines(), start=1):
            if match := INTERNAL_NAME.search(line):
                yield f"{source}:{number}: {match[0]}: {PUBLIC_ONLY}"
    for folder, count in sorted(Counter(PurePosixPath(path).parent for path in files).items()):
        if {"src", "detail"} & set(folder.parts) and count > MOST_FILES_IN_A_PRIVATE_FOLDER:
            yield f"{folder}: {count} files are more than {MOST_FILES_IN_A_PRIVATE_FOLDER}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    found = list(violations(root))
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
