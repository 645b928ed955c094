"""The list of URLs."""

from typing import Any

from urlyard.api import Yard
from urlyard.web.catalogue import Catalogue
from urlyard.web.notices import collected, side_by_side
from urlyard.web.pages.overview import summary_of
from urlyard.web.pages.records import labels_in
from urlyard.web.paging import Page, by_id, by_position
from urlyard.web.questions import Asked
from urlyard.web.search import stored_url
from urlyard.web.view import View, link, quoted

_DOWNLOADED = ("host", "domain", "path", "query", "hits")
_SEARCHES = {"contains", "match", "param", "pattern"}
# Up to this many matches, finding them by id is cheaper than searching again.
_FEW = 1000


def as_lines(view: View) -> Asked:
    return Asked("export", view, options={"redact": True, **view.order, **view.ignored})


def as_a_table(view: View) -> Asked:
    fields = ",".join(map(quoted, dict.fromkeys(["url", *(view.columns or _DOWNLOADED)])))
    return Asked("export", view, options={**as_lines(view).options, "fields": fields})


def urls(yard: Yard, view: View, catalogue: Catalogue) -> dict[str, Any]:
    choices = catalogue.of_urls(view)
    usual = ["hits", *(n for n in ("status:last", "last_seen") if n in choices["Records"])]
    columns = [name for name in view.columns or usual if name != "url"]
    as_shown = view.to(fields=[*map(quoted, columns)] or "url")
    table = {"columns": columns, "choices": choices, "as_shown": as_shown, "asked": as_lines(view)}
    answers = (_in_groups if view.ignored else _one_by_one)(yard, view, columns)
    if not answers["page"].rows and view.pairs == (("contains", view.get("contains")),):
        answers["instead"] = stored_url(yard, view.get("contains"), link("/urls"))
    return {**answers, **table, "labels": labels_in(yard, answers["page"].rows, columns)}


def _in_groups(yard: Yard, view: View, columns: list[str]) -> dict[str, Any]:
    """A group's values come from all its URLs, so they cannot be fetched by the id of one."""
    fields = [quoted(name) for name in dict.fromkeys(["url", *columns])]
    answers = side_by_side(
        page=lambda: as_lines(view).page(yard, view, fields=fields, redact=False),
        total=lambda: yard.count(**view.filters, **view.ignored),
    )
    return {**answers, "summary": None}


def _one_by_one(yard: Yard, view: View, columns: list[str]) -> dict[str, Any]:
    is_later = bool(view.number("skip") or view.number("after"))
    filters = listed = view.filters
    if filters.keys() & _SEARCHES:
        ids = [row.id for row in yard.export("id", limit=_FEW, **filters)]
        if len(ids) < _FEW:
            filters = listed = _only(ids, filters)
        elif not (is_later or view.order):
            listed = _only(ids, filters)
    return side_by_side(
        page=lambda: _listed(yard, view, listed, columns),
        # Only the first page has charts, so that a later one costs little more than its rows.
        summary=lambda: None if is_later else summary_of(yard, view, filters),
        total=lambda: yard.count(**filters) if is_later else None,
    )


def _listed(yard: Yard, view: View, filters: dict[str, Any], columns: list[str]) -> Page:
    """First which URLs, and then the values of only those."""
    if view.order:
        page = by_position(
            view, lambda count: yard.export("id", limit=count, **view.order, **filters)
        )
    else:
        page = by_id(
            view, lambda after, count: yard.export("id", after=after, limit=count, **filters)
        )
    ids = [row.id for row in page.rows]
    fields = [quoted(name) for name in dict.fromkeys(["id", "url", *columns])]
    # Its warnings would count only this page's URLs.
    with collected():
        rows = {row.id: row for row in yard.export(fields, **_only(ids, filters))}
    page.rows[:] = [rows[number] for number in ids if number in rows]
    return page


def _only(ids: list[int], filters: dict[str, Any]) -> dict[str, Any]:
    """The other filters stay, since they say which hits and records count."""
    return {name: filters[name] for name in filters if name not in _SEARCHES} | {"id": ids}
