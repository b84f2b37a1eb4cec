"""Every SQL Server type at its extremes, in T-SQL that a real server also takes."""

from tests.worker.drivers.conformance import UNICODE

LONG_TEXT = "x" + "😀é" * 25_000  # Emoji fall across the ends of packets and of buffers.
LONG_BYTES = "ff00" * 40_000
GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
LAST_SECOND = "9999-12-31 23:59:59"
NINES = "9" * 29 + "." + "9" * 9
AS_DOUBLE = object()  # tedious has only doubles for exact numbers.


def cast(value, declared):
    return f"CAST({value} AS {declared})"


def text(value, declared):
    return cast("N'" + value.replace("'", "''") + "'", declared)


def collated(value, collation):
    return cast(f"N'{value}' COLLATE {collation}", "varchar(20)")


def utc(moment):
    whole, _, fraction = moment.partition(".")
    return f"{whole.replace(' ', 'T')}.{fraction:0<7}"


def moment(value, declared, duckdb_type="TIMESTAMP"):
    return text(value.replace(" ", "T"), declared), duckdb_type, value, utc(value)


# An expression, its DuckDB type, DuckDB's text for it, and what tedious_client.js prints for it.
TYPED = [
    (cast(1, "bit"), "BOOLEAN", "true", True),
    (cast(0, "bit"), "BOOLEAN", "false", False),
    (cast(255, "tinyint"), "UTINYINT", "255", 255),
    (cast(-32768, "smallint"), "SMALLINT", "-32768", -32768),
    (cast(-(2**31), "int"), "INTEGER", str(-(2**31)), -(2**31)),
    (cast(2**63 - 1, "bigint"), "BIGINT", str(2**63 - 1), str(2**63 - 1)),
    (cast(-(2**63), "bigint"), "BIGINT", str(-(2**63)), str(-(2**63))),
    (cast("16777215E0", "real"), "FLOAT", "16777215.0", 16777215),
    (cast("1.17549435E-38", "real"), "FLOAT", "1.1754944e-38", 2.0**-126),
    (cast("3.0000000000000004E-1", "float"), "DOUBLE", "0.30000000000000004", 0.1 + 0.2),
    (cast("1.7976931348623157E308", "float"), "DOUBLE", "1.7976931348623157e+308", AS_DOUBLE),
    (cast("9" * 38, "decimal(38,0)"), "DECIMAL(38,0)", "9" * 38, AS_DOUBLE),
    (cast("-" + NINES, "decimal(38,9)"), "DECIMAL(38,9)", "-" + NINES, AS_DOUBLE),
    (cast("-0.05", "numeric(5,2)"), "DECIMAL(5,2)", "-0.05", AS_DOUBLE),
    (cast("0.1234", "money"), "DECIMAL(19,4)", "0.1234", AS_DOUBLE),
    (cast("922337203685477.5807", "money"), "DECIMAL(19,4)", "922337203685477.5807", AS_DOUBLE),
    (cast("-922337203685477.5808", "money"), "DECIMAL(19,4)", "-922337203685477.5808", AS_DOUBLE),
    (cast("-214748.3648", "smallmoney"), "DECIMAL(10,4)", "-214748.3648", AS_DOUBLE),
    (cast("-0.0001", "smallmoney"), "DECIMAL(10,4)", "-0.0001", AS_DOUBLE),
    (text(GUID.lower(), "uniqueidentifier"), "VARCHAR", GUID, GUID),
    (text("0001-01-01", "date"), "DATE", "0001-01-01", utc("0001-01-01 00:00:00")),
    (text("9999-12-31", "date"), "DATE", "9999-12-31", utc("9999-12-31 00:00:00")),
    (text("00:00:01", "time(0)"), "TIME", "00:00:01", utc("1970-01-01 00:00:01")),
    (text("23:59:59.999999", "time"), "TIME", "23:59:59.999999", utc("1970-01-01 23:59:59.999999")),
    moment("1753-01-01 00:00:00.003", "datetime"),
    moment("2024-02-29 12:00:00.007", "datetime"),
    moment(f"{LAST_SECOND}.997", "datetime"),
    moment("2079-06-06 23:59:00", "smalldatetime"),
    moment("0001-01-01 00:00:00", "datetime2(0)"),
    moment("1900-02-28 01:02:03.456", "datetime2(3)"),
    moment(f"{LAST_SECOND}.999999", "datetime2(6)"),
    moment("2024-02-29 23:59:59.9999999", "datetime2", "TIMESTAMP_NS"),
    (
        text("2024-03-01 19:00:00 -04:00", "datetimeoffset"),
        "TIMESTAMP WITH TIME ZONE",
        "2024-03-01 23:00:00+00",
        utc("2024-03-01 23:00:00"),
    ),
    (
        text("2024-03-01 00:15:00.5 +05:45", "datetimeoffset(1)"),
        "TIMESTAMP WITH TIME ZONE",
        "2024-02-29 18:30:00.5+00",
        utc("2024-02-29 18:30:00.5"),
    ),
    (text(UNICODE, "nvarchar(100)"), "VARCHAR", UNICODE, UNICODE),
    (text(LONG_TEXT, "nvarchar(max)"), "VARCHAR", LONG_TEXT, LONG_TEXT),
    (text("é€" * 40_000, "varchar(max)"), "VARCHAR", "é€" * 40_000, "é€" * 40_000),
    (text("", "nvarchar(max)"), "VARCHAR", "", ""),
    (text("", "varchar(1)"), "VARCHAR", "", ""),
    (cast("0x610000006200", "nvarchar(3)"), "VARCHAR", "a\0b", "a\0b"),
    (text("é", "char(3)"), "VARCHAR", "é  ", "é  "),
    (text("日", "nchar(2)"), "VARCHAR", "日 ", "日 "),
    (text("café 5€?", "varchar(10)"), "VARCHAR", "café 5€?", "café 5€?"),
    (collated("Привет", "Cyrillic_General_CI_AS"), "VARCHAR", "Привет", "Привет"),
    (collated("日本語", "Japanese_CI_AS"), "VARCHAR", "日本語", "日本語"),
    (cast("'café'", "text"), "VARCHAR", "café", "café"),
    (text("日本語", "ntext"), "VARCHAR", "日本語", "日本語"),
    (text("<a>é😀</a>", "xml"), "VARCHAR", "<a>é😀</a>", "<a>é😀</a>"),
    (cast("0x00FF", "binary(3)"), "BLOB", r"\x00\xFF\x00", "00ff00"),
    (cast("0x", "varbinary(1)"), "BLOB", "", ""),
    (cast("0x" + LONG_BYTES, "varbinary(max)"), "BLOB", r"\xFF\x00" * 40_000, LONG_BYTES),
    (cast("0x01", "image"), "BLOB", r"\x01", "01"),
    (cast("0x00000000000007D1", "rowversion"), "BLOB", r"\x00" * 6 + r"\x07\xD1", "0" * 13 + "7d1"),
    (cast(cast(7, "int"), "sql_variant"), "VARCHAR", "7", 7),
    (cast(cast("0.1234", "money"), "sql_variant"), "VARCHAR", "0.1234", AS_DOUBLE),
    (cast(cast("1.50", "decimal(5,2)"), "sql_variant"), "VARCHAR", "1.50", AS_DOUBLE),
    (
        cast(cast("3.0000000000000004E-1", "float"), "sql_variant"),
        "VARCHAR",
        "0.30000000000000004",
        0.1 + 0.2,
    ),
    (
        cast(text("2024-02-29T01:02:03.997", "datetime"), "sql_variant"),
        "VARCHAR",
        "2024-02-29 01:02:03.997",
        utc("2024-02-29 01:02:03.997"),
    ),
    (cast(text("é😀", "nvarchar(9)"), "sql_variant"), "VARCHAR", "é😀", "é😀"),
    (
        cast(text("2024-02-29T01:02:03.1234567", "datetime2"), "sql_variant"),
        "VARCHAR",
        "2024-02-29 01:02:03.1234567",
        utc("2024-02-29 01:02:03.1234567"),
    ),
    (cast("NULL", "int"), "INTEGER", None, None),
    (cast("NULL", "money"), "DECIMAL(19,4)", None, None),
    (cast("NULL", "nvarchar(max)"), "VARCHAR", None, None),
    (cast("NULL", "varbinary(max)"), "BLOB", None, None),
]

# tedious looks for a variant's collation after its length, and MS-TDS 2.2.5.5.4 puts it before.
NOT_FOR_TEDIOUS = [
    (cast(collated("Да", "Cyrillic_General_CI_AS"), "sql_variant"), "VARCHAR", "Да"),
]
