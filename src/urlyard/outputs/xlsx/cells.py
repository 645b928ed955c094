"""Values as a sheet's cells. Each is the XML that follows the cell's address."""

import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from urlyard.errors import UrlyardError
from urlyard.outputs.cells import cell_text, is_formula
from urlyard.outputs.table import is_label
from urlyard.outputs.xlsx.package import Style, xml_text
from urlyard.parse.secrets import excerpt
from urlyard.support.stream import ValueType, ZonedTime

_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 15
_EXACT_BELOW = 10**_EXACT_DIGITS
# Before March 1900, spreadsheets disagree by a day.
_FIRST_DAY = date(1900, 3, 1).toordinal()
_DAY_ZERO, _DAY = datetime(1899, 12, 30), timedelta(days=1)
_EMPTY = "/>"
# Most text: short, no formula, and with nothing to escape.
_is_plain = re.compile(r"[/-9A-Za-z][ -%'-;=?-~]{0,9999}").fullmatch


class Styles(dict[Style, int]):
    """Numbers each style as it is first used."""

    def __init__(self) -> None:
        super().__init__({Style(): 0})

    def __missing__(self, style: Style) -> int:
        return self.setdefault(style, len(self))


def heading_cell(text: str, styles: Styles) -> str:
    return _text_cell(text, "the heading", styles[Style(is_bold=True)])


def cell_writer(name: str, declared: ValueType, styles: Styles) -> Callable[[Any], str]:
    share = styles[Style("0.0%")] if name == "share" else 0
    whole = share or styles[Style("0" if is_label(name) else "#,##0")]
    quoted = styles[Style(is_quoted=True)]

    def cell(value: Any) -> str:
        if isinstance(value, str):
            if _is_plain(value) and "_x" not in value:
                return f' t="inlineStr"><is><t xml:space="preserve">{value}</t></is></c>'
            return _text_cell(value, name, quoted if is_formula(value) else 0)
        if value is None:
            return _EMPTY
        if type(value) is int and abs(value) < _EXACT_BELOW:
            return f' s="{whole}"><v>{value}</v></c>'
        if isinstance(value, bool):
            return f' t="b"><v>{value:d}</v></c>'
        if isinstance(value, float | Decimal) and _is_exact(value):
            if abs(value) < _EXACT_BELOW and value % 1 == 0:
                return cell(int(value))
            return f' s="{share}"><v>{float(value)!r}</v></c>'
        if isinstance(value, date) and value.toordinal() >= _FIRST_DAY:
            return f' s="{styles[Style(date_format(value))]}"><v>{_days(value)!r}</v></c>'
        if isinstance(value, datetime) and isinstance(declared, ZonedTime):
            return cell(declared.text(value))
        return cell(cell_text(value))

    return cell


def date_format(value: date) -> str:
    """A cell has no zone, so the offset is shown as part of its format."""
    if not isinstance(value, datetime):
        return "yyyy-mm-dd"
    if not value.tzinfo:
        return "yyyy-mm-dd hh:mm:ss"
    offset = f"{value:%z}" if value.utcoffset() else "UTC"
    return f'yyyy-mm-dd hh:mm:ss" {offset}"'


def _days(value: date) -> float:
    clock = value.time() if isinstance(value, datetime) else time()
    return (datetime.combine(value, clock) - _DAY_ZERO) / _DAY


def _is_exact(number: float | Decimal) -> bool:
    """Whether a spreadsheet would keep every digit. A float never had more."""
    if isinstance(number, float):
        return math.isfinite(number)
    kept = Decimal(f"{float(number):.{_EXACT_DIGITS}g}")
    return bool(kept.is_finite() and kept == number)


def _text_cell(text: str, column: str, style: int) -> str:
    is_long = len(text) > _CELL_CHARACTERS // 2
    if is_long and (length := len(text.encode("utf-16-le")) // 2) > _CELL_CHARACTERS:
        raise UrlyardError(
            f"A value in {column} has {length:,} characters, and a cell holds "
            f"{_CELL_CHARACTERS:,}: {excerpt(text, 60)}… "
            "Leave it out (for a URL, with --max-length "
            f"{_CELL_CHARACTERS}), or write a .csv file."
        )
    if not text:
        return _EMPTY
    return f' s="{style}" t="inlineStr"><is><t xml:space="preserve">{xml_text(text)}</t></is></c>'
