"""Reads folders of golden saves without the library, and checks what they hold: check.py FOLDER..."""

import math
import struct
import sys
from fractions import Fraction
from pathlib import Path

from container import GAME_METADATA, METADATA, ROOT, SECTION, THUMBNAIL, Save
from packs import read_sections, read_table
from values import Reference, Section, key

CIPHER_KEY = bytes([1, 2, 3]).ljust(32, b"\0")


def keyed(entries=(), **named):
    return {key(name): value for name, value in dict(entries, **named).items()}


def numbered(*values):
    return keyed(enumerate(values))


def f32(bits):
    return struct.unpack(">f", bytes.fromhex(bits))[0]


def tree(value, *children):
    return keyed(value=value, children=list(children))


def unit(i):
    return keyed(id=0x0102030405060000 + i, position=keyed(x=i / 4, y=1.5, z=-float(i)),
                 name=f"unit {i}", alive=i % 3 != 0, items=[keyed(id=1000 + i, count=i)] * (i % 3),
                 faction=7 if i % 2 else -300, target=[] if i % 4 else [-i], path=[i] * (i % 5))


ROOT_VALUES = keyed({
    "true": True, "false": False, "i8": -128, "u8": 255, "i16": -0x0102, "u16": 0xF1F2,
    "i32": -0x01020304, "u32": 0xF1F2F3F4, "i64": -2**63, "u64": 0xF1F2F3F4F5F6F7F8,
    "f32": f32("3dcccccd"), "f64": 0.1,
    "f32 nan": f32("7fc12345"), "f64 nan": struct.unpack(">d", bytes.fromhex("fff8000012345678"))[0],
    "f32 minus zero": -0.0, "f64 minus zero": -0.0, "f32 infinity": math.inf, "f64 least": 5e-324,
    "i64 extremes": [-2**63, 2**63 - 1], "f32 extremes": [f32("ff7fffff"), f32("7f7fffff")],
    "enum": -300,
    "text": "Zoë 世界 🗡", "empty text": "", "text with nul": "a\0b", "long text": "x" * 300,
    "blob": b"\x00\x80\xff",
    "numbers": [1, -2, 0x01020304], "no numbers": [], "flags": [True, False, True],
    "table": [["a", "b"], [], [""]], "set": [1, 2, 3],
    "map": [numbered("gold", 12), numbered("wood", -1)], "tuple": numbered(1, "two", 3.5),
    "some": [42], "none": [],
    "tree": tree(1, tree(2, tree(3)), tree(4)), "numbered": keyed({5: 99}),
    "vector": keyed(x=1.0, y=2.0, z=3.0), "quaternion": keyed(x=0.5, y=-0.5, z=0.5, w=-0.5),
    "color": keyed(r=1.0, g=0.5, b=0.25, a=0.75),
    "matrix": keyed({f"m{row}{column}": 1.0 + 3 * column + row for row in range(3) for column in range(3)}),
    "guid": keyed(high=0x0011223344556677, low=0x8899AABBCCDDEEFF),
    "season": "autumn",
    "variants": [{}, keyed(i32=5), keyed(string="gem"), keyed(Item=keyed(id=8, count=2)),
                 keyed({"array<f32>": [1.5]})],
    "duration": Fraction(3, 2), "time point": Fraction(-1), "bits": [False, True, True],
    "clé": 1, 2**64 - 2: 2,
    "outer": keyed(twice=3, inner=keyed(depth=2), empty={}),
    "weapon": keyed(sword=keyed(edge=17)), "no weapon": {},
})

SECTIONS = keyed({
    "army": keyed(units=[unit(i) for i in range(120)], squad=[unit(i) for i in range(5)], between=True,
                  stock=[keyed(id=0x00010001 * i, count=i) for i in range(150)]),
    7: keyed(item=keyed(id=7, count=1)),
    "empty": {},
})


def guard(i):
    target = {"target": -i} if i % 4 == 0 else {}
    return keyed(target, name=f"guard {i}", post=keyed({7: i % 2 == 0}, x=i / 2))


FORMS = keyed({"guards": numbered(*map(guard, range(40))), "loot": [keyed(i32=i) for i in range(20)],
               "hero": keyed(health=700), "flags": "fire|poison", "unnamed flag": "fire|#8",
               "wide text": [0xE9, 0x1F5E1], "copied": keyed(open=True)})
HISTORIES = [(0xFFFFFFFF, [(9, key("Hero")[1] & 0xFFFFFFFF)]), (1, [])]


def beast(name, held=0, rival=0, bag=0):
    return keyed(name=name, held=Reference(held), rival=Reference(rival), bag=Reference(bag))


GRAPHS = keyed(wanted=Reference(1), pack=[Reference(2), Reference(3), Reference(0), Reference(2)],
               forgotten=Reference(5), altar=keyed(spell=Reference(6), school=Reference(6)),
               scroll=numbered(Reference(7)), read=Reference(7))
GRAPH_OBJECTS = {1: keyed(worth=5), 2: beast("wolf", held=4, rival=3), 3: beast("bear", held=4, rival=2, bag=1),
                 4: keyed(worth=90), 5: None, 6: keyed(fireball=keyed(heat=40)), 7: keyed(fireball=keyed(heat=7))}

