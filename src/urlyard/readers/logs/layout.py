"""How the lines of one log are cut into fields, and what those mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain

import polars as pl

from urlyard.parse.vectorised import PADDING
from urlyard.readers.logs.layout_file import LayoutFile, Table
from urlyard.readers.logs.meanings import Meanings, joined_texts, meanings_of
from urlyard.readers.logs.splitters import FirstThatFits, Pattern, Splitter, ThenQuoted, Within
from urlyard.readers.url_parts.request_url import UrlPart, own_fields


@dataclass(frozen=True)
class LogLayout:
    noun: str
    """As in "not a Squid log line"."""
    splitter: Splitter
    meanings: Meanings
    empty: Sequence[str] = ("-",)
    skip: str = "#"
    """A pattern for the start of lines that are skipped, not rejected, if they do not fit."""
    rare: Sequence[str] = ()
    """Fields that count as cells only in a file that has them."""

    @cached_property
    def made_from(self) -> dict[str, Sequence[str]]:
        """The fields that are made of others. A request's first word is its method."""
        made, url = {**self.meanings.joined, **self.meanings.either}, self.meanings.url
        request = url.get(UrlPart.REQUEST, "request")
        if url and request in self.splitter.names and UrlPart.METHOD not in url:
            made["method"] = [request, *{"method"}.intersection(self.splitter.names)]
        return made

    @property
    def cell_names(self) -> list[str]:
        """The fields beside the URL's own, in the order of the line."""
        replaced = self.made_from | {made: each[:1] for made, each in self.meanings.either.items()}
        part_of = {name: made for made, inputs in replaced.items() for name in inputs}
        in_order = dict.fromkeys(part_of.get(name, name) for name in self.splitter.names)
        own = own_fields(self.meanings.url)
        return [name for name in in_order if name not in own]


def pattern_layout(declared: LayoutFile) -> LogLayout:
    """For a layout whose `[[line]]` patterns name its fields."""

    def splitter(line: Table) -> Splitter:
        optional = [expand(each) for each in line.get("optional", ())]
        pattern = Pattern(expand(line["pattern"]), optional, expand(line.get("rest", "")))
        quoted = line.get("then_quoted")
        found: Splitter = ThenQuoted(pattern, **quoted) if quoted else pattern
        for name, patterns in declared.within.items():
            if name in pattern.names:
                found = Within(found, name, _in_turn(Pattern(expand(each)) for each in patterns))
        return found

    expand = declared.expanded
    return layout_with(declared, _in_turn(map(splitter, declared.line)))


def layout_with(declared: LayoutFile, splitter: Splitter, head: str = "") -> LogLayout:
    meanings = meanings_of(declared, splitter.names, head)
    skip = declared.expanded(declared.skip)
    return LogLayout(declared.noun, splitter, meanings, skip=skip, rare=declared.rare)


def _in_turn(splitters: Iterable[Splitter]) -> Splitter:
    return reduce(lambda others, each: FirstThatFits(each, others), reversed([*splitters]))


class FieldTexts:
    """The fields of a batch of lines, as plain text in which null is empty."""

    def __init__(self, layout: LogLayout, lines: pl.Series, names: Iterable[str]) -> None:
        self._layout = layout
        inputs = (layout.made_from.get(name, [name]) for name in names)
        self.fits, fields = layout.splitter.split(lines, list(dict.fromkeys(chain(*inputs))))
        self._fields = fields.select(
            pl.when(*(pl.nth(at) != each for each in (*layout.empty, ""))).then(pl.nth(at))
            for at in range(fields.width)
        )
        escapes = layout.meanings.escapes
        self._escaped = escapes.rows_in(lines) if escapes else None

    def text(self, name: str, *, is_url: bool = False) -> pl.Series:
        layout = self._layout
        inputs = [
            layout.meanings.restored(each, self._fields[each], is_url=is_url, rows=self._escaped)
            for each in layout.made_from.get(name, [name])
        ]
        if name in layout.meanings.joined:
            return joined_texts(inputs)
        if name in layout.made_from and name not in layout.meanings.either:
            inputs[0] = inputs[0].str.extract(r"^([A-Za-z_-]+) ")
        return reduce(pl.Series.fill_null, inputs)


def is_skipped(start: str) -> pl.Expr:
    """Whether a line is blank, or begins with the pattern `start`."""
    return pl.col("text").str.contains(rf"^[{PADDING}]*(?:$|{start})")
