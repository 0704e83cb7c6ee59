"""Reads an incremental save from its manifest and its packs, as docs/format.md describes them."""

from dataclasses import dataclass

from xxhash import xxh3_64_intdigest as xxh3

from container import MANIFEST, PACK, PACK_TABLE, SECTION, Save
from values import Bytes, require

IS_FAULTY, HAS_ROSTER = 1, 2


@dataclass
class Table:
    digests: list
    removed: set
    # Each pack's id, size and roster, oldest first.
    packs: list
    roster_pack: int


def read_table(file):
    source = Bytes(file.stream(PACK_TABLE).data)

    def numbers():
        return [source.unpack("Q") for _ in range(source.unpack("I"))]

    def ids():
        return {(is_number, number) for is_number in (False, True) for number in numbers()}

    def pack():
        pack_id, size, _live_size, flags = source.unpack("QQQB")
        require(flags <= IS_FAULTY | HAS_ROSTER, "a newer format")
        return pack_id, size, (ids(), ids()) if flags & HAS_ROSTER else None

    table = Table(numbers(), ids(), [pack() for _ in range(source.unpack("I"))], source.unpack("Q"))
    for _ in range(source.unpack("I")):
        _idle_pack, is_stray = source.unpack("QB")
        source.take(8 * is_stray)
    numbers()
    require(source.at_end(), "bytes after the pack table")
    return table


def own_sections(file):
    """The streams that one file holds, by key, and its table."""
    table = read_table(file)
    streams = {key: stream for (role, key), stream in file.streams.items() if role == SECTION}
    in_order = sorted(streams, key=lambda key: key[::-1])
    require([xxh3(streams[key].data) for key in in_order] == table.digests, "a wrong digest")
    return streams, table


def open_pack(folder, pack_id, cipher_key):
    path = folder / f"{pack_id:016x}.pack"
    data = (path if path.exists() else path.with_suffix(".spare")).read_bytes()
    pack = Save(data, cipher_key)
    require(pack.kind == PACK and int.from_bytes(pack.id[:8], "big") == pack_id, "another file for a pack")
    return pack, len(data)


def read_sections(manifest, folder, cipher_key=None):
    """Every section of the save, by key."""
    require(manifest.kind == MANIFEST, "not a manifest")
    loose, table = own_sections(manifest)
    rosters = {}
    if table.roster_pack:
        roster_table = read_table(open_pack(folder, table.roster_pack, cipher_key)[0])
        rosters = {pack_id: roster for pack_id, _, roster in roster_table.packs}

    layers = []
    for pack_id, size, roster in table.packs:
        pack, found_size = open_pack(folder, pack_id, cipher_key)
        streams, own_table = own_sections(pack)
        require(found_size == size and (roster or rosters.get(pack_id)) == (set(streams), own_table.removed),
                "a pack does not fit its manifest")
        layers.append((streams, own_table.removed))

    sections = {}
    for streams, removed in [*layers, (loose, table.removed)]:
        sections = {key: stream for key, stream in sections.items() if key not in removed} | streams
    return sections
