"""Which lines of a file are new to its source. The rest of a load asks only `NewLines`.

A file that starts with all the bytes of a stored one has only the lines after them to add. Of a
log, the lines that it shares with another log are left out as well, wherever they are.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import polars as pl

from urlyard.load.files.finding import File, documents_in
from urlyard.load.files.growth import continuing
from urlyard.load.files.history import (
    History,
    Reading,
    StoredInput,
    WrongGuessError,
    changed_meanwhile,
)
from urlyard.load.files.input import Input
from urlyard.load.files.matching import Match, Matcher
from urlyard.load.files.notes import FileNotes
from urlyard.load.files.parts import ALL_LINES, Part, State
from urlyard.readers.base import Document, Entries, ReadOptions
from urlyard.store.backend import Session
from urlyard.store.extents import Ending, Extent, put_extents, replace_extent
from urlyard.support.escape import escape
from urlyard.support.progress import OnProgress

if TYPE_CHECKING:
    from urlyard.load.files.copies import Copies
    from urlyard.load.files.log_lines import Hashes
    from urlyard.load.files.overlaps import Overlap

# In bytes. Shorter inputs often start alike by chance.
_SURELY_ONE_FILE = 1024


class NewLines:
    """`watch` each of the `documents` with the store free. All the rest is under its lock.

    Files are known by their index among the load's inputs.
    """

    def __init__(
        self,
        options: str,
        history: History | None = None,
        *,
        adds: bool = False,
        joins_sources: bool = False,
        can_read_again: bool = False,
        may_guess: bool = False,
    ) -> None:
        """`adds` is --add. `may_guess` lets a log's start go unread if it seems to be stored."""
        self.options, self._history = options, history or History()
        self._adds, self._joins_sources = adds, joins_sources
        self._can_read_again, self._may_guess = can_read_again, may_guess
        self._notes: dict[int, FileNotes] = defaultdict(FileNotes)
        self._being_read: tuple[FileNotes, Input, Document] | None = None
        self._hashes: Hashes | None = None
        self._copies: Copies | None = None
        self._matches: dict[int, Match] = {}
        self.superseded: set[int] = set()
        """The stored inputs whose bytes this load reads in another way."""

    @property
    def has_guessed(self) -> bool:
        return any(each.passed_over for each in self._notes.values())

    @property
    def may_be_stored(self) -> bool:
        """Whether the store had anything that these files could repeat."""
        return bool(self._history.inputs)

    def is_log(self, index: int) -> bool:
        return self._notes[index].log is not None

    def may_supersede(self, files: Sequence[Input]) -> bool:
        """Ask before `match`, since a store must be opened in another way to erase from it."""
        return not self._adds and any(
            stored.reading(self.options, file.read_as) is Reading.OTHER_OPTIONS
            for index, file in enumerate(files)
            for digest in (file.digest, *(each.digest for each in self._notes[index].beginnings))
            for stored in self._history.with_digest(digest or "")
        )

    def documents(
        self, files: list[File], reading: ReadOptions, progress: OnProgress | None
    ) -> Iterator[tuple[str, Document]]:
        """Opened so that `watch` learns what it needs."""
        reading = replace(
            reading,
            lengths_by_anchor=self._history.lengths_by_anchor,
            stored_logs={
                (each.name, each.digest): each.read_as
                for each in self._history.inputs.values()
                if each.digest and each.traced and each.options == self.options
            },
            log_watcher=self,
        )
        # A last line that the store has already is never left, or the file would seem to differ.
        return documents_in(files, reading, progress, set(self._history.open_ended.values()))

    def watch(self, index: int, file: Input, document: Document) -> Iterator[Entries]:
        """The document's batches."""
        self._being_read = self._notes[index], file, document
        yield from self._notes[index].watch(document)
        self._being_read = None

    def match(self, session: Session, files: Mapping[int, Input]) -> dict[int, tuple[range, ...]]:
        """Settle each file's source. Returns the new lines of the files that have others too.

        Raises `ChangedMeanwhileError` if the files must be read again.
        """
        if self._hashes is not None:
            self._hashes.finish()
        has_logs = any(map(self.is_log, files))
        sources = {each.source for each in files.values()}
        now = History.of(session, sources, with_all_logs=self._joins_sources and has_logs)
        self._require_no_missed_start(files, now)
        for index, file in files.items():
            if log := self._notes[index].log:
                log.leave_out_halves(file.first_reject, file.last_reject)
        files = {index: files[index] for index in sorted(files, key=self._precedence)}
        overlaps = self._overlaps(session, files, now) if has_logs and not self._adds else {}
        matcher = Matcher(now, self.options, files, self._notes, overlaps, self._copies)
        for index in files:
            if self._joins_sources:
                matcher.join_source(index)
            if not self._adds:
                self.superseded |= matcher.read_otherwise(index)
        matcher.history = self._history = now.without(self.superseded)
        in_this_load = set()
        for index, file in files.items():
            is_repeated = file.digest and (file.source, file.digest) in in_this_load
            in_this_load.add((file.source, file.digest))
            self._matches[index] = Match(()) if is_repeated else matcher.match(index)
            self._describe(index, file)
            if not (self._adds or file.already_loaded):
                matcher.refuse_changed_table(index)
        return {
            index: match.new_lines
            for index, match in self._matches.items()
            # A list that is loaded again counts as duplicates.
            if match.new_lines != (ALL_LINES,) and (match.new_lines or self.is_log(index))
        }

    def skipped_by_reader(self, index: int, file: Input) -> int:
        """How many of a file's new lines gave no entry, once `file` counts those that gave one.

        Readers only count such lines, so their numbers are not known.
        """
        notes, growth = self._notes[index], self._matches[index].growth
        if notes.log is not None:
            entries = file.accepted + file.rejected + file.skipped
            return max(notes.last_line - file.already_there - entries, 0)
        return max(notes.extent.skipped - growth.skipped, 0) if notes.extent and growth else 0

    def record(
        self, session: Session, files: Sequence[Input], ids: Mapping[int, int]
    ) -> list[Part]:
        """Store how far each file was read. `ids` are of the new inputs."""
        extents = {
            number: continuing(extent, self._matches[index].growth)
            for index, number in ids.items()
            if (extent := self._notes[index].extent)
        }
        put_extents(session, extents)
        parts = {}
        for index, number in ids.items():
            lines = self._matches[index].new_lines
            parts[number] = Part(index, lines, number, State.NEW, files[index].accepted)
        # Several files may have one stored input's lines, and only the first may write them.
        for index in ids:
            growth = self._matches[index].growth
            if growth and growth.completes_a_line and growth.earlier.id not in parts:
                stored = growth.earlier
                assert stored.extent is not None
                shorter = replace(stored.extent, last_line=growth.last_line, ending=Ending.WHOLE)
                replace_extent(session, stored.id, shorter)
                lines = self._history.lines_of(replace(stored, extent=shorter))
                parts[stored.id] = Part(index, lines, stored.id, State.REWRITTEN, stored.accepted)
        for index, match in self._matches.items():
            for stored in self._history.chain(match.earlier):
                if stored.id not in parts and not self._notes[index].passed_over:
                    lines = self._history.lines_of(stored)
                    parts[stored.id] = Part(index, lines, stored.id, State.STORED, stored.accepted)
        return sorted(parts.values(), key=lambda each: (each.file, each.input_id))

    def keep_traces(self, session: Session, parts: Sequence[Part]) -> None:
        """Call it once rewritten inputs are emptied. Inputs of older releases get theirs too."""
        if not self._hashes:
            return
        from urlyard.load.files.traces import put_traces

        put_traces(
            session,
            (
                trace
                for part in parts
                if (log := self._notes[part.file].log)
                if part.state is not State.STORED or not self._history.inputs[part.input_id].traced
                for lines in part.lines
                for trace in log.traces_to_store(part.input_id, lines)
            ),
        )

    def passed_over(self) -> dict[int, list[int]]:
        """For each file whose start went unread, the inputs that hold its entries."""
        return {
            index: [each.id for each in self._history.chain(match.earlier) if each.accepted]
            for index, match in self._matches.items()
            if self._notes[index].passed_over
        }

    def overlapped(self, index: int) -> dict[int, str]:
        """The names of the inputs, other than its own start, that hold some of a file's entries."""
        ids = self._matches[index].overlapped if index in self._matches else ()
        holders = (self._history.inputs[number] for number in sorted(ids))
        return {each.id: each.name for each in holders if each.accepted}

    def close(self) -> None:
        if self._hashes is not None:
            self._hashes.close()

    def unwanted_lines(self) -> int:
        return self._being_read[0].passed_over if self._being_read else 0

    def lines_to_read(self, lines: pl.DataFrame) -> pl.DataFrame:
        if self._being_read is None:  # Another file has failed, and this one is only tried.
            return lines
        notes, file, document = self._being_read
        if notes.log is None:
            from urlyard.load.files.log_lines import Hashes, LogLines

            if self._hashes is None:
                self._hashes = Hashes()
            notes.start_log(LogLines(self._hashes), self._likely_stored(file, document))
        return notes.log_lines_to_read(lines)

    def _likely_stored(self, file: Input, document: Document) -> int:
        """The last line of the longest stored log whose first bytes are this file's."""
        if not (self._may_guess and document.digested):
            return 0
        read_as = escape(document.read_as())

        def extents(inputs: Sequence[StoredInput]) -> Iterator[Extent]:
            return (
                stored.extent
                for stored in inputs
                if stored.extent
                and stored.extent.ending is not Ending.OPEN
                and (self._joins_sources or stored.source == file.source)
                and stored.is_read_as(self.options, read_as)
                and stored.traced
            )

        # A file that is all in memory shows its digest at once.
        if document.held_bytes:
            same = extents(self._history.with_digest(document.digested.hexdigest()))
            if any(each.ending is Ending.WHOLE for each in same):
                return len(ALL_LINES)
        alike = extents(self._history.with_anchor(document.digested.anchors[-1]))
        return max((each.last_line for each in alike), default=0)

    def _precedence(self, index: int) -> tuple[int, int, int]:
        """A log that may end in half a line comes after those that may have all of it."""
        notes = self._notes[index]
        if notes.log and notes.extent and notes.extent.ending is Ending.OPEN:
            return 1, -notes.extent.length, index
        return 0, 0, index

    def _overlaps(
        self, session: Session, files: Mapping[int, Input], now: History
    ) -> dict[int, list["Overlap"]]:
        from urlyard.load.files.copies import Copies
        from urlyard.load.files.overlaps import overlaps_at
        from urlyard.load.files.search import Meeting, find_meetings
        from urlyard.load.files.traces import stored_traces

        logs = {index: log for index in files if (log := self._notes[index].log)}
        if not logs or self._hashes is None:
            return {}
        own = {index: log.trace(index) for index, log in logs.items()}
        ranks = {index: rank for rank, index in enumerate(logs)}
        sources = {each.source_id for each in now.inputs.values() if each.traced}
        stored = stored_traces(session, sources) if sources else ()
        self._copies = Copies(own)
        traces = chain(own.values(), self._copies.watch(stored))
        meetings = find_meetings(self._hashes, logs, traces, self._copies)
        with_earlier = defaultdict(list)
        for index, found in meetings.items():
            for trace, shift, place in found:
                if trace.is_stored or ranks[trace.holder] <= ranks[index]:
                    with_earlier[index].append(Meeting(trace, shift, place))
                else:
                    # A few lines from the middle of an earlier file are found only this way round.
                    with_earlier[trace.holder].append(Meeting(own[index], -shift, place + shift))
        return {
            index: overlaps_at(found, logs[index], own[index])
            for index, found in with_earlier.items()
        }

    def _describe(self, index: int, file: Input) -> None:
        match, notes = self._matches[index], self._notes[index]
        growth = match.growth
        is_rewriting = growth is not None and growth.completes_a_line
        known_start = growth.last_line if growth else len(ALL_LINES) * bool(match.same_bytes)
        if notes.passed_over and (is_rewriting or known_start < notes.passed_over):
            raise WrongGuessError
        file.already_loaded = not match.new_lines and not is_rewriting
        file.continues = growth.earlier.name if growth else None
        if notes.log is not None and match.new_lines != (ALL_LINES,):
            read = range(1, notes.last_line + 1)
            new = sum(len(read[max(each.start - 1, 0) : each.stop - 1]) for each in match.new_lines)
            file.already_there = len(read) - new
        elif growth:
            file.already_there = growth.last_line

    def _require_no_missed_start(self, files: Mapping[int, Input], now: History) -> None:
        """A list may start with one that another load stored while this one was reading."""
        least = 0 if self._can_read_again else _SURELY_ONE_FILE
        shortest: dict[tuple[str, str], int] = {}
        for stored in now.inputs.values():
            extent = stored.extent
            is_unseen = stored.id not in self._history.inputs
            if extent and extent.length >= least and is_unseen and not stored.traced:
                start = stored.source, extent.anchor
                shortest[start] = min(extent.length, shortest.get(start, extent.length))
        for index, file in files.items() if shortest else ():
            notes = self._notes[index]
            own = notes.extent.length if notes.extent else 0
            if any(shortest.get((file.source, anchor), own) < own for anchor in notes.anchors):
                raise changed_meanwhile(file.source)
