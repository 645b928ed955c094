"""On the driver: what the tasks read, put together as if one machine had read it all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from urlyard.errors import UrlyardError
from urlyard.load.files.history import History
from urlyard.load.files.input import Input
from urlyard.load.files.log_lines import Hashes, LogLines
from urlyard.load.files.new_lines import NewLines
from urlyard.load.files.notes import FileNotes
from urlyard.load.gather import Gathered
from urlyard.load.records.column_names import column_keys
from urlyard.load.request import LoadRequest
from urlyard.load.segments import Segments
from urlyard.spark.batches import Batch, Shift
from urlyard.spark.drafts import load_frames
from urlyard.spark.staging import Read, Staged
from urlyard.store.extents import Ending

_STRAYS = " with invalid bytes"


def fit_together(pieces: Sequence[Staged | UrlyardError]) -> bool:
    """Whether a file's pieces were all read in one way, and none depends on those before it."""
    if any(isinstance(piece, UrlyardError) for piece in pieces):
        return False
    reads = [read for piece in pieces if isinstance(piece, Staged) for read in piece.documents]
    ways = {
        (read.file.read_as.replace(_STRAYS, ""), read.is_log, frozenset(read.guesses))
        for read in reads
    }
    return len(ways) == 1 and all(read.can_be_cut for read in reads)


class GatheredOnSpark(Gathered):
    """The accepted entries and their cells stay in `batches`."""

    def __init__(self, segment_bytes: int, request: LoadRequest, history: History) -> None:
        self._told = _Told(
            request.options, history, adds=request.add, joins_sources=request.joins_sources
        )
        super().__init__(segment_bytes, request, self._told)
        self.batches: list[Batch] = []
        self.accepted = _Places(self.batches)

    def absorb(self, pieces: Sequence[Staged]) -> None:
        """The pieces of one document in order, or one piece of whole documents."""
        first, lines, shifts = len(self.inputs), 0, []
        for piece in pieces:
            shifts.append(Shift(first, lines - piece.head_lines))
            lines += piece.lines
        for reads in zip(*(piece.documents for piece in pieces), strict=True):
            self._told.take_notes(len(self.inputs), _joined_notes(reads, shifts), reads[0].is_log)
            self.inputs.append(_joined_input([read.file for read in reads]))
        for piece, shift in zip(pieces, shifts, strict=True):
            self._schemeless += piece.schemeless
            for (index, key), evidence in piece.evidence.items():
                self.cells.evidence[first + index, key].update(evidence)
            for frame in map(shift, load_frames(piece.rejected)):
                self._keep_rejects(frame)
            for frame in map(shift, load_frames(piece.blank)):
                self._blank.add(frame)
            for frame in map(shift, load_frames(piece.hashed_lines)):
                self._told.take_lines(frame)
            for batch in piece.batches:
                start = self.batches[-1].start + self.batches[-1].rows if self.batches else 0
                self.batches.append(replace(batch, shift=shift, start=start))


class _Told(NewLines):
    """Is told what it would have seen by watching the files."""

    def take_notes(self, index: int, notes: FileNotes, is_log: bool) -> None:
        self._notes[index] = notes
        if is_log:
            self._hashes = Hashes() if self._hashes is None else self._hashes
            notes.log = LogLines(self._hashes)
            if notes.extent and notes.extent.ending is Ending.OPEN:
                notes.log.end_in_mid_line()

    def take_lines(self, hashed: pl.DataFrame) -> None:
        log = self._notes[hashed["input"][0]].log
        assert log is not None
        assert self._hashes is not None
        self._hashes.add_hashed(log, hashed)


class _Places(Segments):
    """The `input` and `line` of each entry, by which the new ones are counted."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        super().__init__(0)
        self._batches = batches

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (batch.places() for batch in self._batches)


def _joined_input(pieces: Sequence[Input]) -> Input:
    """The last piece has the file's digest. Rejects are counted as they are taken in."""
    # A warning may quote a line, after a colon, and one example will do.
    warnings = {text.partition(": ")[0]: text for each in pieces[::-1] for text in each.warnings}
    headers = dict.fromkeys(key for each in pieces for key in column_keys(each.headers))
    return replace(
        pieces[-1],
        read_as=max((each.read_as for each in pieces), key=len),
        accepted=sum(each.accepted for each in pieces),
        skipped=sum(each.skipped for each in pieces),
        rejected=0,
        first_reject=None,
        last_reject=None,
        warnings=tuple(warnings.values()) if len(pieces) > 1 else pieces[0].warnings,
        headers=tuple(header for header, _ in headers),
    )


def _joined_notes(reads: Sequence[Read], shifts: Sequence[Shift]) -> FileNotes:
    pieces = [(read.notes, shift.line) for read, shift in zip(reads, shifts, strict=True)]
    last_line = max((each.last_line + by for each, by in pieces if each.last_line), default=0)
    last_entry = max((each.last_entry + by for each, by in pieces if each.last_entry), default=0)
    skipped = sum(each.skipped for each, _ in pieces)
    notes = reads[-1].notes
    notes.last_line = last_line
    notes.extent = notes.extent and replace(notes.extent, last_line=last_entry, skipped=skipped)
    return notes
