"""SQL Server's types on the wire (MS-TDS 2.2.5.4 and 2.2.5.5).

A value is held as an integer, as bytes, or as its ISO or decimal text.
"""

import datetime
import functools
import re
import struct
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from tests.worker.drivers.tds.tokens import SqlError, utf16

# The bytes of each collation, and its code page.
COLLATIONS = {
    "": (b"\x09\x04\xd0\x00\x34", 1252),
    "cyrillic_general_ci_as": (b"\x19\x04\xd0\x00\x00", 1251),
    "latin1_general_100_bin2": (b"\x09\x04\x00\x22\x00", 1252),
    "japanese_ci_as": (b"\x11\x04\xd0\x00\x00", 932),
}
INTEGERS = {"tinyint": "B", "smallint": "h", "int": "i", "bigint": "q"}
FIXED_CODES = {"int": 0x38, "real": 0x3B, "money": 0x3C, "datetime": 0x3D, "float": 0x3E}
STRINGS = {
    "varbinary": 0xA5,
    "varchar": 0xA7,
    "binary": 0xAD,
    "char": 0xAF,
    "nvarchar": 0xE7,
    "nchar": 0xEF,
}
TICKS = 10**7  # In a second.
DAY = 86400 * TICKS
DAYS_TO_1900 = datetime.date(1900, 1, 1).toordinal() - 1


@dataclass
class DataType:
    info: bytes  # TYPE_INFO
    encode: Callable[[object], bytes]  # Of a value that is not NULL, with its length.
    user_type: int = 0


def with_byte_length(info, pack):
    def encode(value):
        data = pack(value)
        return bytes([len(data)]) + data

    return DataType(bytes(info), encode)


def in_chunks(data):
    """PLP. The odd size splits characters between chunks, as a server may."""
    chunks = (data[at : at + 4001] for at in range(0, len(data), 4001))
    body = b"".join(struct.pack("<I", len(chunk)) + chunk for chunk in chunks)
    return struct.pack("<Q", len(data)) + body + bytes(4)


def string_type(name, size, collation):
    sorting, code_page = COLLATIONS[collation]
    is_binary, is_wide = "binary" in name, name.startswith("n")
    limit = 0xFFFF if size == "max" else int(size) * (2 if is_wide else 1)

    def spell(value):
        if isinstance(value, bytes):
            return value
        return utf16(value) if is_wide else value.encode(f"cp{code_page}", "replace")

    def encode(value):
        data = spell(value)
        if size == "max":
            return in_chunks(data)
        if "var" not in name:
            data = (data + (b"\0" if is_binary else spell(" ")) * limit)[:limit]
        return struct.pack("<H", len(data)) + data

    info = struct.pack("<BH", STRINGS[name], limit) + (b"" if is_binary else sorting)
    return DataType(info, encode)


def legacy_type(name):
    """text, ntext and image, whose values follow a text pointer and a timestamp."""
    code, spell = {
        "text": (0x23, lambda value: value.encode("cp1252")),
        "ntext": (0x63, utf16),
        "image": (0x22, bytes),
    }[name]
    sorting = b"" if name == "image" else COLLATIONS[""][0]
    table_name = b"\1\1\0" + utf16("t")
    return DataType(
        struct.pack("<BI", code, 0x7FFFFFFE) + sorting + table_name,
        lambda value: b"\x10" + bytes(24) + struct.pack("<I", len(spell(value))) + spell(value),
    )


def decimal_type(name, precision, scale):
    size = next(size for most, size in [(9, 4), (19, 8), (28, 12), (38, 16)] if precision <= most)

    def pack(value):
        units = round(Fraction(value) * 10**scale)
        if abs(units) >= 10**precision:
            raise SqlError(8115, "Arithmetic overflow error converting to data type numeric.")
        return bytes([units >= 0]) + abs(units).to_bytes(size, "little")

    code = 0x6A if name == "decimal" else 0x6C
    return with_byte_length([code, size + 1, precision, scale], pack)


def pack_money(value):
    units = round(Fraction(value) * 10000)
    return struct.pack("<iI", units >> 32, units & 0xFFFFFFFF)


