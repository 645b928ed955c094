"""Ways to cut a batch of lines into named fields. A field that is not asked for costs nothing."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import polars as pl

_GROUP = re.compile(r"\(\?P<(\w+)>")
_WORD_OR_QUOTED = r'"(?:[^"]|"")*"(?:[ \t]|$)|[^ \t]+'


def words(*names: str) -> list[str]:
    """Pieces for a pattern's tail."""
    return [f"[ \t]+(?P<{name}>[^ \t]+)" for name in names]


def with_spaces(pattern: str) -> str:
    """ASCII classes let the regular expression run in one pass."""
    return pattern.replace(r"\s", " ").replace(r"\S", "[^ ]")


class Splitter(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        """Whether each line fits, and the needed fields of each line."""


@dataclass(frozen=True)
class Pattern:
    """The fields are the named groups of a regular expression that Python and Polars read alike."""

    head: str
    tail: Sequence[str] = ()
    """What may follow, each piece only after the one before."""
    rest: str = ""
    """What must follow, though it is looked at only when one of its fields is needed."""

    @property
    def names(self) -> list[str]:
        return _GROUP.findall(self.head + self.rest + "".join(self.tail))

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        tail = ""
        for piece in reversed(self.tail):
            if tail or not set(_GROUP.findall(piece)).isdisjoint(needed):
                tail = f"(?:{piece}{tail})?"
        if tail or not set(_GROUP.findall(self.rest)).isdisjoint(needed):
            tail = self.rest + tail
        pattern = _GROUP.sub(
            lambda group: group[0] if group[1] in needed else "(?:", self.head + tail
        )
        fields = lines.str.extract_groups(f"^(?P<_fits>){pattern}").struct.unnest()
        return fields["_fits"].is_not_null(), _selected(fields, needed)


@dataclass(frozen=True)
class ThenQuoted:
    """Long fields in quotes may end the line. Cutting at quotes is quicker than a pattern."""

    start: Pattern
    before: int
    """How many pairs of quotes the pattern's own text has."""
    fields: Sequence[str]
    after: str
    """The field for whatever follows them."""

    @property
    def names(self) -> list[str]:
        return [*self.start.names, *self.fields, self.after]

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        if {*self.fields, self.after}.isdisjoint(needed):
            return self.start.split(lines, needed)
        # The pattern's last field leads up to the quotes, so it must be looked at.
        fits, found = self.start.split(lines, {*needed, self.start.names[-1]})
        count = 2 * (self.before + len(self.fields)) + 1
        *pieces, last = lines.str.splitn('"', count).struct.unnest()[:, 2 * self.before + 1 :]
        has_all = last.is_not_null() & ~lines.str.contains('\\"', literal=True)
        for gap in pieces[1::2]:
            has_all &= gap.eq_missing(" ")
        quoted = dict(zip(self.fields, pieces[::2], strict=True))
        found = found.with_columns(**quoted, **{self.after: last.str.strip_chars_start(" \t")})
        return fits & (has_all | pieces[0].is_null()), found.select(needed)


@dataclass(frozen=True)
class Within:
    """One field is cut further. It has few distinct values, so each is cut once."""

    outer: Splitter
    field: str
    inner: Splitter

    @property
    def names(self) -> list[str]:
        at = self.outer.names.index(self.field)
        return [*self.outer.names[:at], *self.inner.names, *self.outer.names[at + 1 :]]

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        inside = set(needed).intersection(self.inner.names)
        fits, fields = self.outer.split(lines, {self.field, *needed} - inside)
        if inside:
            distinct = fields.select(self.field).unique()
            known = distinct.hstack(self.inner.split(distinct.to_series(), inside)[1])
            fields = fields.join(known, self.field, how="left", maintain_order="left")
        return fits, fields.select(needed)


@dataclass(frozen=True)
class FirstThatFits:
    """A quick splitter for the usual line, and a thorough one for the rest."""

    usual: Splitter
    other: Splitter

    @property
    def names(self) -> Sequence[str]:
        return list(dict.fromkeys([*self.usual.names, *self.other.names]))

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        fits, fields = self.usual.split(lines, needed)
        if fits.all():
            return fits, fields
        if not fits.any():
            return self.other.split(lines, needed)
        rows = (~fits).arg_true()
        also_fits, others = self.other.split(lines.gather(rows), needed)
        order = pl.int_range(len(lines), dtype=pl.UInt32, eager=True)
        order.scatter(rows, pl.int_range(len(lines), len(lines) + len(rows), eager=True))
        return fits.scatter(rows, also_fits), pl.concat([fields, others.select(fields.columns)])[
            order
        ]


@dataclass(frozen=True)
class Separated:
    """A fixed number of fields, with one separator between them."""

    names: Sequence[str]
    separator: str
    has_quotes: bool = False

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        fits = lines.str.count_matches(self.separator, literal=True) == len(self.names) - 1
        if self.has_quotes:
            # A quote that a separator follows before its end would hide a missing field.
            mark = self.separator
            fits &= ~lines.str.contains(f'(?:^|{mark})"[^"{mark}]*{mark}[^"]*"(?:{mark}|$)')
        last = max(map(self.names.index, needed), default=0)
        pieces = (lines if fits.any() else lines.clear(len(lines))).str.split_exact(
            self.separator, last
        )
        fields = [pieces.struct[self.names.index(name)].alias(name) for name in needed]
        return fits, pl.DataFrame([*map(_unquoted, fields)] if self.has_quotes else fields)


@dataclass(frozen=True)
class Words:
    """A fixed number of fields, with any white space between them, and perhaps in quotes."""

    names: Sequence[str]

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        pieces = lines.str.extract_all(_WORD_OR_QUOTED).list
        fields = {name: pieces.get(self.names.index(name), null_on_oob=True) for name in needed}
        unquoted = {name: _unquoted(field) for name, field in fields.items()}
        return pieces.len() == len(self.names), pl.DataFrame(unquoted)


def _selected(fields: pl.DataFrame, needed: Collection[str]) -> pl.DataFrame:
    """A field that only another pattern of the layout has is empty."""
    absent = (pl.lit(None, pl.String).alias(name) for name in needed if name not in fields)
    return fields.with_columns(absent).select(needed)


def _unquoted(field: pl.Series) -> pl.Series:
    if not field.str.starts_with('"').any():
        return field
    inside = field.str.extract(r'^"(.*)"[ \t]?$').str.replace_all('""', '"', literal=True)
    return field.zip_with(inside.is_null(), inside)
