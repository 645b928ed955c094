"""Saving a view, and writing its filters out."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from urlyard.errors import UsageError
from urlyard.query.fields.names import Names
from urlyard.query.filters import FILTERS, select, select_saved
from urlyard.query.filters.declaration import Takes
from urlyard.query.filters.operands import with_its_lists_read
from urlyard.query.scope.asking import EXACT, NO_MORE, prepared, view_reader
from urlyard.query.scope.probes import explain_the_answer
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import portable
from urlyard.store.sources import source_ids
from urlyard.store.store import Store
from urlyard.store.views import put_view, saved_views
from urlyard.support.arguments import require_text
from urlyard.support.escape import escape

_LONGEST_NAME = 200
_VALUES_SHOWN = 10
_CHARACTERS_SHOWN = 200


class SavedView(NamedTuple):
    urls: int
    """How many it has now."""
    replaced: bool


def save_view(store: Store, name: str, filters: Mapping[str, Any]) -> SavedView:
    """A view that could not be used is not saved."""
    stored = escape(name := require_text(name))
    if not name or name != name.strip() or "*" in name or len(stored) > _LONGEST_NAME:
        raise UsageError(
            f"{name[:_LONGEST_NAME]!r} cannot name a view. Give up to {_LONGEST_NAME} characters, "
            "with no * and no space at either end."
        )
    saved = _to_save(filters)
    selection = select_saved(saved)
    with store.write() as session, Scope(session, store.settings.memory) as scope:
        if stored in source_ids(session):
            raise UsageError(f"{name!r} is the name of a source. Give the view another name.")
        was_there = stored in saved_views(session)
        put_view(session, name, saved)
        # As a question would use it, so that one that refers to itself is found.
        Names(session, {}, scope.definitions, view_reader(scope, selection)).origin([name])
        prepared(scope, selection, EXACT, NO_MORE, session)
        urls = scope.count(portable("SELECT count(*) FROM {urls} u", urls=scope.urls()))
        explain_the_answer(scope)
    return SavedView(urls, was_there)


def _to_save(filters: Mapping[str, Any]) -> dict[str, Any]:
    """With the values of each @FILE, so that the view means the same in any folder or machine."""
    saved = dict(select(filters).given)
    if not saved.keys() - {"timezone"}:
        raise UsageError(
            "A view needs filters, as in --source logs --where agent.bot=Googlebot. "
            "`urlyard sources` shows those of the saved views."
        )
    for declared in map(FILTERS.__getitem__, saved):
        if declared.reads_files or declared.name == "limit":
            raise UsageError(
                f"A view cannot hold {declared.flag}. Give it to each question that needs it."
            )
        if declared.takes is Takes.CONDITIONS:
            saved[declared.name] = [*map(with_its_lists_read, saved[declared.name])]
    return saved


def as_typed(filters: Mapping[str, Any]) -> str:
    """A view's filters as options, with long lists cut short."""

    def words() -> Iterator[str]:
        for name, given in filters.items():
            values = given if isinstance(given, list) else [given]
            for text in map(str, values[:_VALUES_SHOWN]):
                yield FILTERS[name].flag
                if given is not True:
                    is_cut = len(text) > _CHARACTERS_SHOWN
                    yield shlex.quote(text[:_CHARACTERS_SHOWN] + "..." * is_cut)
            if len(values) > _VALUES_SHOWN:
                yield f"(and {len(values) - _VALUES_SHOWN:,} more)"

    return " ".join(words())