def read_moment(text):
    """The ticks since 0001-01-01 on the value's own clock, and its offset in minutes."""
    pattern = r"(\d+-\d+-\d+)?[ T]?(?:(\d+):(\d+):([\d.]+))? ?(?:([+-])(\d+):(\d+))?"
    date, hours, minutes, seconds, sign, *offset = re.fullmatch(pattern, text).groups("0")
    days = 0 if date == "0" else datetime.date.fromisoformat(date).toordinal() - 1
    ticks = int(((int(hours) * 60 + int(minutes)) * 60 + Fraction(seconds)) * TICKS)
    return days * DAY + ticks, int(sign + "1") * (int(offset[0]) * 60 + int(offset[1]))


def moment_type(name, scale):
    def pack(value):
        ticks, offset = read_moment(value)
        days, ticks = divmod(ticks - offset * 60 * TICKS, DAY)
        size = 3 if scale <= 2 else 4 if scale <= 4 else 5
        time = (ticks // 10 ** (7 - scale)).to_bytes(size, "little")
        date = days.to_bytes(3, "little")
        zoned = time + date + struct.pack("<h", offset)
        return {"date": date, "time": time, "datetime2": time + date}.get(name, zoned)

    code = 0x28 + ["date", "time", "datetime2", "datetimeoffset"].index(name)
    return with_byte_length([code] if name == "date" else [code, scale], pack)


def pack_datetime(value):
    days, ticks = divmod(read_moment(value)[0], DAY)
    return struct.pack("<iI", days - DAYS_TO_1900, round(ticks * 300 / TICKS))


def pack_smalldatetime(value):
    days, ticks = divmod(read_moment(value)[0], DAY)
    return struct.pack("<HH", days - DAYS_TO_1900, ticks // (60 * TICKS))


def encode_variant(value):
    """A variant is held as "type|value"."""
    declared, text = value.split("|", 1)
    base = find_type(declared)
    code, data = base.info[0], base.encode(text)
    if code in STRINGS.values():
        properties, data = base.info[3:] + base.info[1:3], data[2:]
    else:
        scales = dict.fromkeys([0x29, 0x2A, 0x2B], base.info[1:])
        properties = ({0x6A: base.info[2:]} | scales).get(code, b"")
        code, data = FIXED_CODES.get(declared, code), data[1:]
    body = bytes([code, len(properties)]) + properties + data
    return struct.pack("<I", len(body)) + body


PLAIN_TYPES = {
    "bit": with_byte_length([0x68, 1], lambda value: bytes([int(value)])),
    "real": with_byte_length([0x6D, 4], lambda value: struct.pack("<f", float(value))),
    "float": with_byte_length([0x6D, 8], lambda value: struct.pack("<d", float(value))),
    "money": with_byte_length([0x6E, 8], pack_money),
    "smallmoney": with_byte_length([0x6E, 4], lambda value: pack_money(value)[4:]),
    "datetime": with_byte_length([0x6F, 8], pack_datetime),
    "smalldatetime": with_byte_length([0x6F, 4], pack_smalldatetime),
    "uniqueidentifier": with_byte_length([0x24, 16], lambda value: uuid.UUID(value).bytes_le),
    "xml": DataType(b"\xf1\0", lambda value: in_chunks(utf16(value))),
    "sql_variant": DataType(struct.pack("<BI", 0x62, 8009), encode_variant),
    "rowversion": DataType(b"\xad\x08\0", lambda value: b"\x08\0" + value, user_type=80),
}


@functools.cache
def find_type(declared):
    """By a declaration in lower case, such as "decimal(9,2)" or "char(3) japanese_ci_as"."""
    name, brackets, collation = re.fullmatch(r"(\w+)(?:\((.*)\))? ?(\w*)", declared).groups()
    if name in INTEGERS:
        layout = struct.Struct("<" + INTEGERS[name])
        return with_byte_length([0x26, layout.size], lambda value: layout.pack(int(value)))
    if name in STRINGS:
        return string_type(name, brackets, collation)
    if name in ("text", "ntext", "image"):
        return legacy_type(name)
    if name in ("decimal", "numeric"):
        return decimal_type(name, *map(int, brackets.split(",")))
    if name in ("date", "time", "datetime2", "datetimeoffset"):
        return moment_type(name, int(brackets or 7))
    return PLAIN_TYPES[name]
