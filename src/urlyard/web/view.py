"""What a page shows, as its address says it: filters, and the page's own settings."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from urlyard.errors import UsageError
from urlyard.query.filters import FILTERS, with_lists_read
from urlyard.query.filters.declaration import Takes
from urlyard.query.filters.operands import parts_of
from urlyard.store.catalogue import column_name
from urlyard.support.arguments import quoted_list
from urlyard.web.fields import FIELDS, NO_EXTENSION
from urlyard.web.text import linkable

Pairs = tuple[tuple[str, str], ...]
PAGING = ("after", "back", "skip", "download")
IGNORING = ("ignore", "ignore_param")
_EXTENSIONS = ("ext", "not_ext")
_LARGEST_DIGITS = 18


@dataclass(frozen=True)
class View:
    path: str
    pairs: Pairs = ()

    @classmethod
    def of(cls, filters: Mapping[str, Any]) -> View:
        """The overview under the library's keyword filters."""
        return cls("/").to(**with_lists_read(filters))

    def values(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def get(self, name: str, default: str = "") -> str:
        return next(reversed(self.values(name)), default)

    def need(self, name: str) -> str:
        if not (value := self.get(name)):
            raise UsageError(f"This page needs {name}= in its address. Reach it by a link.")
        return value

    def number(self, name: str) -> int:
        return _number(name, self.get(name, "0"))

    def is_on(self, name: str) -> bool:
        return self.get(name, "0").lower() not in ("0", "false", "no", "off")

    def check(self, known: Container[str]) -> None:
        """A misspelt or unused filter must not pass for one that matches everything."""
        for name, _ in self.pairs:
            if name not in known:
                raise UsageError(f"This page has no filter named {name!r}. Remove it.")

    @property
    def chosen(self) -> Pairs:
        return tuple(pair for pair in self.pairs if pair[0] in FIELDS)

    @property
    def alternatives(self) -> Pairs:
        """The filters that widen an earlier one, rather than narrow the selection."""
        kinds = [
            (name, _equated(value) if name == "where" else name) for name, value in self.chosen
        ]
        return tuple(
            pair
            for place, (pair, kind) in enumerate(zip(self.chosen, kinds, strict=True))
            if kind[1] and kind in kinds[:place] and not pair[0].startswith(("not_", "also_"))
        )

    @property
    def settings(self) -> Pairs:
        """What a change of filters leaves as it is."""
        return tuple(pair for pair in self.pairs if pair[0] not in (*FIELDS, *PAGING))

    @property
    def filters(self) -> dict[str, Any]:
        """As the library's keywords, but for `limit`, which only lists obey."""
        return {name: self._typed(name) for name in dict(self.chosen) if name != "limit"}

    @property
    def limit(self) -> int | None:
        return self.number("limit") if self.get("limit") else None

    @property
    def has_whole_sources(self) -> bool:
        """Whether its filters leave each source either whole or out."""
        return dict(self.pairs).keys() & FILTERS.keys() <= {
            "source",
            "not_source",
            "limit",
            "timezone",
        }

    @property
    def columns(self) -> list[str]:
        return [*dict.fromkeys(filter(None, quoted_list(self.values("fields"))))]

    @property
    def ignored(self) -> dict[str, Any]:
        """As the library's keywords."""
        return {name: self.values(name) for name in IGNORING if self.get(name)}

    @property
    def order(self) -> dict[str, Any]:
        """As the library's keywords."""
        sort = {"sort": self.get("sort")} if self.get("sort") else {}
        return sort | ({"reverse": True} if self.is_on("reverse") else {})

    def _typed(self, name: str) -> Any:
        values, kind = self.values(name), FIELDS[name].takes
        if kind is Takes.SWITCH:
            return self.is_on(name)
        if kind is Takes.NUMBER:
            return self.number(name)
        if kind is Takes.NUMBERS:
            return [_number(name, value) for value in values]
        if not FIELDS[name].is_repeatable:
            return self.get(name)
        return [_as_typed(name, value) for value in values]

    def to(self, path: str | None = None, **changes: Any) -> View:
        """The first page of this view, or of another page under the same filters."""
        kept = self.chosen + (self.settings if path is None else ())
        pairs = [pair for pair in kept if pair[0] not in changes]
        for name, given in changes.items():
            for value in given if isinstance(given, list | tuple) else [given]:
                if name in _EXTENSIONS and value == "":
                    pairs.append((name, NO_EXTENSION))
                elif value is not None:
                    pairs.append((name, "1" if value is True else str(value)))
        return View(path or self.path, tuple(pairs))

    def at(self, path: str) -> View:
        """The same filters and settings, for another page."""
        return View(path, self.to().pairs)

    def without(self, *pairs: tuple[str, str]) -> View:
        return View(self.path, tuple(pair for pair in self.to().pairs if pair not in pairs))

    def only(self, *names: str) -> View:
        """Without the filters that are not named."""
        pairs = (pair for pair in self.pairs if pair[0] in names or pair[0] not in FIELDS)
        return View(self.path, tuple(pairs))

    def of_host(self, name: str) -> View:
        """The page of a selected host, without the filters that only picked it."""
        picking = (n for n, field in FIELDS.items() if field.group in ("Host", "DNS"))
        return self.to("/host", **dict.fromkeys([*picking, "limit"]), name=host_term(name))

    def where(self, column: str, value: str) -> View | None:
        """In place of other values for that column, since a repeated `=` means "or"."""
        others = [each for each in self.values("where") if _equated(each) != column_name(column)]
        return (
            self.to(where=[*others, f"{name_term(column)}={value_term(value)}"])
            if linkable(value, column)
            else None
        )

    def leaving_out(self, narrower: View | None) -> View | None:
        """This view without what `narrower` selects, if one filter can say that."""
        if narrower is None:
            return None
        # One of several alternatives adds no filter, but drops the others.
        dropped = {name for name, value in self.chosen if (name, value) not in narrower.pairs}
        added = [pair for pair in narrower.chosen if pair not in self.pairs] or [
            pair for pair in narrower.chosen if pair[0] in dropped and pair[0] != "where"
        ]
        if len(added) != 1 or not (name := opposite_of(added[0][0])):
            return None
        return self.adding(name, added[0][1])

    def adding(self, name: str, value: str) -> View:
        """Beside any other values of that filter."""
        return View(self.path, (*self.to().pairs, (name, value)))

    def turned_round(self, pair: tuple[str, str]) -> View | None:
        """With the opposite of one of its filters."""
        name = opposite_of(pair[0])
        return View(self.path, (*self.without(pair).pairs, (name, pair[1]))) if name else None

    def __str__(self) -> str:
        query = urlencode(self.pairs, errors="surrogateescape")
        return f"{self.path}?{query}" if query else self.path


def link(path: str, **values: Any) -> View:
    return View(path).to(**values)


def opposite_of(name: str) -> str | None:
    if name not in FIELDS:
        return None
    return FIELDS[name].opposite_of or (f"not_{name}" if f"not_{name}" in FIELDS else None)


def host_term(name: str) -> str:
    """A stored host, as a filter that finds it. Filters give `,` and `*` a meaning of their own."""
    return name.replace(",", "%2C").replace("*", "%2A")


def quoted(text: str, marks: str = ",") -> str:
    """A name or a value as one item of a list."""
    is_plain = text == text.strip() and not any(mark in text for mark in marks + "\"'")
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def name_term(name: str) -> str:
    """As the start of a condition."""
    return quoted(name, "=!<>~")


def value_term(text: str) -> str:
    """As one value of a condition, whatever it holds."""
    return quoted(text, ",=~@{*")


def _equated(condition: str) -> str | None:
    try:
        name, operator, _ = parts_of(condition)
    except UsageError:
        return None  # The question will say what is wrong with it.
    return column_name(name) if operator == "=" else None


def _as_typed(name: str, value: str) -> str:
    return value.replace(NO_EXTENSION, "") if name in _EXTENSIONS else value


def _number(name: str, text: str) -> int:
    digits = text.strip()
    if not (digits.isdecimal() and len(digits) <= _LARGEST_DIGITS):
        raise UsageError(f"{text!r} will not do for {name}. Give a whole number, 0 or more.")
    return int(digits)
