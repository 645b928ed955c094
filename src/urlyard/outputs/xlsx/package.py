"""The parts of an xlsx file (ECMA-376) that stand around its cells."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-"
_FIRST_OWN_FORMAT = 164
_NOT_XML = r"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
# Excel spells those as `_x0001_`, so text that would look like that is escaped too.
_SPELLED = re.compile(rf"[{_NOT_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_XML}])")


class Style(NamedTuple):
    number_format: str = ""
    is_bold: bool = False
    is_quoted: bool = False
    """Whether it stays text when someone edits the cell."""


class Sheet(NamedTuple):
    name: str
    width: int
    height: int


def xml_text(text: str) -> str:
    return _SPELLED.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text))


def letters(column: int) -> str:
    """Of a column, counted from 1."""
    before, last = divmod(column - 1, 26)
    return (letters(before) if before else "") + chr(ord("A") + last)


def sheet_path(number: int) -> str:
    return f"xl/worksheets/sheet{number}.xml"


def sheet_start(widths: Sequence[int]) -> str:
    """The first row is frozen."""
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width + 1}" customWidth="1"/>'
        for n, width in enumerate(widths, 1)
    )
    return (
        f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{columns}</cols><sheetData>"
    )


def sheet_end(sheet: Sheet) -> str:
    return f'</sheetData><autoFilter ref="A1:{letters(sheet.width)}{sheet.height}"/></worksheet>'


def other_parts(sheets: Sequence[Sheet], styles: Sequence[Style]) -> Iterator[tuple[str, str]]:
    """The path and text of each part that is not a sheet."""
    linked = {sheet_path(n): "worksheet" for n in range(1, len(sheets) + 1)}
    linked["xl/styles.xml"] = "styles"
    yield "[Content_Types].xml", _content_types({"xl/workbook.xml": "sheet.main", **linked})
    yield "_rels/.rels", _relations({"xl/workbook.xml": "officeDocument"})
    from_the_book = {path.removeprefix("xl/"): kind for path, kind in linked.items()}
    yield "xl/_rels/workbook.xml.rels", _relations(from_the_book)
    yield "xl/workbook.xml", _workbook(sheets)
    yield "xl/styles.xml", _styles(styles)


def _content_types(kinds: dict[str, str]) -> str:
    parts = "".join(
        f'<Override PartName="/{path}" '
        f'ContentType="{_TYPES}officedocument.spreadsheetml.{kind}+xml"/>'
        for path, kind in kinds.items()
    )
    return (
        f'{_XML}<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPES}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{parts}</Types>'
    )


def _relations(kinds: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
        for n, (path, kind) in enumerate(kinds.items(), 1)
    )
    return (
        f'{_XML}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f"{links}</Relationships>"
    )


def _workbook(sheets: Sequence[Sheet]) -> str:
    listed = filters = ""
    for n, (name, width, height) in enumerate(sheets, 1):
        listed += f'<sheet name="{xml_text(name)}" sheetId="{n}" r:id="rId{n}"/>'
        quoted = xml_text(name.replace("'", "''"))
        filters += (
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{n - 1}" hidden="1">'
            f"'{quoted}'!$A$1:${letters(width)}${height}</definedName>"
        )
    return (
        f'{_XML}<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{listed}</sheets><definedNames>{filters}</definedNames></workbook>"
    )


def _styles(styles: Sequence[Style]) -> str:
    """A cell names its style by its place here."""
    codes = dict.fromkeys(style.number_format for style in styles if style.number_format)
    ids = {code: n for n, code in enumerate(codes, _FIRST_OWN_FORMAT)}
    formats = "".join(f'<numFmt numFmtId="{ids[c]}" formatCode="{escape(c)}"/>' for c in ids)
    font = '<sz val="11"/><name val="Calibri"/><family val="2"/>'
    fills = (f'<fill><patternFill patternType="{each}"/></fill>' for each in ("none", "gray125"))
    looks = "".join(
        f'<xf numFmtId="{ids.get(style.number_format, 0)}" fontId="{style.is_bold:d}" fillId="0" '
        f'borderId="0" xfId="0" quotePrefix="{style.is_quoted:d}" '
        'applyNumberFormat="1" applyFont="1"/>'
        for style in styles
    )
    return (
        f'{_XML}<styleSheet {_MAIN}><numFmts count="{len(ids)}">{formats}</numFmts>'
        f'<fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts>'
        f'<fills count="2">{"".join(fills)}</fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'
        f'</cellStyleXfs><cellXfs count="{len(styles)}">{looks}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
        "</styleSheet>"
    )
