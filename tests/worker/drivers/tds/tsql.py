"""Turns the little T-SQL that the tests use into SQLite's, and refuses what SQL Server would."""

import re

from tests.worker.drivers.tds.tokens import SqlError

TOKEN = re.compile(
    r"""\s+|--[^\n]*|(/\*|N?'(?:[^']|'')*'|\[(?:[^\]]|\]\])*\]|0x\w*"""
    r"""|\d+\.?\d*(?:[eE][+-]?\d+)?|[\w@]+|[<>]=|<>|.)""",
    re.DOTALL,
)
STORED_AS = {"NVARCHAR": "TEXT", "VARBINARY": "BLOB"}


def parse(sql):
    """The tokens, with a list for what is in brackets. Comments nest."""
    levels, at = [[]], 0
    while at < len(sql):
        match = TOKEN.match(sql, at)
        token, at = match[1], match.end()
        if token == "/*":
            at = end_of_comment(sql, at)
        elif token == "(":
            levels.append([])
        elif token == ")":
            levels[-2].append(levels.pop())
        elif token:
            levels[-1].append(token)
    return levels[0]


def end_of_comment(sql, start):
    depth = 1
    for mark in re.compile(r"/\*|\*/").finditer(sql, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    raise SqlError(113, "Missing end comment mark '*/'.")


def words(items):
    return [item.upper() if isinstance(item, str) else "()" for item in items]


def names_in(items):
    for item in items:
        if isinstance(item, list):
            yield from names_in(item)
        elif item[0] == "[" or re.fullmatch(r"[^\W\d]\w*", item):
            yield unquote(item)


def unquote(name):
    return name[1:-1].replace("]]", "]") if name[0] == "[" else name


def declaration(items):
    """A type as datatypes.find_type takes it."""
    parts = [item if isinstance(item, str) else f"({''.join(item)})" for item in items]
    return "".join(parts).lower().replace("collate", " ")


def column_type(declared):
    """With this, SQLite keeps the declaration, and stores all but integers as they are given."""
    return f"'TEXT {declared}'"


def constant(items):
    """The value and type of a literal or of a CAST of one; None for anything else."""
    shape = words(items)
    if shape == ["CAST", "()"]:
        return cast(items[1])
    if shape == ["()"]:
        return constant(items[0])
    if "()" in shape:
        return None
    text = "".join(items)
    if text == "NULL":
        return None, "int"
    if len(items) == 1 and text.endswith("'"):
        value = text[text.index("'") + 1 : -1].replace("''", "'")
        return re.sub(r"\\\r?\n", "", value), "nvarchar(max)"
    if text.startswith("0x"):
        return bytes.fromhex(text[2:]), "varbinary(max)"
    return (text, "int") if re.fullmatch(r"-?\d[\d.eE+-]*", text) else None


def cast(items):
    split = words(items).index("AS")
    source, declared = items[:split], declaration(items[split + 1 :])
    if words(source)[-2:-1] == ["COLLATE"]:
        source, declared = source[:-2], f"{declared} {source[-1].lower()}"
    if (found := constant(source)) is None:
        return None
    value, before = found
    if value is not None and declared == "sql_variant":
        value = f"{before}|{value}"
    if isinstance(value, bytes) and declared.startswith("nvarchar"):
        value = value.decode("utf-16-le", "surrogatepass")
    return value, declared


def selected_casts(items):
    """The declared type of each column of a SELECT that is a CAST, by position."""
    shape = [*words(items), "FROM"]
    columns = split_at_commas(items[1 : shape.index("FROM")]) if shape[0] == "SELECT" else []
    casts = {i: each[1] for i, each in enumerate(columns) if words(each[:2]) == ["CAST", "()"]}
    return {i: declaration(each[words(each).index("AS") + 1 :]) for i, each in casts.items()}


def check_nested(items, before):
    shape = words(items)
    if shape[:1] == ["WITH"] or "OPTION" in shape:
        raise SqlError(156, "Incorrect syntax near the keyword 'WITH' or 'OPTION'.")
    if "ORDER" in shape and before != "OVER" and "TOP" not in shape:
        raise SqlError(1033, "The ORDER BY clause is invalid in common table expressions.")


def translate(items, spell_constant):
    """`spell_constant` gives SQLite's text for a value and its type."""
    shape, parts, limit, at = words(items), [], "", 0
    while at < len(items):
        item, word, step = items[at], shape[at], 2
        if word == "CAST" and (found := cast(items[at + 1])):
            parts.append(spell_constant(*found))
        elif word == "CAST" and words(items[at + 1])[-2:] == ["DECIMAL", "()"]:
            *source, _, _, (_, _, scale) = items[at + 1]
            parts.append(f"rescale({translate(source, spell_constant)}, {scale})")
        elif word == "DATALENGTH":
            parts.append(f"length(CAST({translate(items[at + 1], spell_constant)} AS BLOB))")
        elif word == "CAST" and (stored := STORED_AS.get(words(items[at + 1])[-2])):
            parts.append(f"CAST({translate(items[at + 1][:-3], spell_constant)} AS {stored})")
        elif word == "WITH" and words(items[at + 1])[:1] == ["UPDLOCK"]:
            pass
        elif shape[at : at + 3] == ["OFFSET", "0", "ROWS"]:
            limit, step = f" LIMIT {items[at + 5]}", 8  # Up to FETCH NEXT n ROWS ONLY.
        elif word == "TOP":
            limit = f" LIMIT {constant([items[at + 1]])[0]}"
        elif word == "OVER" and items[at + 1] == ["ORDER", "BY", ["SELECT", "NULL"]]:
            parts.append("OVER ()")
        elif word in ("SYS", "INFORMATION_SCHEMA"):
            parts.append(f"{item}_{items[at + 2]}")
            step = 3
        elif word not in ("OPTION", "DBO", "[DBO]"):
            parts.append(translate_one(item, shape[at - 1], spell_constant))
            step = 1
        at += step
    return " ".join(parts) + limit


def translate_one(item, before, spell_constant):
    if isinstance(item, list):
        check_nested(item, before)
        return f"({translate(item, spell_constant)})"
    if item[0] == "[":
        return "`" + unquote(item).replace("`", "``") + "`"
    found = constant([item])
    is_plain = found is None or found[0] is None or (item.isdigit() and len(item) < 19)
    return item if is_plain else spell_constant(*found)


def joined_update(items):
    """UPDATE a SET … FROM t AS a JOIN s ON x WHERE y, in the order that SQLite has."""
    source, join, on, where = map(words(items).index, ["FROM", "JOIN", "ON", "WHERE"])
    head = ["UPDATE", *items[source + 1 : join], *items[2:source], "FROM", *items[join + 1 : on]]
    return [*head, "WHERE", items[on + 1 : where], "AND", items[where + 1 :]]


def split_at_commas(items):
    parts = [[]]
    for item in items:
        if item == ",":
            parts.append([])
        else:
            parts[-1].append(item)
    return parts
