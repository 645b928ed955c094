"""What is noted about a file while it is read, by which its lines are later known."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

import polars as pl

from urlyard.load.files.growth import is_line_end
from urlyard.readers.base import Document, Entries
from urlyard.readers.digest import Beginning
from urlyard.store.extents import Ending, Extent

if TYPE_CHECKING:
    from urlyard.load.files.log_lines import LogLines

# The last stored lines are read all the same, as the neighbours of the first new ones.
_LINES_READ_AGAIN = 64
# With fewer to pass over, a wrong guess costs more than right ones save.
_LINES_WORTH_A_GUESS = 2000


class FileNotes:
    def __init__(self) -> None:
        self.beginnings: Sequence[Beginning] = ()
        self.anchors: Sequence[str] = ()
        self.extent: Extent | None = None
        """As if it continued no other file."""
        self.log: LogLines | None = None
        self.last_line = self.last_entry = self.skipped = 0
        self.passed_over = 0
        """The last line of a log's start, which went unread on the guess that it is stored."""

    def watch(self, document: Document) -> Iterator[Entries]:
        for entries in document.batches:
            self.skipped += entries.skipped
            last = cast(int, entries.frame["line"].max() or 0)
            self.last_entry = max(self.last_entry, last, *(bad.line for bad in entries.malformed))
            yield entries
        self.last_line = max(self.last_line, self.last_entry)
        if digested := document.digested:
            digested.hexdigest()  # Reads what the reader has left.
        if digested and digested.length:
            self.beginnings, self.anchors = digested.beginnings, digested.anchors
            ending = Ending.WHOLE
            if document.left_last_line():
                ending = Ending.LEFT
            elif self.last_entry and not is_line_end(digested.last_bytes, at=-1):
                ending = Ending.OPEN
            self.extent = Extent(
                digested.length, self.anchors[-1], self.last_entry, self.skipped, None, ending
            )
            if self.log is not None and ending is Ending.OPEN:
                self.log.end_in_mid_line()

    def start_log(self, log: "LogLines", likely_stored: int) -> None:
        self.log = log
        if likely_stored >= _LINES_WORTH_A_GUESS:
            self.passed_over = likely_stored - _LINES_READ_AGAIN
            log.start_in_mid_file()

    def log_lines_to_read(self, lines: pl.DataFrame) -> pl.DataFrame:
        assert self.log is not None
        if lines.height:
            self.last_line = lines["line"][-1]
            lines = lines.slice(max(0, self.passed_over + 1 - lines["line"][0]))
            self.log.add(lines)
        return lines
