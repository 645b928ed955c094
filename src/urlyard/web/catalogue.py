"""The store's sources and columns, as the choices that a form offers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from urlyard.api import Yard, scope_of
from urlyard.outputs.table import is_label
from urlyard.store.catalogue import KeptColumn
from urlyard.store.sources import names_meant
from urlyard.support.escape import unescape_text
from urlyard.web.view import View

_MOST_SOURCES_OFFERED = 12
Choices = dict[str, dict[str, str]]
"""Under each heading, the names of values with their labels."""


@dataclass(frozen=True)
class Catalogue:
    sources: dict[str, int] = field(default_factory=dict)
    columns: Sequence[KeptColumn] = ()
    views: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The sources and views that each saved view selects."""

    @property
    def origins(self) -> list[str]:
        """What may stand where a source's name does."""
        return [*self.sources, *self.views]

    def selected(self, view: View) -> list[KeptColumn]:
        ids = {*self.source_ids(view.values("source"))}
        return [column for column in self.columns if column.source_id in ids]

    def source_ids(self, names: Sequence[str]) -> Iterator[int]:
        for name in names or ["*"]:
            if name in self.views:
                yield from self.source_ids(self.views[name])
            else:
                yield from (self.sources[each] for each in names_meant(name, self.sources))

    def has_times(self, view: View) -> bool:
        return any(column.slot == "time" for column in self.selected(view))

    def prefixed(self, column: KeptColumn) -> str:
        source = next(name for name, n in self.sources.items() if n == column.source_id)
        return f"{source}.{column.name}"

    def of_records(self, view: View) -> dict[str, KeptColumn]:
        """By bare name, unless the selected sources disagree on the column's type."""
        selected = self.selected(view)
        types = {(column.name, column.type) for column in selected}
        is_agreed = {name: sum(name == other for other, _ in types) == 1 for name, _ in types}
        return {c.name if is_agreed[c.name] else self.prefixed(c): c for c in selected}

    def of_conditions(self, view: View) -> dict[str, list[str]]:
        """Groups of names for `where`."""
        prefixed = [*(f"{name}.hits" for name in self.origins), *map(self.prefixed, self.columns)]
        return {
            "Records": [*self.of_records(view)],
            "URLs": ["hits", *self.times(view), "depth"],
            "URLs, by one source": prefixed if self._has_few_sources else [],
        }

    def of_urls(self, view: View) -> Choices:
        """The values that a URL has one of. A log's columns follow the filters."""
        own = self.of_records(view)
        by_source: Choices = {}
        if self._has_few_sources:
            own = {name: column for name, column in own.items() if column.slot}
            by_source["Hits in"] = {f"{source}.hits": source for source in self.origins}
            for source, number in self.sources.items():
                kept = (c for c in self.columns if c.source_id == number)
                names = (_summed(c.name, c) for c in kept if not (c.slot and c.name in own))
                by_source[f"From {source}"] = {f"{source}.{name}": name for name in names}
        summed = (_summed(name, column) for name, column in own.items() if column.slot != "time")
        return {
            "URL": as_named(["hits", "host", "domain", "path", "query", "ext", "depth", "sources"]),
            "Records": as_named([*self.times(view), *summed]),
            **by_source,
        }

    def times(self, view: View) -> list[str]:
        return ["first_seen", "last_seen"] if self.has_times(view) else []

    @property
    def _has_few_sources(self) -> bool:
        return 1 < len(self.origins) <= _MOST_SOURCES_OFFERED


def as_named(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


@contextmanager
def holding(yard: Yard) -> Iterator[Catalogue]:
    """Meanwhile an embedded store stays open, so that a page's questions share what it has read."""
    with scope_of(yard, {}) as scope:
        sources = {unescape_text(name): number for name, number in scope.names.sources.items()}
        views = {
            unescape_text(n): saved.get("source", ()) for n, saved in scope.names.views.items()
        }
        yield Catalogue(sources, [c for c in scope.names.catalogue if c.filled], views)


def _summed(name: str, column: KeptColumn) -> str:
    if column.type != "number":
        return f"{name}:distinct" if column.slot == "client" else name
    # Fractions are mostly rates or positions, which do not add up.
    return f"{name}:last" if is_label(column.name) or column.scale else f"{name}:sum"
