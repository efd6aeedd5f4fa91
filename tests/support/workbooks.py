"""Write a minimal .xlsx workbook, with shared strings and date styles as Excel stores them."""

import zipfile
from datetime import date
from string import ascii_uppercase
from xml.sax.saxutils import escape

_SPREADSHEET_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONSHIP_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_EXCEL_EPOCH = date(1899, 12, 30)


def write_workbook(path, rows_by_sheet, merged_ranges=(), hidden_sheets=()):
    """Write the sheets to `path`, a Path or a binary stream, and return it.

    Args:
        path: The destination.
        rows_by_sheet: Each sheet's rows. A row is a list of cells, or a dict of cells by reference, such as "XFD9".
        merged_ranges: Ranges such as "A2:A3", which are merged in every sheet.
        hidden_sheets: The names of the sheets to hide.
    """
    string_indices = {}
    merges = "".join(f'<mergeCell ref="{cell_range}"/>' for cell_range in merged_ranges)
    parts = {"[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'}
    sheets = ""
    relationships = []
    for number, (name, rows) in enumerate(rows_by_sheet.items(), start=1):
        data = "".join(_format_row(row, line, string_indices) for line, row in enumerate(rows, start=1))
        content = f"<sheetData>{data}</sheetData><mergeCells>{merges}</mergeCells>"
        parts[f"xl/worksheets/sheet{number}.xml"] = _format_part("worksheet", content)
        state = "hidden" if name in hidden_sheets else "visible"
        sheets += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="rId{number}"/>'
        relationships.append(("worksheet", f"worksheets/sheet{number}.xml"))
    strings = "".join(f"<si><t>{escape(text)}</t></si>" for text in string_indices)
    parts["xl/sharedStrings.xml"] = _format_part("sst", strings)
    parts["xl/styles.xml"] = _format_part("styleSheet", '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>')
    parts["xl/workbook.xml"] = _format_part("workbook", f"<sheets>{sheets}</sheets>")
    parts["xl/_rels/workbook.xml.rels"] = _format_relationships(relationships)
    parts["_rels/.rels"] = _format_relationships([("officeDocument", "xl/workbook.xml")])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def _format_part(tag, content):
    return f'<{tag} xmlns="{_SPREADSHEET_NAMESPACE}" xmlns:r="{_RELATIONSHIP_NAMESPACE}">{content}</{tag}>'


def _format_relationships(relationships):
    elements = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONSHIP_NAMESPACE}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(relationships, start=1)
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{elements}</Relationships>'


def _format_row(row, line, string_indices):
    if isinstance(row, list):
        row = {f"{ascii_uppercase[index]}{line}": value for index, value in enumerate(row) if value is not None}
    cells = "".join(
        f'<c r="{reference}" {_format_value(value, string_indices)}</c>' for reference, value in row.items()
    )
    return f'<row r="{line}">{cells}</row>'


def _format_value(value, string_indices):
    match value:
        case bool():
            return f't="b"><v>{value:d}</v>'
        case date():
            return f's="1"><v>{(value - _EXCEL_EPOCH).days}</v>'
        case "#N/A" | "#NAME?":
            return f't="e"><v>{value}</v>'
        case str():
            return f't="s"><v>{string_indices.setdefault(value, len(string_indices))}</v>'
        case _:
            return f't="n"><v>{value}</v>'
