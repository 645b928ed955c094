"""The source of each file of a load, and which of its lines that source has already."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING

from urlyard.errors import InputError
from urlyard.load.files.growth import Growth, find_growth
from urlyard.load.files.history import History, Reading, StoredInput
from urlyard.load.files.input import Input
from urlyard.load.files.notes import FileNotes
from urlyard.load.files.parts import ALL_LINES
from urlyard.store.extents import Ending
from urlyard.support.wording import in_quotes, listed

if TYPE_CHECKING:
    from urlyard.load.files.copies import Copies
    from urlyard.load.files.overlaps import Overlap
    from urlyard.load.files.traces import Trace


@dataclass
class Match:
    """What the store has of one file."""

    new_lines: tuple[range, ...] = (ALL_LINES,)
    growth: Growth | None = None
    same_bytes: StoredInput | None = None
    overlapped: set[int] = field(default_factory=set)
    """The other stored inputs that hold some of its lines."""

    @property
    def earlier(self) -> StoredInput | None:
        """The last of the stored inputs that hold its first bytes."""
        return self.same_bytes or (self.growth.earlier if self.growth else None)


@dataclass
class Matcher:
    """Files are known by their index among the load's inputs."""

    history: History
    options: str
    files: Mapping[int, Input]
    notes: Mapping[int, FileNotes]
    overlaps: Mapping[int, Sequence["Overlap"]]
    """With stored logs, and with the files that come before it in `files`."""
    copies: "Copies | None"

    def join_source(self, index: int) -> None:
        """Give a log that has no source named the source of the log that it overlaps."""
        file, log = self.files[index], self.notes[index].log
        if log is None or not (log or self.notes[index].passed_over):
            return
        from urlyard.load.files.overlaps import settle

        overlaps = [
            each
            for each in self.overlaps.get(index, ())
            if self._reading(file, each.trace) is not Reading.OTHER_COLUMNS
        ]
        sources = {
            self._holder(each.trace).source
            for each in settle(overlaps, log).settled
            if each.trace.is_stored or each.trace.holder != index
        }
        sources |= {each.source for each in self._at_its_start(index)}
        if len(sources) > 1 and file.source not in sources:
            raise InputError(
                f"{file.name} shares lines with the logs of several sources: "
                f"{listed(sorted(sources), 5)}. Name the one that it belongs to with --source."
            )
        if len(sources) == 1:
            (file.source,) = sources

    def read_otherwise(self, index: int) -> set[int]:
        """The stored inputs that this file's reading of the same bytes takes the place of."""
        file = self.files[index]
        if not file.accepted or not file.digest:
            return set()
        if self.history.find(file.source, file.digest, self.options, file.read_as):
            return set()
        found = set()
        for stored in self._at_its_start(index):
            # A list may start like another by chance.
            is_this_file = stored.digest == file.digest or stored.name == file.name
            if (
                stored.source == file.source
                and (is_this_file or self.notes[index].log)
                and stored.reading(self.options, file.read_as) is Reading.OTHER_OPTIONS
            ):
                found |= {each.id for each in self.history.chain(stored)}
        file.replaces = bool(found)
        return found

    def refuse_changed_table(self, index: int) -> None:
        """A database's rows have no order and may be edited, so the new ones cannot be told."""
        file = self.files[index]
        for stored in self.history.inputs.values() if file.is_database_table else ():
            if (
                stored.source == file.source
                and PurePath(stored.name).name == PurePath(file.name).name
                and stored.digest != file.digest
                and stored.reading(self.options, file.read_as) is not Reading.OTHER_COLUMNS
            ):
                raise InputError(
                    f"{file.name} has changed since it was loaded into the source {file.source!r} "
                    f"as {stored.name}, so nothing was stored. Give --replace to make it that "
                    "source's whole content, or --add if all of its rows are new."
                )

    def match(self, index: int) -> Match:
        file, notes = self.files[index], self.notes[index]
        if file.digest is None:
            return Match()
        growth = find_growth(file, notes.beginnings, self.options, self.history)
        same = self.history.find(file.source, file.digest, self.options, file.read_as)
        # The line that an earlier load of these bytes left may have turned out to be whole.
        has_last_line = notes.extent is not None and notes.extent.ending is not Ending.LEFT
        if same and not (growth and growth.earlier is same and has_last_line):
            return Match((), same_bytes=same)
        rest = ALL_LINES[growth.last_line + 1 :] if growth else ALL_LINES
        match = Match((rest,), growth)
        if self.overlaps.get(index):
            self._leave_out_overlaps(index, match)
        if self.copies and notes.log and match.new_lines == (ALL_LINES,):
            self._refuse_copy(index, self.copies)
        return match

    def _refuse_copy(self, index: int, copies: "Copies") -> None:
        file = self.files[index]
        if twin := copies.twin_of(index, lambda trace: self._bears_on(file, trace)):
            both = f"{file.name} and {self._holder(twin).name}"
            raise _perhaps_a_copy(file, f"One of {both} seems to be a filtered or sorted copy")

    def _bears_on(self, file: Input, trace: "Trace") -> bool:
        """Whether a line that the two share would count twice."""
        return (
            not (trace.is_stored and trace.holder not in self.history.inputs)
            and self._holder(trace).source == file.source
            and self._reading(file, trace) is not Reading.OTHER_COLUMNS
        )

    def _leave_out_overlaps(self, index: int, match: Match) -> None:
        from urlyard.load.files.overlaps import settle, uncovered

        file, log, (rest,) = self.files[index], self.notes[index].log, match.new_lines
        assert log is not None
        places = log.places(rest)
        own_start = {each.id for each in self.history.chain(match.earlier)}
        overlaps = [each for each in self.overlaps[index] if self._bears_on(file, each.trace)]
        settled, doubtful = settle(overlaps, log, own_start, places.start)
        for each in settled:
            if self._reading(file, each.trace) is Reading.OTHER_OPTIONS:
                raise self._read_two_ways(file, each)
        if doubtful:
            raise self._unsettled(index, doubtful)
        gaps = uncovered(places, (each.places for each in settled))
        if gaps == [places] or not places:
            return
        match.overlapped = {each.trace.holder for each in settled if each.trace.is_stored}
        match.overlapped -= own_start
        # A comment goes with the line below it.
        match.new_lines = tuple(
            range(
                rest.start if gap.start == places.start else log.number(gap.start - 1) + 1,
                rest.stop if gap.stop == places.stop else log.number(gap.stop - 1) + 1,
            )
            for gap in gaps
        )
        file.overlaps = self._holder(max(settled, key=lambda each: len(each.places)).trace).name

    def _at_its_start(self, index: int) -> list[StoredInput]:
        """The inputs, in any source, whose bytes this file starts with, or has exactly."""
        file = self.files[index]
        digests = {file.digest, *(each.digest for each in self.notes[index].beginnings)}
        return [
            stored
            for digest in filter(None, digests)
            for stored in self.history.with_digest(digest)
            # Every log of its kind starts with the bytes of one that had only its header.
            if stored.has_entries or stored.digest == file.digest
            if stored.reading(self.options, file.read_as) is not Reading.OTHER_COLUMNS
        ]

    def _holder(self, trace: "Trace") -> StoredInput | Input:
        return self.history.inputs[trace.holder] if trace.is_stored else self.files[trace.holder]

    def _reading(self, file: Input, trace: "Trace") -> Reading:
        holder = self._holder(trace)
        if isinstance(holder, StoredInput):
            return holder.reading(self.options, file.read_as)
        return Reading.SAME

    def _unsettled(self, index: int, overlap: "Overlap") -> InputError:
        file, log, holder = self.files[index], self.notes[index].log, self._holder(overlap.trace)
        assert log is not None
        other = "its own earlier lines" if holder is file else holder.name
        if overlap.is_unproven:
            return _perhaps_a_copy(file, f"{file.name} seems to be a few lines out of {other}")
        return InputError(
            f"Lines {log.number(overlap.places[0]):,} to {log.number(overlap.places[-1]):,} of "
            f"{file.name} are also in {other}, but the lines around them differ, so nothing was "
            "stored. If these are other requests, such as another server's, give --add to count "
            "them all. If one file is an edited copy of the other, load only the right one, with "
            f"--source {in_quotes(file.source)} --replace, which empties that source first."
        )

    def _read_two_ways(self, file: Input, overlap: "Overlap") -> InputError:
        holder = self._holder(overlap.trace)
        assert isinstance(holder, StoredInput)
        return InputError(
            f"{file.name} shares lines with {holder.name}, which was loaded with "
            f"{holder.typed_options}, so nothing was stored. Give the same options, or load all "
            f"of the source's files again with --source {in_quotes(file.source)} --replace. "
            "--add counts the shared lines again."
        )


def _perhaps_a_copy(file: Input, sign: str) -> InputError:
    return InputError(
        f"{sign}, so nothing was stored. If one file was taken from the other, load only the "
        f"whole one. To take the other out, add --source {in_quotes(file.source)} --replace, which "
        "empties that source first. If they are different requests, give --add to count them all."
    )
