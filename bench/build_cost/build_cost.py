#!/usr/bin/env python3
"""Compiles a game's worth of saved types with Hitchless and with cereal, and prints what each costs.

Each type has 8 fields: numbers, strings, lists of numbers, and earlier types of its family of 10, alone
or in a vector, an optional or a map. One function saves an object of each type, and one loads them.
"""

from __future__ import annotations

import argparse
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
FIELDS_PER_TYPE = 8
FAMILY_SIZE = 10

# Each spelling with its share in 100. "@" stands for an earlier type.
SHARES = [
    ("int", 30),
    ("float", 18),
    ("std::string", 12),
    ("bool", 10),
    ("@", 10),
    ("std::vector<@>", 8),
    ("std::vector<int>", 6),
    ("std::optional<@>", 3),
    ("std::map<int, @>", 3),
]
CONTAINERS = ["map", "optional", "string", "vector"]


@dataclass(frozen=True)
class Struct:
    name: str
    fields: dict[str, str]  # Types by name.

    def members(self) -> str:
        return "".join(f"  {kind} {name}{{}};\n" for name, kind in self.fields.items())

    def names(self) -> str:
        return ", ".join(self.fields)


@dataclass(frozen=True)
class Cost:
    seconds: float
    size: int


def make_structs(count: int, seed: int) -> list[Struct]:
    dice = random.Random(seed)
    urn = [spelling for spelling, share in SHARES for _ in range(share)]
    structs: list[Struct] = []
    for index in range(count):
        elders = [elder.name for elder in structs[index // FAMILY_SIZE * FAMILY_SIZE :]]
        fields = {
            f"field{index}_{place}": dice.choice(urn).replace("@", dice.choice(elders or ["int"]))
            for place in range(FIELDS_PER_TYPE)
        }
        structs.append(Struct(f"Type{index}", fields))
    return structs


def program(headers: list[str], types: str, structs: list[Struct], functions: dict[str, str]) -> str:
    """`functions` has each signature with its statement for one object, which is named "@"."""
    text = "".join(f"#include <{header}>\n" for header in CONTAINERS + headers) + types
    text += "struct Game {\n" + "".join(f"  {one.name} {one.name.lower()};\n" for one in structs) + "};\n"
    for signature, statement in functions.items():
        body = "".join(f"  {statement.replace('@', one.name.lower())};\n" for one in structs)
        text += f"{signature} {{\n{body}}}\n"
    return text


def with_hitchless(structs: list[Struct]) -> str:
    types = "".join(
        f"struct {one.name} {{\n{one.members()}}};\nHITCHLESS_FIELDS({one.name}, {one.names()})\n"
        for one in structs
    )
    functions = {
        "void save(hitchless::Writer& out, const Game& game)": 'out.write("@", game.@)',
        "void load(const hitchless::Reader& in, Game& game)": 'in.read("@", game.@)',
    }
    return program(["hitchless/hitchless.hpp"], types, structs, functions)


def with_cereal(structs: list[Struct]) -> str:
    types = "".join(
        f"struct {one.name} {{\n{one.members()}  template <class Archive>\n"
        f"  void serialize(Archive& archive) {{ archive({one.names()}); }}\n}};\n"
        for one in structs
    )
    functions = {
        "void save(cereal::BinaryOutputArchive& out, const Game& game)": "out(game.@)",
        "void load(cereal::BinaryInputArchive& in, Game& game)": "in(game.@)",
    }
    headers = ["cereal/archives/binary.hpp", *(f"cereal/types/{name}.hpp" for name in CONTAINERS)]
    return program(headers, types, structs, functions)


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(source: str, command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder, "types.o")
        before = children_seconds()
        subprocess.run([*command, "-xc++", "-c", "-", "-o", compiled], input=source, text=True, check=True)
        seconds = children_seconds() - before
        table = subprocess.run(["size", compiled], capture_output=True, text=True, check=True).stdout
    code, data = table.splitlines()[1].split()[:2]
    return Cost(seconds, int(code) + int(data))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder, for the generated headers")
    parser.add_argument("--types", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--level", default="2", help="of optimisation")
    options = parser.parse_args()
    if not (options.build / "include/hitchless/config.hpp").is_file():
        parser.error(f"{options.build} is not a configured build folder")

    folders = [options.build, REPOSITORY, *(REPOSITORY / layer for layer in ("core", "fast", "safe", "io"))]
    command = [options.compiler, "-std=c++20", f"-O{options.level}"]
    command += [f"-I{folder / 'include'}" for folder in folders]
    structs = make_structs(options.types, options.seed)
    ours = measure(with_hitchless(structs), command)
    theirs = measure(with_cereal(structs), command)

    print(f"{options.types} types, {options.compiler} -O{options.level}")
    print(f"{'':24}{'Hitchless':>10}{'cereal':>10}{'ratio':>8}")
    for label, one, other in [
        ("Compile time, CPU s", ours.seconds, theirs.seconds),
        ("Code and data, KiB", ours.size / 1024, theirs.size / 1024),
    ]:
        print(f"{label:24}{one:10.1f}{other:10.1f}{one / other:8.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
