"""Decodes a section, as "Values" in docs/format.md describes it."""

import struct
from dataclasses import dataclass, field
from fractions import Fraction

import xxhash

END, DEFINITION, NAME, OBJECTS = 0, 1, 2, 30
BOOL, STRING, BLOB, SCOPE, CHAR = 3, 14, 15, 16, 17
ARRAY, FIXED_ARRAY, OPTIONAL, RECORD, DURATION, RANGE, HISTORY, SET, MAP = range(17, 26)
TABLE, OWNER = 28, 30
REFERENCE = 29
NUMBERS = dict(enumerate("bBhHiIqQfd", start=4)) | {CHAR: "b"}
FIRST_DEFINED_ID = 32
NUMBER_FLAG = 0x8000


class FormatError(Exception):
    pass


def require(condition, problem):
    if not condition:
        raise FormatError(problem)


def key(name_or_number):
    """A key as (is a number, its 64 bits)."""
    if isinstance(name_or_number, int):
        return True, name_or_number
    return False, xxhash.xxh64_intdigest(name_or_number.encode())


class Bytes:
    def __init__(self, data, position=0):
        self.data = data
        self.position = position

    def at_end(self):
        return self.position == len(self.data)

    def take(self, size):
        require(self.position + size <= len(self.data), "the data ends early")
        self.position += size
        return self.data[self.position - size : self.position]

    def unpack(self, layout):
        values = struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))
        return values if len(values) > 1 else values[0]

    def varint(self):
        number = 0
        for shift in range(0, 63, 7):
            byte = self.unpack("B")
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
        raise FormatError("a varint has more than 9 bytes")

    def name(self):
        return self.take(self.unpack("H")).decode()


@dataclass
class Type:
    kind: int
    element: int = 0
    length: int = 0
    unit: Fraction = Fraction(1)
    role: int = 0
    name: str = ""
    fields: list = field(default_factory=list)
    # The data version, and the version and owner of each step.
    history: tuple = ()


@dataclass(frozen=True)
class Reference:
    """The number of an object, or 0 for null."""

    number: int


class Section:
    """Scopes and records become dicts by key, durations seconds, and other sequences lists."""

    def __init__(self, data):
        self.input = Bytes(data)
        self.types = []
        self.names = {}
        self.rows = 0
        # By number. One that is gone is None.
        self.objects = {}
        self._is_in_object = False
        self.root = self._scope(is_root=True)

    def _keyed_type(self, tag):
        return tag & ~NUMBER_FLAG, (bool(tag & NUMBER_FLAG), self.input.unpack("Q"))

    def _definition(self):
        kind = self.input.unpack("B")
        if kind == TABLE:
            keys = [self._keyed_type(self.input.unpack("H")) for _ in range(self.input.unpack("H"))]
            require(1 <= len(keys) <= 128, "a table has a wrong number of keys")
            return Type(kind, fields=[(entry_key, type_id) for type_id, entry_key in keys])
        if kind != HISTORY:
            require(ARRAY <= kind <= MAP or kind == OWNER, f"unknown kind {kind}")
            return self._definition_of(kind)
        data_version, count = self.input.unpack("IH")
        steps = [self.input.unpack("II") for _ in range(count)]
        kind = self.input.unpack("B")
        require(kind in (RECORD, SCOPE) and (steps or data_version != 0xFFFFFFFF), "a bad history")
        defined = Type(kind) if kind == SCOPE else self._definition_of(kind)
        defined.history = data_version, steps
        return defined

    def _definition_of(self, kind):
        if kind == RECORD:
            record = Type(kind, role=self.input.unpack("B"), name=self.input.name())
            for _ in range(self.input.unpack("H")):
                type_id, field_key = self._keyed_type(self.input.unpack("H"))
                self.names[field_key] = self.input.name()
                record.fields.append((field_key, type_id))
            return record
        defined = Type(kind, element=self.input.unpack("H"))
        if kind == FIXED_ARRAY:
            defined.length = self.input.unpack("I")
        elif kind == DURATION:
            defined.unit = Fraction(*self.input.unpack("QQ"))
        return defined

    def _defined(self, type_id):
        require(0 <= type_id - FIRST_DEFINED_ID < len(self.types), f"undefined type {type_id}")
        return self.types[type_id - FIRST_DEFINED_ID]

    def _fields(self, defined):
        return {field_key: self._value(field_type) for field_key, field_type in defined.fields}

    def _nested_scope(self):
        tag = self.input.unpack("H")
        if FIRST_DEFINED_ID <= tag < NUMBER_FLAG and self._defined(tag).kind == TABLE:
            self.rows += 1
            return self._fields(self._defined(tag))
        self.input.position -= 2
        return self._scope()

    def _scope(self, is_root=False):
        entries, ranges = {}, {}
        while not (is_root and self.input.at_end()):
            tag = self.input.unpack("H")
            if tag == END:
                require(not is_root, "an End in the root")
                break
            if tag == DEFINITION:
                self.types.append(self._definition())
            elif tag == OBJECTS:
                self._objects()
            elif tag == NAME:
                named = False, self.input.unpack("Q")
                self.names[named] = self.input.name()
            else:
                type_id, entry_key = self._keyed_type(tag)
                if type_id >= FIRST_DEFINED_ID and self._defined(type_id).kind == RANGE:
                    self._part(type_id, entry_key, entries, ranges)
                else:
                    entries[entry_key] = self._value(type_id)
        require(not ranges, "a range lacks elements")
        return entries

    def _object(self, number, type_id):
        require(number != 0 and number not in self.objects, "an object has no number of its own")
        self.objects[number] = None
        if type_id != 0:
            self.objects[number] = self._value(type_id)

    def _objects(self):
        require(not self._is_in_object, "objects inside an object")
        type_id, count = self.input.unpack("HI")
        self._is_in_object = True
        for number in [self.input.unpack("I") for _ in range(count)]:
            self._object(number, type_id)
        self._is_in_object = False

    def _part(self, type_id, entry_key, entries, ranges):
        total, first, count = self.input.unpack("III")
        found = ranges.setdefault((entry_key, type_id, total), {})
        for index in range(first, first + count):
            require(index < total and index not in found, "the parts of a range overlap")
            found[index] = self._value(self._defined(type_id).element)
        if len(found) == total:
            entries[entry_key] = [found[index] for index in range(total)]
            del ranges[entry_key, type_id, total]

    def _value(self, type_id):
        if type_id == BOOL:
            return self.input.unpack("B") != 0
        if type_id in NUMBERS:
            return self.input.unpack(NUMBERS[type_id])
        if type_id in (STRING, BLOB):
            data = self.input.take(self.input.unpack("I"))
            return data if type_id == BLOB else data.decode(errors="surrogateescape")
        if type_id == SCOPE:
            return self._nested_scope()
        if type_id == REFERENCE:
            return Reference(self.input.unpack("I"))
        defined = self._defined(type_id)
        require(defined.kind not in (RANGE, TABLE), "a range or a table as the type of a value")
        if defined.kind == SCOPE:
            return self._nested_scope()
        if defined.kind == RECORD:
            return self._fields(defined)
        if defined.kind == OWNER:
            number = self.input.unpack("I")
            if number != 0:
                self._object(number, defined.element)
            return Reference(number)
        if defined.kind == DURATION:
            return self._value(defined.element) * defined.unit
        count = defined.length or self.input.unpack("B" if defined.kind == OPTIONAL else "I")
        return [self._value(defined.element) for _ in range(count)]
