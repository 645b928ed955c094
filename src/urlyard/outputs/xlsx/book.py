"""A workbook's sheets, written a batch of rows at a time."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO
from zipfile import ZIP_DEFLATED, ZipFile

from rich.cells import cell_len

from urlyard.errors import UrlyardError
from urlyard.outputs.cells import cell_text
from urlyard.outputs.xlsx import package
from urlyard.outputs.xlsx.cells import Styles, cell_writer, date_format, heading_cell
from urlyard.support.stream import Columns, Row, Stream, row_batches
from urlyard.support.temporary_paths import temporary_folder

SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_WIDEST = 80
_NAME_LENGTH = 31
# Past U+FFFF a character counts twice towards that length.
_NOT_IN_A_NAME = re.compile(r"[][:*?/\\\x00-\x1f\U00010000-\U0010ffff]")
_FILTER_BUTTON_WIDTH = 3


class Book:
    def __init__(self, archive: ZipFile, draft: Path) -> None:
        """Each sheet is first written to `draft`, since its size decides how it is packed."""
        self._archive, self._draft = archive, draft
        self._sheets: list[package.Sheet] = []
        self._styles = Styles()
        # Excel keeps this name for itself.
        self._taken = {"history"}

    def add(self, stream: Stream, title: str = "", headings: Sequence[str] = ()) -> str:
        """Adds a sheet, and more if the rows need them. Returns the name of the first."""
        if len(stream.columns) > _SHEET_COLUMNS:
            raise UrlyardError(
                f"The result has {len(stream.columns):,} columns, and a sheet holds "
                f"{_SHEET_COLUMNS:,}. Write a .csv or .parquet file."
            )
        headings = headings or [*stream.columns]
        batches = row_batches(stream.rows())
        first = next(batches, [])
        rows = chain(first, chain.from_iterable(batches))
        widths = _widths(headings, first)
        following: list[Row] = []
        names: list[str] = []
        while following or not names:
            names.append(self._free_name(title))
            with self._draft.open("w", encoding="utf-8", newline="") as out:
                out.write(package.sheet_start(widths))
                height = self._fill(out, headings, stream.columns, chain(following, rows))
                sheet = package.Sheet(names[-1], len(widths), height)
                out.write(package.sheet_end(sheet))
            self._sheets.append(sheet)
            self._archive.write(self._draft, package.sheet_path(len(self._sheets)))
            following = list(islice(rows, 1))
        return names[0]

    def finish(self) -> None:
        for path, text in package.other_parts(self._sheets, [*self._styles]):
            self._archive.writestr(path, text)

    def _fill(
        self, out: TextIO, headings: Sequence[str], columns: Columns, rows: Iterable[Row]
    ) -> int:
        """Takes as many rows as fit, and returns the number of the last."""
        cells = (f'<c r="{package.letters(n)}{{0}}"{{{n}}}' for n in range(1, len(columns) + 1))
        row_xml = f'<row r="{{0}}">{"".join(cells)}</row>'.format
        out.write(row_xml(1, *(heading_cell(each, self._styles) for each in headings)))
        writers = [cell_writer(*column, self._styles) for column in columns.items()]
        last = 1
        for batch in row_batches(islice(rows, SHEET_ROWS - 1)):
            numbers = map(str, count(last + 1))
            written = map(map, writers, zip(*batch, strict=True))
            out.write("".join(map(row_xml, numbers, *written)))
            last += len(batch)
        return last

    def _free_name(self, title: str) -> str:
        stem = " ".join(_NOT_IN_A_NAME.sub(" ", title).split())
        endings = (f" ({n})" * (n > 1) if stem else f"Sheet{n}" for n in count(1))
        names = ((stem[: _NAME_LENGTH - len(end)] + end).strip("' ") for end in endings)
        name = next(name for name in names if name and name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name


@contextmanager
def workbook(out: BinaryIO) -> Iterator[Book]:
    """Nothing reaches `out` until every sheet is whole."""
    with temporary_folder(Path(tempfile.gettempdir())) as folder:
        with ZipFile(folder / "book.xlsx", "w", ZIP_DEFLATED, compresslevel=3) as archive:
            book = Book(archive, folder / "sheet.xml")
            yield book
            book.finish()
        with (folder / "book.xlsx").open("rb") as written:
            shutil.copyfileobj(written, out)


def write_workbook(stream: Stream, out: BinaryIO) -> None:
    with workbook(out) as book:
        book.add(stream)


def _widths(headings: Sequence[str], rows: list[Row]) -> list[int]:
    def width(value: Any) -> int:
        if isinstance(value, date):
            return len(date_format(value))
        return cell_len(f"{value:,}" if type(value) is int else cell_text(value)[:_WIDEST])

    return [
        min(_WIDEST, 2 + max([cell_len(name) + _FILTER_BUTTON_WIDTH, *map(width, values)]))
        for name, *values in zip(headings, *rows, strict=True)
    ]
