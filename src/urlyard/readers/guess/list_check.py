"""A file is taken for a list on its first lines. This holds the other lines to that guess."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import polars as pl

from urlyard.parse.batch import MAX_LINE_BYTES
from urlyard.parse.secrets import excerpt
from urlyard.readers.base import Entries, Malformed
from urlyard.readers.guess.cuts import (
    COMMON_STATUS,
    PAGE_ENDING,
    Cut,
    cut_at_mark,
    cut_at_space,
    url_before_note,
)
from urlyard.readers.guess.doubt import DoubtError
from urlyard.readers.guess.likeness import is_usual_name
from urlyard.readers.guess.separator import is_split_in_a_list
from urlyard.readers.streams.csv_records import record_at
from urlyard.support.escape import unescape

_ROWS_THAT_STOP = 3
_UNCLEAR_ROWS_THAT_STOP = 10
_SPACED_LINES_THAT_STOP = 100
"""In a sorted list, a folder whose name has a space makes a long run of unclear lines."""
_ROWS_WITH_A_NEW_MARK = 2
_UNCLEAR_ROWS_WITH_A_NEW_MARK = 3
"""Fewer will do where no line before the run had their mark."""
_MARKS = ",;|"
_MORE_THAN_A_URL = "line has more than a URL"
_MAY_HAVE_CELLS = (
    r"^[^/]*[,;|]|^[^?@]*[,;|][^/=&?#]+$|[,;|][A-Za-z.][A-Za-z.-]*/|[,;|][0-9.]+[,;|][0-9.]+$"
    rf"|[,;|](?:https?://|\d{{4}}-\d\d-|text/|{COMMON_STATUS}(?:[,;|]|$))"
)
_TEXT = pl.col("text").str
_IS_MARKED = _TEXT.contains("[ ;,|]")
_IS_SUSPECT = _TEXT.contains(r'\S +\S|"[,;|]') | (
    _TEXT.contains(_MAY_HAVE_CELLS) & ~_TEXT.contains(f"[,;|][^/]*{PAGE_ENDING}")
)
_SIGNS = [_IS_SUSPECT, *(_TEXT.contains(mark, literal=True).alias(mark) for mark in _MARKS)]


@dataclass
class _Run:
    """Neighbouring lines that may be rows."""

    lines: int = 0
    rows: int = 0
    unclear_rows: int = 0

    def makes_a_table(self, line: int, text: str, cut: Cut, first_marked: dict[str, int]) -> bool:
        """With one more line."""
        self.lines += 1
        self.rows += cut >= Cut.LIKELY
        # Parameters hold marks and spaces too often for an unclear one to count.
        self.unclear_rows += "?" not in text
        start = line - self.lines + 1
        if " " not in text and any(first_marked.get(m) == start for m in _MARKS if m in text):
            return self.rows >= _ROWS_WITH_A_NEW_MARK or self.lines >= _UNCLEAR_ROWS_WITH_A_NEW_MARK
        most_unclear = _SPACED_LINES_THAT_STOP if " " in text else _UNCLEAR_ROWS_THAT_STOP
        return self.rows >= _ROWS_THAT_STOP or self.unclear_rows >= most_unclear


def checked_list(batches: Iterable[Entries], name: str, *, has_base: bool) -> Iterator[Entries]:
    """Drops notes, stops at a run of rows, and rejects a stray line that is plainly one."""
    run, last_line = _Run(), 0
    first_marked: dict[str, int] = {}
    for entries in batches:
        rejects, without_notes = [], {}
        for line, text in _suspects(entries.frame, first_marked):
            if line != last_line + 1:
                run = _Run()
            last_line = line
            if _is_header(text):
                run.rows = _ROWS_THAT_STOP - 1
                continue
            cut = _cut(text[:2000], has_base)
            if cut is Cut.CERTAIN and (url := url_before_note(text[:4000])):
                without_notes[text] = url
                continue
            if not cut:
                run = _Run()
            elif run.makes_a_table(line, text, cut, first_marked):
                raise DoubtError(
                    f"{name} starts with one URL a line, but has columns by line "
                    f"{line:,}: {excerpt(unescape(text), 100)!r}",
                    "Split it in two, or give --format list to take each line whole.",
                )
            if cut is Cut.CERTAIN and len(text) <= MAX_LINE_BYTES:
                rejects.append(Malformed(line, _MORE_THAN_A_URL, unescape(text)))
        if without_notes:
            frame = entries.frame.with_columns(pl.col("text").replace(without_notes))
            entries = replace(entries, frame=frame)
        if rejects:
            is_kept = ~entries.frame["line"].is_in([each.line for each in rejects])
            cells = [each.gather(is_kept.arg_true()) for each in entries.cells]
            yield replace(entries, frame=entries.frame.filter(is_kept), cells=cells).also(
                0, rejects
            )
        else:
            yield entries


def _suspects(frame: pl.DataFrame, first_marked: dict[str, int]) -> Iterable[tuple[int, str]]:
    """The few lines that are worth a look in Python. Notes the first line that has each mark."""
    marked = frame.filter(_IS_MARKED)
    if marked.is_empty():
        return ()
    is_suspect, *has_marks = marked.select(_SIGNS).get_columns()
    for mark, has_mark in zip(_MARKS, has_marks, strict=True):
        if has_mark.any():
            first_marked.setdefault(mark, marked["line"][has_mark.arg_max() or 0])
    return marked.filter(is_suspect).iter_rows() if is_suspect.any() else ()


def _is_header(line: str) -> bool:
    names = re.split(r"[,;|](?=\S)", line[:2000])
    return len(names) > 1 and "." not in line and "/" not in line and any(map(is_usual_name, names))


def _cut(line: str, has_base: bool) -> Cut:
    cuts = [cut_at_space(line, has_base=has_base) if " " in line else None]
    for mark in _MARKS:
        row = record_at([line], 0, mark).cells if mark in line else None
        is_note = line.lstrip().startswith("#")
        if row and any(row[1:]) and not (is_note or is_split_in_a_list(row, mark)):
            cuts.append(cut_at_mark(line, row, mark, has_base=has_base))
    return max(filter(None, cuts), default=Cut.INSIDE_URL)
