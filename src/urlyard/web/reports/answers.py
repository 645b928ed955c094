"""A section's answer, as it may be sent to someone else."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from urlyard import api
from urlyard.errors import UsageError
from urlyard.outputs.defanging import defanged
from urlyard.outputs.redacting import redacted
from urlyard.parse.secrets.redacting import redact
from urlyard.result import open_stream
from urlyard.support.stream import Row, Stream, row_batches
from urlyard.support.unescaping import unescaped
from urlyard.web.catalogue import Catalogue
from urlyard.web.reports.names import Labels
from urlyard.web.reports.narrowing import narrowed
from urlyard.web.reports.section import Section, blaming


class Answer(NamedTuple):
    stream: Stream
    headings: list[str]
    note: str
    left_out: int
    """How many more rows there are."""


class Asker(NamedTuple):
    """What all the sections of one report share."""

    yard: api.Yard
    filters: Mapping[str, Any]
    catalogue: Catalogue
    labels: Labels
    defang: bool

    @contextmanager
    def answer(self, section: Section, most: int | None = None) -> Iterator[Answer]:
        with blaming(section.place):
            given, note = narrowed(section, self.filters, self.catalogue)
            found = api.answer(self.yard, section.question, given)
            with open_stream(api.declared(section.question).as_rows(found)) as whole:
                # Cut first, so that only the rows that are shown are searched for secrets.
                stream, left_out = (whole, 0) if most is None else _first_rows(whole, most)
                stream = redacted(self.labels.in_answer(stream, section.question))
                if self.defang and (stream.headings or {str, list} & {*stream.columns.values()}):
                    stream = defanged(stream)
                stream = _without_hidden(unescaped(stream, stream.escaped), section)
                headings = self._headings(stream, section, {*whole.columns} - {*whole.headings})
                yield Answer(stream, headings, note, left_out)

    def _headings(self, stream: Stream, section: Section, own: set[str]) -> list[str]:
        """`own` are the columns whose headings are names, where the others' are values."""
        meant = {name: name for name in stream.columns if name in own}
        if isinstance(dimension := stream.holds.get("value"), str):
            meant["value"] = dimension
        parts = {name: self.labels.split_prefix(each) for name, each in meant.items()}
        uses = Counter(rest for _, rest in parts.values())

        def heading(name: str) -> str:
            if name in section.headings:
                return redact(section.headings[name])
            if name == "other" and "split" in section.given:
                return "Other"
            if name not in parts or section.question == "overlap":
                return name
            source, rest = parts[name]
            is_unclear = source and uses[rest] > 1
            return _in_words(rest) + (f" in {self.labels.source(source)}" if is_unclear else "")

        return [*map(heading, stream.columns)]


def _in_words(name: str) -> str:
    words = re.sub(r":(\w+)$", r" (\1)", name.removesuffix(":sum")).replace("_", " ")
    words = re.sub(r"\burl(?=s?\b)", "URL", words)
    return words[:1].upper() + words[1:]


def _first_rows(stream: Stream, most: int) -> tuple[Stream, int]:
    rows: list[Row] = []
    total = 0
    for batch in stream.batches:
        total += len(batch)
        if len(rows) < most:
            rows += islice(batch, most - len(rows))
    return replace(stream, batches=row_batches(rows)), total - len(rows)


def _without_hidden(stream: Stream, section: Section) -> Stream:
    # Which columns a split has depends on the data, so their absence is no slip.
    if "split" not in section.given:
        for name in sorted({*section.hide, *section.headings} - {*stream.columns}):
            raise UsageError(f"It has no column {name!r}. It has {', '.join(stream.columns)}.")
    # A view's filters may name any source.
    hidden = {*section.hide, *(["filters"] if section.question == "sources" else [])}
    columns = {name: kind for name, kind in stream.columns.items() if name not in hidden}
    if not columns:
        raise UsageError("`hide` leaves no column. Take one out of it.")
    if len(columns) == len(stream.columns):
        return stream
    places = [place for place, name in enumerate(stream.columns) if name in columns]
    rows = (tuple(row[place] for place in places) for row in stream.rows())
    return replace(stream, columns=columns, batches=row_batches(rows))
