"""The tokens of a server's reply (MS-TDS 2.2.7)."""

import struct

DONE, DONEPROC, DONEINPROC = 0xFD, 0xFE, 0xFF
MORE, FAILED, COUNTED, ATTENTION = 0x01, 0x02, 0x10, 0x20
DATABASE, PACKET_SIZE, COLLATION, BEGAN, COMMITTED, ROLLED_BACK = 1, 4, 7, 8, 9, 10
NULLABLE = 1


class SqlError(Exception):
    def __init__(self, number, message):
        super().__init__(message)
        self.number = number


def utf16(text):
    return text.encode("utf-16-le", "surrogatepass")


def short_text(text):
    return bytes([len(utf16(text)) // 2]) + utf16(text)


def sized(token, body):
    return struct.pack("<BH", token, len(body)) + body


def done(status=0, count=0, token=DONE):
    return struct.pack("<BHHQ", token, status, 0, count)


def error(failure):
    message = utf16(str(failure))
    head = struct.pack("<IBBH", failure.number, 1, 16, len(message) // 2)
    return sized(0xAA, head + message + short_text("stand-in") + short_text("") + b"\1\0\0\0")


def change(kind, new, old=b""):
    spell = short_text if isinstance(new, str) else lambda data: bytes([len(data)]) + data
    return sized(0xE3, bytes([kind]) + spell(new) + spell(old or new[:0]))


def login_accepted():
    tds_74, version = b"\x74\0\0\x04", b"\x10\0\x03\xe8"
    return sized(0xAD, b"\1" + tds_74 + short_text("Microsoft SQL Server") + version)


def columns(names, types):
    described = (
        struct.pack("<IH", each.user_type, NULLABLE) + each.info + short_text(name)
        for name, each in zip(names, types, strict=True)
    )
    return struct.pack("<BH", 0x81, len(names)) + b"".join(described)


def row(types, values):
    """ROW, or NBCROW where it has a NULL to leave out."""
    pairs = zip(types, values, strict=True)
    data = b"".join(each.encode(value) for each, value in pairs if value is not None)
    if None not in values:
        return b"\xd1" + data
    nulls = sum(1 << index for index, value in enumerate(values) if value is None)
    return b"\xd2" + nulls.to_bytes((len(values) + 7) // 8, "little") + data


def return_status():
    return b"\x79\0\0\0\0"


def returned_integer(value):
    head = struct.pack("<BH", 0xAC, 0) + short_text("") + struct.pack("<BIH", 1, 0, 0)
    return head + b"\x26\x04\x04" + struct.pack("<i", value)
