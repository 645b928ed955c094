"""Noticing another header further down a table, as where exports were joined with `cat`."""

from collections.abc import Sequence

import polars as pl

from urlyard.parse.secrets import excerpt
from urlyard.parse.typed import trim
from urlyard.readers.guess.columns import ColumnSample
from urlyard.readers.guess.doubt import DoubtError

_MOST_PADDING = 8


class LaterHeaders:
    def __init__(
        self, columns: Sequence[ColumnSample], url: ColumnSample, used: Sequence[ColumnSample]
    ) -> None:
        self._names = {_plain(each.name) for each in columns} - {""}
        self._longest = max((len(name.encode()) for name in self._names), default=0)
        self._url, self._used = url, used

    def check(self, table: pl.DataFrame, file_name: str) -> None:
        """A row with a column's name for its URL is a header. One like the first does no harm."""
        if not self._names:
            return
        url = pl.col(str(self._url.number))
        short = table.filter(url.str.len_bytes() <= self._longest + _MOST_PADDING)
        headers = short.filter(url.str.strip_chars(" \ufeff").str.to_lowercase().is_in(self._names))
        for row in headers.iter_rows(named=True):
            for column in self._used:
                found = trim(row[str(column.number)] or "")
                if found and _plain(found) != _plain(column.name):
                    raise DoubtError(
                        f"{file_name} has another header at line {row['line']}, with "
                        f"{excerpt(found, 60)!r} where the first has {trim(column.name)!r}",
                        "Split the file there, and load the pieces.",
                    )


def _plain(name: str) -> str:
    return trim(name).lower()