METADATA_VALUES = keyed(parent=bytes(range(1, 17)), time=4102444800123456, play_time=5_000_000_000,
                        title="Château 世界", game_version="1.2.3", scene_name="cave", thumbnail_size=4)


def crates():
    state = 1

    def draw():
        nonlocal state
        state = (state * 6364136223846793005 + 1) % 2**64
        return state >> 32

    for i in range(1000):
        yield keyed(id=5000 + i, kind=["wooden", "iron", "cursed chest"][draw() % 3], label=f"crate {i}",
                    noise=draw(), level=1 + draw() % 20, speed=draw() if draw() % 5 == 0 else 0,
                    lean=[draw() % 9 - 4] if draw() % 2 == 0 else [],
                    shelves=[[i] * (draw() % 3) for _ in range(draw() % 3)])


def expect(found, expected, path):
    """Types must agree too, and floats in every bit."""
    if isinstance(expected, dict) and isinstance(found, dict) and found.keys() == expected.keys():
        for name in expected:
            expect(found[name], expected[name], f"{path}/{name[1]:x}")
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for index, pair in enumerate(zip(found, expected)):
            expect(*pair, f"{path}[{index}]")
    elif isinstance(expected, float) and isinstance(found, float):
        expect(struct.pack(">d", found), struct.pack(">d", expected), path)
    elif type(found) is not type(expected) or found != expected:
        sys.exit(f"{path}: found {found!r}, expected {expected!r}")


def values_under(name, value):
    if isinstance(value, dict) and key(name) in value:
        yield value[key(name)]
    if isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from values_under(name, inner)


def check(path):
    save = Save(path.read_bytes(), CIPHER_KEY)
    metadata = Section(save.stream(METADATA).data).root
    expect({name: metadata.get(name) for name in METADATA_VALUES}, METADATA_VALUES, f"{path}: metadata")
    expect(save.stream(THUMBNAIL).data, b"\x89P\x00\xff", f"{path}: thumbnail")
    expect(save.cipher, int(path.stem == "encrypted"), f"{path}: cipher")
    expect(save.version, 1 if path.parent.name == "format-1" else 2, f"{path}: format")
    sections = {name: Section(stream.data).root
                for (role, name), stream in save.streams.items() if role == SECTION}
    if path.stem == "scenes":
        expect(sorted(values_under("health", sections)), [3, 4, 55, 100, 100, 100], f"{path}: health")
        return

    root = Section(save.stream(ROOT).data)
    if path.stem == "columns":
        expect(root.root, keyed(crates=list(crates())), f"{path}: root")
        expect(save.stream(ROOT).regrouped_blocks, 1, f"{path}: columns")
        return
    if path.stem == "graphs":
        section = Section(save.stream(SECTION, key("graph")).data)
        expect(section.root, GRAPHS, f"{path}: pointers")
        expect(keyed(section.objects), keyed(GRAPH_OBJECTS), f"{path}: objects")
        return
    if path.stem == "forms":
        expect(root.root, FORMS, f"{path}: root")
        expect([defined.history for defined in root.types if defined.history], HISTORIES, f"{path}: histories")
        expect(root.rows > 60, True, f"{path}: rows")
        expect(metadata[key("data_version")], 3, f"{path}: the metadata's data version")
        lineage = metadata[key("lineage")]
        expect([lineage[0], key("run") in Section(lineage[2:]).root], [1, True], f"{path}: lineage")
        return
    plain_char = keyed(char=0xE9 if save.version == 1 else -0x17)
    expect(root.root, ROOT_VALUES | plain_char, f"{path}: root")
    expect(root.names.get(key("clé")), "clé" if path.stem == "named" else None, f"{path}: name")
    expect(sections, SECTIONS, f"{path}: sections")
    expect(Section(save.stream(GAME_METADATA).data).root, keyed(chapter=9), f"{path}: game's metadata")
    army = save.stream(SECTION, key("army"))
    expect([save.stream(ROOT).data_version, army.data_version], [3, 4], f"{path}: data versions")
    expect(len(army.blocks) > 1, True, f"{path}: several blocks")
    expect(army.regrouped_blocks > 0, path.stem == "compressed", f"{path}: regrouping")


def check_world(folder):
    manifest = Save((folder / "world.sav").read_bytes())
    table = read_table(manifest)
    expect([len(table.digests), len(table.removed), len(table.packs), table.roster_pack != 0], [1, 1, 2, True],
           f"{folder}: table")
    expect(Section(manifest.stream(ROOT).data).root, keyed(day=12), f"{folder}: root")
    sections = {name: Section(stream.data).root for name, stream in read_sections(manifest, folder).items()}
    expect(sections, keyed({i: keyed(cells=[i if i <= 3 else 0] * 8) for i in range(300) if i not in (11, 12, 13)}),
           f"{folder}: sections")


for folder in sys.argv[1:]:
    paths = sorted(Path(folder).glob("*.sav"))
    expect(len(paths) >= 4, True, f"{folder} has its saves")
    for save_path in paths:
        check(save_path)
    if Path(folder).name != "format-1":
        check_world(Path(folder) / "world")
    print(f"The Python reader agrees on {len(paths)} saves in {folder}")
