"""The lines of several files as one batch, and its entries cut apart again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import polars as pl

from urlyard.readers.base import Cells, Entries, Malformed

_NUMBERS_A_PART = 2**40


class JoinedLines:
    """Each part's lines are numbered from far above those of the last."""

    def __init__(self, parts: Sequence[pl.DataFrame]) -> None:
        self._lines_of_each = _ranges([0, *accumulate(map(len, parts))])
        renumbered = (
            pl.DataFrame([part["line"] + at * _NUMBERS_A_PART, part["text"]])
            for at, part in enumerate(parts)
        )
        self.lines = pl.concat(renumbered, rechunk=True)

    def rows_of_each(self, entries: pl.DataFrame) -> list[range]:
        firsts = pl.int_range(len(self._lines_of_each) + 1, eager=True) * _NUMBERS_A_PART
        return _ranges(entries["line"].search_sorted(firsts).to_list())

    def cut_apart(
        self, entries: Entries, urls: Sequence[pl.DataFrame], cells: Sequence[Sequence[Cells]]
    ) -> list[Entries]:
        """`entries` were built from these `urls`, and `cells` are already each part's own."""
        if len(cells) == 1:
            return [replace(entries, cells=cells[0])]
        frame = entries.frame.with_columns(pl.col("line") % _NUMBERS_A_PART)
        rejects: list[list[Malformed]] = [[] for _ in cells]
        for bad in entries.malformed:
            at, line = divmod(bad.line, _NUMBERS_A_PART)
            rejects[at].append(replace(bad, line=line))
        got_scheme = [
            each["schemeless"] & each["text"].is_not_null() & each["fault"].is_null()
            for each in urls
        ]
        return [
            Entries(
                frame.slice(rows.start, len(rows)),
                entries.style,
                skipped=len(lines) * len(urls) - len(rows) - len(malformed),
                malformed=malformed,
                cells=own_cells,
                schemeless=sum(
                    int(each.slice(lines.start, len(lines)).sum()) for each in got_scheme
                ),
            )
            for lines, rows, malformed, own_cells in zip(
                self._lines_of_each, self.rows_of_each(entries.frame), rejects, cells, strict=True
            )
        ]


def _ranges(bounds: Sequence[int]) -> list[range]:
    return [range(start, stop) for start, stop in pairwise(bounds)]
