"""Tables written as CSV files and as workbooks, and many loads of them in one run."""

import csv
import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
TEMPLATES = {"csv": "load_csv", "xlsx": "load_xlsx", "json": "load_json"}


def links(targets):
    items = [
        f'<Relationship Id="r{i}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for i, (kind, target) in enumerate(targets)
    ]
    return f"<Relationships>{''.join(items)}</Relationships>"


def pack_workbook(sheets, strings="", styles="<styleSheet/>", settings=""):
    """Each sheet is the XML inside its worksheet. One whose name starts with _ is hidden."""
    entries = [
        f'<sheet name="{name}" r:id="r{i}" state="{"hidden" if name[0] == "_" else "visible"}"/>'
        for i, name in enumerate(sheets)
    ]
    parts = [("worksheet", f"sheets/{i}.xml") for i in range(len(sheets))]
    parts += [("sharedStrings", "/xl/strings.xml"), ("styles", "styles.xml")]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("_rels/.rels", links([("officeDocument", "xl/workbook.xml")]))
        file.writestr("xl/_rels/workbook.xml.rels", links(parts))
        file.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{RELATIONS}">{settings}'
            f"<sheets>{''.join(entries)}</sheets></workbook>",
        )
        file.writestr("xl/strings.xml", f"<sst>{strings}</sst>")
        file.writestr("xl/styles.xml", styles)
        for i, sheet in enumerate(sheets.values()):
            file.writestr(f"xl/sheets/{i}.xml", f"<worksheet>{sheet}</worksheet>")
    return packed.getvalue()


def sheet_of(rows, merges=()):
    """A plain number becomes a number, as when it is typed into a cell."""

    def cell(text):
        if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text, re.ASCII):
            return f"<c><v>{text}</v></c>"
        return f'<c t="inlineStr"><is><t>{escape(text)}</t></is></c>' if text else "<c/>"

    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    merged = "".join(f'<mergeCell ref="{area}"/>' for area in merges)
    return f"<sheetData>{data}</sheetData><mergeCells>{merged}</mergeCells>"


def csv_of(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@dataclass
class Loaded:
    error: str = ""  # With its hint.
    notes: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    types: list = field(default_factory=list)
    rows: list = field(default_factory=list)  # The names, and then each row as text.


def load_all(project, loads):
    """Each load is the extension, the content and the parameters of one file."""
    nodes = []
    for i, (extension, content, params) in enumerate(loads):
        project.write(f"t{i}.{extension}", content)
        params = {"path": f"t{i}.{extension}"} | params
        nodes.append({"id": f"t{i}", "template": TEMPLATES[extension], "params": params})
    project.write_flow(nodes)
    report = json.loads(project.attempt("run", "--json").stdout)
    assert len(report["nodes"]) == len(loads), report["problems"]
    results = {}
    for node in report["nodes"]:
        error = node.get("error")
        results[node["id"]] = Loaded(
            f"{error['message']} {error.get('hint', '')}" if error else "",
            [message["message"] for message in node["messages"]],
            [message["message"] for message in node["messages"] if message["level"] == "warning"],
        )
    queries = [
        f"SELECT '{name}' AS id, (SELECT list([column_name, column_type]) FROM (DESCRIBE {name}))"
        f" AS columns, (SELECT list([*COLUMNS(*)]) FROM (SELECT COLUMNS(*)::VARCHAR FROM {name}))"
        " AS rows"
        for name, result in results.items()
        if not result.error
    ]
    for start in range(0, len(queries), 50):
        sql = " UNION ALL ".join(queries[start : start + 50])
        for table in json.loads(project.weir("query", sql, "--format", "json")):
            result = results[table["id"]]
            names, result.types = map(list, zip(*table["columns"], strict=True))
            result.rows = [names, *([cell or "" for cell in row] for row in table["rows"] or [])]
    return [results[node["id"]] for node in nodes]
