"""A report names a source only if the user selected it by name, and it names no input file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from urlyard import api
from urlyard.outputs.respelling import with_texts_changed
from urlyard.parse.secrets.redacting import redact
from urlyard.query.filters import FILTERS
from urlyard.query.filters.declaration import Takes
from urlyard.support.arguments import as_list
from urlyard.support.stream import Stream, distinct_names, row_batches
from urlyard.web.reports.section import Section
from urlyard.web.text import last_name

_SELECTING = ("source", "also_source")
_PLACES = ("source", "sources", "file")
_VISITORS = ("client", "user")
_WITHHELD = "(not shown)"


def selected_by_name(filters: Mapping[str, Any], sections: Iterable[Section]) -> Iterator[str]:
    for name in _SELECTING:
        yield from map(str, as_list(filters.get(name)))
    for section in sections:
        parameters = api.declared(section.question).parameters
        naming = [each.name for each in parameters if each.names_a_source]
        for name in (*_SELECTING, *naming):
            yield from as_list(section.given.get(name))


class Labels:
    """What stands for each source and file, the same all through one report."""

    def __init__(self, known: Iterable[str], chosen: Iterable[str]) -> None:
        self._known = sorted(known, key=len, reverse=True)
        self._chosen = {*chosen}
        self._labels: dict[tuple[str, str], str] = {}
        self._uses: Counter[str] = Counter()

    def source(self, name: str) -> str:
        return self._label("Source", name, name in self._chosen)

    def _label(self, kind: str, name: str, is_shown: bool = False) -> str:
        if (kind, name) not in self._labels:
            # A source is often named after its file's path, so folders go too.
            stem = redact(last_name(name)) if is_shown else kind
            self._uses[stem] += 1
            number = self._uses[stem]
            shown = stem if number == 1 else f"{stem} ({number})"
            self._labels[kind, name] = shown if is_shown else f"{kind} {number}"
        return self._labels[kind, name]

    def split_prefix(self, column: str) -> tuple[str, str]:
        """The source and the rest of `gsc.clicks`."""
        source = next((each for each in self._known if column.startswith(f"{each}.")), "")
        return source, column[len(source) + bool(source) :]

    def in_answer(self, stream: Stream, question: str) -> Stream:
        """The same rows, with labels in the cells and headings that held names."""
        holds = {**stream.holds, **({"name": "source"} if question == "sources" else {})}
        changes = [self._change(str(holds.get(name, name))) for name in stream.columns]
        headings = stream.headings
        if question == "overlap" and not stream.holds:
            headings = dict.fromkeys([*stream.columns][1:], "source")
        of_names = {name: self._change(held) for name, held in headings.items()}
        if not any([*changes, *of_names.values()]):
            return stream
        names = distinct_names([(of_names.get(name) or str)(name) for name in stream.columns])
        rows = (
            tuple(
                with_texts_changed(value, change) if change else value
                for value, change in zip(row, changes, strict=True)
            )
            for row in stream.rows()
        )
        columns = dict(zip(names, stream.columns.values(), strict=True))
        kept = {name: held for name, held in headings.items() if not of_names[name]}
        return replace(stream, columns=columns, batches=row_batches(rows), headings=kept)

    def _change(self, column: str) -> Callable[[str], str] | None:
        held = _last_word(column)
        if held == "feed":
            return partial(self._label, "Feed", is_shown=True)
        if held not in _PLACES:
            return None
        label = partial(self._label, "File") if held == "file" else self.source
        # Under --split, `other` gathers the smaller ones.
        return lambda name: name if name == "other" and name not in self._known else label(name)

    def filter(self, name: str, value: str, is_private: bool) -> str:
        """With no secret, and no name of a visitor, a file or a source that was not selected."""
        declared = FILTERS[name]
        if declared.takes_names:
            return redact(last_name(value)) if name in _SELECTING else _WITHHELD
        if declared.takes is not Takes.CONDITIONS:
            return _WITHHELD if is_private or re.match("@[^@]", value) else redact(value)
        subject, operator, operand = re.split("([!<>]=?~?|[=~]|$)", value, maxsplit=1)
        field = subject.strip(' "')
        operand = redact(re.sub(r"(?:^|(?<=,))\s*@[^@,][^,]*", _WITHHELD, operand), field)
        if is_private or (operand and _last_word(field) in (*_PLACES, *_VISITORS)):
            operand = _WITHHELD
        return _without_prefixes(subject + operator + operand, self._known, self._chosen)


def _last_word(column: str) -> str:
    """`file`, of `logs.file:first`. A query parameter may have any name."""
    word = re.sub(r":\w+\s*$", "", column).rpartition(".")[2]
    return "" if column.startswith("param.") else word.strip().lower()


def _without_prefixes(condition: str, sources: Iterable[str], chosen: Collection[str]) -> str:
    for source in sources:
        label = last_name(source) if source in chosen else _WITHHELD
        as_a_prefix = rf'(?:^|(?<=\{{))[\s"]*{re.escape(source)}"?(?=\.)'
        condition = re.sub(as_a_prefix, label.replace("\\", r"\\"), condition)
    return condition
