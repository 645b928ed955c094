"""The first half of a load: every document read and parsed, with the store untouched."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import polars as pl

from urlyard.load.files.input import Input
from urlyard.load.files.new_lines import NewLines
from urlyard.load.files.parts import ALL_LINES, InputIds, Part, State
from urlyard.load.records.pending import BatchEvidence, PendingCells
from urlyard.load.request import LoadRequest
from urlyard.load.segments import CELL_BYTES, Segments
from urlyard.load.summary import InputSummary, LoadSummary, Reject
from urlyard.load.urls.distinct import Distinct, find_distinct
from urlyard.load.urls.hashes import SegmentHashes
from urlyard.parse.batch import Parsed, Style, clip, parse_batch
from urlyard.parse.entry import Rules
from urlyard.readers.base import Document
from urlyard.support.escape import escape

REJECTS_SHOWN = 5
_BATCH_ROWS = 50_000
_BATCH_BYTES = 4_000_000
_PARSERS = 2


class _Parsing(NamedTuple):
    """What entries must share to be parsed together."""

    style: Style
    base: str | None


_Batch = tuple[pl.DataFrame, _Parsing]


def summarise(
    inputs: list[Input], schemeless: int, rejects: list[tuple[int, int, str, str]]
) -> LoadSummary:
    """The totals before storing, with every accepted entry counted as a duplicate."""
    return LoadSummary(
        duplicate=sum(each.accepted for each in inputs),
        rejected=sum(each.rejected for each in inputs),
        skipped=sum(each.skipped for each in inputs),
        already_there=sum(each.already_there for each in inputs),
        schemeless=schemeless,
        inputs=tuple(
            InputSummary(
                each.name,
                each.source,
                each.read_as,
                each.already_loaded,
                each.continues,
                each.overlaps,
                each.replaces,
            )
            for each in inputs
        ),
        first_rejects=tuple(
            Reject(inputs[index].name, line, reason, text)
            for index, line, reason, text in rejects[:REJECTS_SHOWN]
        ),
        warnings=tuple(warning for each in inputs for warning in each.warnings),
    )


class Gathered:
    """Frames carry an `input` column, which is an index into `inputs`."""

    def __init__(self, segment_bytes: int, request: LoadRequest, new_lines: NewLines) -> None:
        self._request, self.new_lines = request, new_lines
        self.cells = PendingCells(request.keeping, segment_bytes)
        self.inputs: list[Input] = []
        self.hashes = SegmentHashes()
        self.accepted = Segments(segment_bytes, self.hashes.note)
        self.rejected = Segments(segment_bytes // 8)
        self._blank = Segments(segment_bytes // 8)
        self.reasons: Counter[str] = Counter()
        self._first_rejects: list[tuple[int, int, str, str]] = []
        self._schemeless = 0
        self._deduplicator = ThreadPoolExecutor(1)
        self._distinct: Future[Distinct] | None = None

    def read(self, documents: Iterable[tuple[str, Document]], rules: Rules) -> None:
        """Read in this thread, which may own the caller's iterator, while others parse."""
        with ThreadPoolExecutor(_PARSERS) as pool, ThreadPoolExecutor(1) as writer:
            adding: Future[None] | None = None
            for parsed, evidence in self._parse_ahead(pool, documents, rules):
                if adding:
                    adding.result()
                # Spilling here would hold up the reading, and so the parsers.
                adding = writer.submit(self._hold, parsed.accepted, evidence)
                self._keep_rejects(parsed.rejected)
                self._blank.add(parsed.skipped["input", "line"])
                self._schemeless += parsed.schemeless
                self._count(parsed.accepted, "accepted")
                self._count(parsed.skipped, "skipped")
            if adding:
                adding.result()

    def start_deduplicating(self) -> None:
        """If there is one segment, its repeats can be found while the store is being opened."""
        if (urls := self.accepted.whole_column("url")) is not None:
            self._distinct = self._deduplicator.submit(lambda: find_distinct(urls.rechunk()))

    def distinct_urls(self, entries: pl.DataFrame) -> Distinct:
        """Of a segment, from which the lines that are not new may have been left out."""
        early = self._distinct.result() if self._distinct else None
        self._distinct = None
        return (
            early if early and len(early.first) == len(entries) else find_distinct(entries["url"])
        )

    def count_only(self, new_lines: Mapping[int, tuple[range, ...]]) -> None:
        """Leave the other lines of these files out of the totals."""
        if not new_lines:
            return
        parts = [
            Part(index, new_lines.get(index, (ALL_LINES,)), index, State.NEW)
            for index in range(len(self.inputs))
        ]
        only_new = InputIds(parts)

        def new_rows(segments: Segments) -> Iterator[pl.DataFrame]:
            return (only_new.attach(each).rename({"input_id": "input"}) for each in segments)

        for index, file in enumerate(self.inputs):
            file.rejected = 0
            if index in new_lines:
                file.accepted = file.skipped = 0
        self.reasons.clear()
        self._first_rejects = []
        for rejects in new_rows(self.rejected):
            self._count_rejects(rejects.select("input", "line", "reason", "text"))
        for total, segments in (("accepted", self.accepted), ("skipped", self._blank)):
            for rows in new_rows(segments) if any(new_lines.values()) else ():
                self._count(rows.select("input").filter(pl.col("input").is_in([*new_lines])), total)
        for index in new_lines:
            self.inputs[index].skipped += self.new_lines.skipped_by_reader(
                index, self.inputs[index]
            )
        self._schemeless = min(self._schemeless, sum(each.accepted for each in self.inputs))

    def summary(self) -> LoadSummary:
        return summarise(self.inputs, self._schemeless, self._first_rejects)

    def close(self) -> None:
        self._deduplicator.shutdown()
        self.accepted.close()
        self.rejected.close()
        self._blank.close()
        self.hashes.close()
        self.new_lines.close()
        self.cells.close()

    def _parse_ahead(
        self, pool: Executor, documents: Iterable[tuple[str, Document]], rules: Rules
    ) -> Iterator[tuple[Parsed, BatchEvidence]]:
        """In reading order, with enough in hand to keep every parser busy."""

        def parse(frame: pl.DataFrame, how: _Parsing) -> tuple[Parsed, BatchEvidence]:
            own_rules = replace(rules, base=how.base) if how.base else rules
            parsed = parse_batch(frame, own_rules, how.style)
            return parsed, self.cells.evidence_of(parsed.accepted)

        parsing: deque[Future[tuple[Parsed, BatchEvidence]]] = deque()
        for batch in _coalesce(batch for each in documents for batch in self._batches(*each)):
            parsing.append(pool.submit(parse, *batch))
            if len(parsing) > _PARSERS:
                yield parsing.popleft().result()
        while parsing:
            yield parsing.popleft().result()

    def _batches(self, source: str, document: Document) -> Iterator[_Batch]:
        index, file = len(self.inputs), Input(escape(document.name), escape(source))
        self.inputs.append(file)
        its_input = pl.Series("input", [index], pl.UInt32)
        for entries in self.new_lines.watch(index, file, document):
            file.skipped += entries.skipped
            self._schemeless += min(entries.schemeless, entries.frame.height)
            if entries.malformed:
                rows = [(bad.line, bad.reason, clip(bad.text)) for bad in entries.malformed]
                malformed = pl.DataFrame(rows, ["line", "reason", "text"], orient="row")
                self._keep_rejects(malformed.hstack([its_input.new_from_index(0, len(rows))]))
            if entries.frame.height:
                frame = self.cells.attach(entries, file.name) if entries.cells else entries.frame
                frame = frame.hstack([its_input.new_from_index(0, frame.height)])
                yield frame, _Parsing(entries.style, entries.base)
        file.digest = document.digest()
        file.read_as = escape(document.read_as())
        file.warnings = tuple(map(escape, document.warnings()))
        file.headers, file.always_kept = tuple(document.headers()), document.always_kept()
        file.samples_left_out = document.samples_left_out()
        file.is_database_table = document.is_database_table()
        if document.left_last_line():
            file.warnings += (
                f"The last line of {file.name} is still being written, so it was left for a later "
                "load. If the file is complete, add a line break at its end and load it again.",
            )

    def _hold(self, accepted: pl.DataFrame, evidence: BatchEvidence) -> None:
        self.accepted.add(accepted["line", "input", "url", "spelling"])
        if self._request.keeping.needs_cells:
            self.cells.add(accepted, evidence)

    def _count(self, rows: pl.DataFrame, total: str) -> None:
        for count, index in rows["input"].rle().struct.unnest().rows() if rows.height else ():
            file = self.inputs[index]
            setattr(file, total, getattr(file, total) + count)

    def _keep_rejects(self, rejects: pl.DataFrame) -> None:
        if not rejects.height:
            return
        rejects = rejects.select("input", "line", "reason", "text")
        self.rejected.add(rejects)
        self._count_rejects(rejects)
        spans = rejects.group_by("input").agg(first=pl.min("line"), last=pl.max("line"))
        for index, first, last in spans.rows():
            file = self.inputs[index]
            file.first_reject = min(first, file.first_reject or first)
            file.last_reject = max(last, file.last_reject or last)

    def _count_rejects(self, rejects: pl.DataFrame) -> None:
        self.reasons.update(dict(rejects["reason"].value_counts().rows()))
        candidates = self._first_rejects + rejects.head(REJECTS_SHOWN).rows()
        self._first_rejects = sorted(candidates, key=lambda row: row[:2])[:REJECTS_SHOWN]
        self._count(rejects, "rejected")


def _coalesce(batches: Iterable[_Batch]) -> Iterator[_Batch]:
    """Join small batches, so that a thousand small files cost little more than one large."""
    for how, alike in groupby(batches, key=itemgetter(1)):
        for frames in _enough_for_a_batch(frame for frame, _ in alike):
            # An empty column is left out of its batch, so neighbours may have different ones.
            yield pl.concat(frames, how="diagonal", rechunk=True), how


def _enough_for_a_batch(frames: Iterable[pl.DataFrame]) -> Iterator[list[pl.DataFrame]]:
    """Runs of frames in which no column has two types."""
    run: list[pl.DataFrame] = []
    types: dict[str, pl.DataType] = {}
    rows = size = 0
    for frame in frames:
        own_types = dict(zip(frame.columns, frame.dtypes, strict=True))
        if any(types.get(name, each) != each for name, each in own_types.items()):
            yield run
            run, types, rows, size = [], {}, 0, 0
        run.append(frame)
        types |= own_types
        rows, size = rows + frame.height, size + int(frame.estimated_size())
        if rows >= _BATCH_ROWS or size + CELL_BYTES * rows * len(types) >= _BATCH_BYTES:
            yield run
            run, types, rows, size = [], {}, 0, 0
    if run:
        yield run
