"""Reads a save file into its streams, as docs/format.md describes it.

This reader, columns.py and values.py follow that page and share no code with the library, so they show that the
page is enough to read a save.
"""

from dataclasses import dataclass, field

import zstandard
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt
from xxhash import xxh3_64_intdigest as xxh3

from columns import decode_columns
from values import Bytes, require

MAGIC = b"\x89HLS\r\n\x1a\n"
HEADER_SIZE, TRAILER_SIZE, NONCE_SIZE = 40, 80, 24
ROOT, SECTION, THUMBNAIL, GAME_METADATA, METADATA, DIRECTORY, PACK_TABLE = range(1, 8)
SAVE, PACK, MANIFEST = range(3)
IS_NUMBER, IS_LAST = 1, 2
ZSTD, COLUMNS_ALONE = 1, 2
ENTRY_IS_ROOT = 2


@dataclass
class Stream:
    offset: int
    data_version: int
    data: bytes = b""
    # Each block's offset, payload size and checksum.
    blocks: list = field(default_factory=list)
    regrouped_blocks: int = 0
    ended: bool = False


def read_recipe(payload):
    runs = []
    for _ in range(payload.unpack("B")):
        offset, size, values, steps = payload.unpack("IIIB")
        runs.append((offset, size, values, [payload.unpack("IBI") for _ in range(steps)]))
    return runs


def ungroup(run, values, steps):
    def take_planes(width, count):
        planes = run.take(width * count)
        return [planes[index::count] for index in range(count)]

    fixed_parts = [take_planes(fixed, values) for fixed, _, _ in steps]
    rows = [b""] * values
    for (fixed, count_size, element_size), parts in zip(steps, fixed_parts):
        counts = [int.from_bytes(part[fixed - count_size :], "little") for part in parts]
        elements = iter(take_planes(element_size, sum(counts)))
        for index, count in enumerate(counts):
            rows[index] += parts[index] + b"".join(next(elements) for _ in range(count))
    require(run.at_end(), "a run is not filled by its values")
    return b"".join(rows)


def expand(payload, codec, is_regrouped, raw_size):
    if codec == 0:
        return payload
    require(codec in (ZSTD, COLUMNS_ALONE) and len(payload) < raw_size, "a bad codec or payload size")

    def decompress(frame, size):
        require(codec == ZSTD, "compressed bytes without a codec")
        data = zstandard.ZstdDecompressor().decompress(frame, max_output_size=size)
        require(len(data) == size, "a frame of the wrong size")
        return data

    if is_regrouped and payload[0] == 0:
        return decode_columns(payload, decompress)
    source = Bytes(payload)
    runs = read_recipe(source) if is_regrouped else []
    raw = bytearray(decompress(payload[source.position :], raw_size))
    for offset, size, values, steps in runs:
        raw[offset : offset + size] = ungroup(Bytes(bytes(raw[offset : offset + size])), values, steps)
    return bytes(raw)


class Save:
    """`streams` is keyed by (role, key), with keys as in values.py."""

    def __init__(self, data, cipher_key=None):
        self.header = data[:HEADER_SIZE]
        magic, self.version, self.cipher, self.kind, self.features, self.id, self.origin = (
            Bytes(data).unpack("8sHBBI16sQ"))
        require(magic == MAGIC and self.origin == xxh3(data[:32]), "a bad header")
        require((self.version, self.features) in ((1, 0), (2, 0))
                and self.kind <= MANIFEST and self.cipher in (0, 1), "a newer format")
        self.cipher_key = cipher_key

        self.streams = {}
        blocks = Bytes(data[:-TRAILER_SIZE], HEADER_SIZE)
        while not blocks.at_end():
            self._read_block(blocks)
        require(all(stream.ended for stream in self.streams.values()), "a stream has no last block")
        self._check_trailer(data[-TRAILER_SIZE:], len(data))
        self._check_directory()

    def stream(self, role, key=(False, 0)):
        return self.streams.get((role, key))

    def _read_block(self, blocks):
        offset = blocks.position
        header = blocks.take(32)
        marker, role, flags, codec, block_filter, number, data_version, index, raw_size, size = (
            Bytes(header).unpack("4sBBBBQIIII"))
        origin = self.origin
        if self.version >= 2:
            origin = blocks.unpack("Q")
            header += origin.to_bytes(8, "little")
        checksum = blocks.unpack("Q")
        payload = blocks.take(size)
        seed = xxh3(header, self.origin if self.version == 1 else 0)
        require(marker == b"HLBK" and checksum == xxh3(payload, seed), "a bad block")
        require(role <= (DIRECTORY if self.kind == SAVE else PACK_TABLE)
                and flags <= IS_NUMBER | IS_LAST and block_filter <= 1, "a newer format")
        require(origin == self.origin, "a block of another save")
        if self.cipher:
            associated = header if self.version >= 2 and role in (ROOT, SECTION) else self.header + header
            payload = crypto_aead_xchacha20poly1305_ietf_decrypt(
                payload[NONCE_SIZE:], associated, payload[:NONCE_SIZE], self.cipher_key)
        raw = expand(payload, codec, block_filter == 1, raw_size)

        key = bool(flags & IS_NUMBER), number
        stream = self.streams.setdefault((role, key), Stream(offset, data_version))
        require(len(raw) == raw_size and index == len(stream.blocks) and not stream.ended
                and data_version == stream.data_version, "a block does not fit its stream")
        stream.data += raw
        stream.blocks.append((offset, len(payload), checksum))
        stream.regrouped_blocks += block_filter == 1
        stream.ended = bool(flags & IS_LAST)

    def _check_trailer(self, trailer, file_size):
        metadata = self.stream(METADATA)
        expected = (self.header, (self.stream(THUMBNAIL) or metadata).offset, metadata.offset,
                    self.stream(DIRECTORY).offset, file_size, xxh3(trailer[:72]))
        require(Bytes(trailer).unpack("40s5Q") == expected, "a bad trailer")

    def _check_directory(self):
        directory = Bytes(self.stream(DIRECTORY).data)
        check_entry = self._check_format_1_entry if self.version == 1 else self._check_entry
        for role, number, is_number in sorted((role, number, is_number)
                                              for role, (is_number, number) in self.streams
                                              if role in (ROOT, SECTION)):
            check_entry(directory, role, is_number, number, self.stream(role, (is_number, number)))
        require(directory.at_end(), "the directory lists a section that is missing")

    def _check_entry(self, directory, role, is_number, number, stream):
        flags = IS_NUMBER * is_number + ENTRY_IS_ROOT * (role == ROOT)
        require(directory.unpack("B") == flags
                and (role == ROOT or directory.unpack("Q") == number)
                and [directory.varint() for _ in range(3)]
                == [stream.data_version, len(stream.data), len(stream.blocks)], "a bad directory")
        offset = 0
        for block in stream.blocks:
            offset += directory.varint()
            require((offset, directory.varint(), directory.unpack("Q")) == block, "a block is not where it is listed")

    def _check_format_1_entry(self, directory, role, is_number, number, stream):
        payload_size = sum(size for _, size, _ in stream.blocks)
        require(directory.unpack("BBQIIII") == (role, is_number, number, stream.data_version, len(stream.blocks),
                                                len(stream.data), payload_size), "a bad directory")
