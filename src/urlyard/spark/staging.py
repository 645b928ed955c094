"""On the executors: the first half of a load, for one piece, with its rows set aside in files."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow as pa

from urlyard.errors import InputError, UrlyardError, UsageError
from urlyard.load.files.history import History
from urlyard.load.files.input import Input
from urlyard.load.files.log_lines import hashed_lines
from urlyard.load.files.new_lines import NewLines
from urlyard.load.files.notes import FileNotes
from urlyard.load.gather import Gathered
from urlyard.load.records.column_names import ColumnKey, column_keys
from urlyard.load.request import LoadRequest
from urlyard.load.segments import Segments
from urlyard.parse.suffixes import SuffixRules
from urlyard.readers.base import Document, Entries, ReadOptions
from urlyard.readers.strings import read_values
from urlyard.readers.values.cell_types import Evidence
from urlyard.spark.batches import Batch
from urlyard.spark.drafts import save_frames
from urlyard.spark.pieces import Documents, Piece

_SEGMENT_BYTES = 160_000_000


@dataclass
class Read:
    """One document, or as much of it as was in the piece."""

    file: Input
    notes: FileNotes
    is_log: bool = False
    can_be_cut: bool = False
    guesses: set[object] = field(default_factory=set)
    """Those that `read_as` does not show, and that may rest on more than the file's head."""


@dataclass
class Staged:
    """Its rows have their `input` and `line` as they were numbered in the piece."""

    documents: list[Read]
    batches: list[Batch]
    rejected: Path
    blank: Path
    hashed_lines: Path
    evidence: dict[tuple[int, ColumnKey], Evidence]
    schemeless: int
    head_lines: int
    lines: int


@dataclass(frozen=True)
class Stager:
    folder: Path
    request: LoadRequest
    reading: ReadOptions
    history: History
    suffixes: SuffixRules

    def stage_files(self, piece: Piece) -> Staged | UrlyardError:
        """Spark would try a task again if it raised, and a bad file stays bad."""
        try:
            for file in (each for each in piece.files if each.path and not each.path.exists()):
                raise InputError(
                    f"An executor cannot find {file.name}. "
                    "Put it where every worker can read it, at the same path."
                )
            return self._stage(piece)
        except (InputError, UsageError) as error:
            return (UsageError if isinstance(error, UsageError) else InputError)(str(error))

    def stage_values(self, source: str, batches: Iterable[pa.RecordBatch]) -> Staged:
        return self._stage(_Values((), source, batches))

    def _stage(self, piece: Piece) -> Staged:
        notes = _Noting(self.request.options, self.history, piece)
        with closing(_Gathering(_SEGMENT_BYTES, self.request, notes)) as gathered:
            rules = self.reading.rules(lambda: self.suffixes.top_level_domains)
            gathered.read(piece.documents(notes, self.reading), rules)
            return gathered.set_aside(self.folder, notes, self.suffixes)


class _Gathering(Gathered):
    def set_aside(self, folder: Path, notes: "_Noting", suffixes: SuffixRules) -> Staged:
        keys = {key for each in self.inputs for key in column_keys(each.headers)}
        labels, cells = {key: self.cells.labels(key) for key in keys}, self.cells.drain()
        return Staged(
            notes.documents_read,
            [Batch.save(folder, each, cells, labels, suffixes) for each in self.accepted.drain()],
            save_frames(folder, "rejected", self.rejected),
            save_frames(folder, "blank", self._blank),
            save_frames(folder, "hashes", notes.hashed),
            self.cells.evidence,
            self._schemeless,
            notes.piece.head_lines,
            notes.piece.lines,
        )


class _Noting(NewLines):
    """Only notes what the driver needs to find the new lines."""

    def __init__(self, options: str, history: History, piece: Piece) -> None:
        super().__init__(options, history)
        self.piece = piece
        self.documents_read: list[Read] = []
        self.hashed = Segments(_SEGMENT_BYTES)

    def watch(self, index: int, file: Input, document: Document) -> Iterator[Entries]:
        self.documents_read.append(read := Read(file, self._notes[index]))
        for entries in super().watch(index, file, document):
            if entries.frame.height:
                read.guesses.add(entries.style)
            yield entries
        read.can_be_cut = document.can_be_cut()
        read.guesses.update(document.renamed_fields())

    def lines_to_read(self, lines: pl.DataFrame) -> pl.DataFrame:
        if self._being_read is None:  # Another file has failed, and this one is only tried.
            return lines
        read, index = self.documents_read[-1], len(self.documents_read) - 1
        read.is_log = True
        if (own := lines.filter(lines["line"] > self.piece.head_lines)).height:
            read.notes.last_line = own["line"][-1]
            self.hashed.add(hashed_lines(own).with_columns(input=pl.lit(index, pl.UInt32)))
        return lines

    def close(self) -> None:
        self.hashed.close()


@dataclass
class _Values(Piece):
    """One partition of a DataFrame's column, as bytes."""

    source: str
    batches: Iterable[pa.RecordBatch]

    def documents(self, new_lines: NewLines, reading: ReadOptions) -> Documents:
        yield self.source, read_values(self._texts(), self.source)

    def _texts(self) -> Iterator[str]:
        for batch in self.batches:
            self.lines += len(batch)
            for value in batch[0].to_pylist():
                yield (value or b"").decode("utf-8", "surrogateescape")
