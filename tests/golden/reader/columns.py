"""Decodes a payload that holds columns, as "Columns" in docs/format.md describes it."""

from dataclasses import dataclass
from itertools import accumulate

from values import Bytes, require

RAW, CONSTANT, PACKED, SPARSE, SPARSE_AGAIN, DIFFERENCES, CODEC, WORDS = range(8)
MAX_PLANE_DEPTH = 3


@dataclass
class Step:
    fixed: int
    table: int = 0
    count_size: int = 0
    length: int = 0


def read_step(recipe):
    step = Step(recipe.varint(), recipe.varint())
    if step.table:
        step.count_size = recipe.varint()
        if step.count_size == 0:
            step.length = recipe.varint()
    return step


def read_recipe(recipe):
    """The steps of each table, and the runs."""
    tables = [[Step(1)]]
    for _ in range(recipe.varint()):
        tables.append([read_step(recipe) for _ in range(recipe.varint() // 2)])
    runs = []
    while not recipe.at_end():
        runs.append((recipe.varint(), recipe.varint(), recipe.varint()))
    return tables, runs


class Planes:
    def __init__(self, source, decompress):
        self.source = source
        self.decompress = decompress
        self.table_marks = None

    def table(self, rows, width):
        self.table_marks = None
        return bytes(byte for row in zip(*[self.plane(rows) for _ in range(width)]) for byte in row)

    def plane(self, size, depth=0):
        if size == 0:
            return b""
        require(depth <= MAX_PLANE_DEPTH, "planes lie too deep")
        method = self.source.unpack("B")
        if method == RAW:
            return self.source.take(size)
        if method == CONSTANT:
            return self.source.take(1) * size
        if method == PACKED:
            return self._packed(size)
        if method in (SPARSE, SPARSE_AGAIN):
            return self._sparse(size, depth, method == SPARSE_AGAIN)
        if method == DIFFERENCES:
            first = self.source.take(1)
            return bytes(total % 256 for total in accumulate(first + self.plane(size - 1, depth + 1)))
        if method == WORDS and depth == 0:
            return self._words(size)
        require(method == CODEC, "a plane of an unknown method")
        return self.decompress(self.source.take(self.source.unpack("I")), size)

    def _packed(self, size):
        base, mask = self.source.unpack("BB")
        stripe = (size + 7) // 8
        stripes = {bit: self.source.take(stripe) for bit in range(8) if mask >> bit & 1}
        return bytes((base + sum((stored[i % stripe] >> i // stripe & 1) << bit for bit, stored in stripes.items()))
                     % 256 for i in range(size))

    def _words(self, size):
        word_count, count = self.source.unpack("B") + 1, self.source.varint()
        lengths = self.plane(word_count, 1)
        letters = Bytes(self.plane(sum(lengths), 1))
        words = [letters.take(length) for length in lengths]
        text = b"".join(words[number] for number in self.plane(count, 1))
        require(len(text) == size, "the words do not fill their plane")
        return text

    def _sparse(self, size, depth, again):
        common = self.source.unpack("B")
        marks = self.table_marks if again else self.plane((size + 7) // 8, depth + 1)
        require(marks is not None and not (again and depth), "there are no marks to use again")
        if depth == 0:
            self.table_marks = marks
        marked = [marks[i // 8] >> i % 8 & 1 for i in range(size)]
        others = iter(self.plane(sum(marked), depth + 1))
        return bytes(next(others) if mark else common for mark in marked)


def join(tables, runs, rows):
    raw = bytearray()

    def put_values(table, count):
        for _ in range(count):
            row = Bytes(rows[table].take(sum(step.fixed for step in tables[table])))
            for step in tables[table]:
                fixed = row.take(step.fixed)
                raw.extend(fixed)
                if step.table:
                    counted = int.from_bytes(fixed[step.fixed - step.count_size :], "little")
                    put_values(step.table, counted if step.count_size else step.length)

    for table, offset, count in runs:
        require(offset >= len(raw), "runs overlap")
        raw.extend(rows[0].take(offset - len(raw)))
        put_values(table, count)
    raw.extend(rows[0].take(len(rows[0].data) - rows[0].position))
    require(all(table.at_end() for table in rows), "a table has rows left over")
    return bytes(raw)


def decode_columns(payload, decompress):
    """`decompress(data, size)` stands for the block's codec."""
    source = Bytes(payload)
    _, recipe_size = source.unpack("BI")
    tables, runs = read_recipe(Bytes(source.take(recipe_size)))
    shapes = [(*divmod(source.varint(), 2), sum(step.fixed for step in steps)) for steps in tables]
    planes = Planes(source, decompress)
    pool = Bytes(planes.plane(sum(count * width for count, is_pooled, width in shapes if is_pooled)))
    rows = [Bytes(pool.take(count * width) if is_pooled else planes.table(count, width))
            for count, is_pooled, width in shapes]
    require(source.at_end(), "bytes follow the last plane")
    return join(tables, runs, rows)
