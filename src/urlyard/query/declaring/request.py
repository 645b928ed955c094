"""One asking of a question: the store, the filters and the shared options."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from urlyard.errors import UsageError
from urlyard.query.filters import select
from urlyard.query.scope.asking import NO_MORE, Needs, check_names, open_scope
from urlyard.query.scope.conditions import Selection
from urlyard.query.scope.probes import watched
from urlyard.query.scope.relations import Scope
from urlyard.query.scope.sameness import Sameness
from urlyard.result import Result
from urlyard.store.backend import Session
from urlyard.store.store import Store
from urlyard.support.arguments import Texts
from urlyard.support.stream import Stream

if TYPE_CHECKING:
    from urlyard.query.shaping.shape import Shape


def not_on_spark(what: str) -> UsageError:
    return UsageError(f"{what} does not run on Spark. Leave out --spark to run it here.")


class Cluster(Protocol):
    """What Spark offers to the questions that run on it."""

    def require_filters(self, selection: Selection) -> None: ...

    def session(self) -> AbstractContextManager[Session]: ...

    def scope(self, selection: Selection) -> AbstractContextManager[Scope]: ...

    def write_shards(
        self, selection: Selection, export: Any, folder: str, format: str | None, exact: bool
    ) -> None: ...


@dataclass(frozen=True)
class Request:
    store: Store
    filters: Mapping[str, Any]
    options: Mapping[str, Any]
    """The values of the shared options, by name."""
    cluster: Cluster | None = None
    """Only if the user named one, and the question declares that it runs on Spark."""

    @cached_property
    def selection(self) -> Selection:
        return select(self.filters)

    @cached_property
    def sameness(self) -> Sameness:
        names = ("ignore", "ignore_param", "strip", "strip_param")
        return Sameness.of(*map(self.options.get, names))

    def shape(self, fields: Texts) -> Shape:
        from urlyard.query.shaping.shape import Shape

        template, sort = self.options.get("template"), self.options.get("sort")
        switches = (bool(self.options.get(name)) for name in ("reverse", "unicode"))
        return Shape.of(fields, template, sort, *switches)

    def rows(self, query: Callable[[Scope], Stream], needs: Needs = NO_MORE) -> Result[Any]:
        """A result that runs `query` each time it is read. A wrong option is refused at once."""
        self.check(needs)

        @contextmanager
        def stream() -> Iterator[Stream]:
            with self.scope(needs) as scope:
                answer = query(scope)
                if needs.dimension:
                    answer = replace(answer, holds={"value": needs.dimension, **answer.holds})
                yield (
                    replace(answer, lists_zeros=True)
                    if needs.always_has_rows
                    else watched(scope, answer)
                )

        return Result(stream)

    def scope(self, needs: Needs = NO_MORE) -> AbstractContextManager[Scope]:
        if self.cluster is None:
            return open_scope(self.store, self.selection, self.sameness, needs)
        self.check(needs)
        return self.cluster.scope(self.selection)

    def check(self, needs: Needs = NO_MORE) -> None:
        selection, sameness = self.selection, self.sameness
        if self.cluster is None:
            check_names(self.store, selection, needs)
        elif sameness:
            raise not_on_spark("--strip" if sameness.stripped else "--ignore")
        else:
            self.cluster.require_filters(selection)
