"""All that is known of one URL."""

from collections.abc import Iterable
from typing import Any

from urlyard.api import Yard
from urlyard.parse.entry import MAX_HOST_BYTES, host_of
from urlyard.query.scope.doubts import SeveralNumbersError
from urlyard.web.catalogue import Catalogue
from urlyard.web.notices import collected, side_by_side
from urlyard.web.pages.records import labels_in, usual_columns
from urlyard.web.paging import by_position
from urlyard.web.questions import Asked
from urlyard.web.text import linkable
from urlyard.web.url_addresses import NAMES, url_meant
from urlyard.web.view import View, host_term, link, quoted

_LATEST_RECORDS = 10
_SOURCES_SIDE_BY_SIDE = 12


def url(yard: Yard, view: View, catalogue: Catalogue) -> dict[str, Any]:
    """Its records obey the filters. The rest is shown whole, in the view's time zone."""
    with collected():
        stored = url_meant(yard, view)
    if stored is None:
        return {"found": None}
    fields = "id,url,scheme,host,port,path,query,fragment,domain,hits,sources"
    (found,) = yard.export(fields, url=stored)
    carried = view.to("/urls", **dict.fromkeys(NAMES))
    same: dict[str, Any] = {"id": found.id, "host": host_term(found.host)}
    recorded = [name for name in found.sources if catalogue.selected(link("/", source=name))]
    own = link("/records", source=recorded or found.sources)
    columns = usual_columns(catalogue, own)
    latest = {"sort": "time"} if catalogue.has_times(own) else {"reverse": True}
    selected = carried.to(
        "/records", id=found.id, source=view.values("source") or own.values("source")
    )
    records = Asked("records", selected, options={"fields": [*map(quoted, columns)], **latest})
    zoned = {**same, **carried.only("timezone").filters}
    answers = side_by_side(
        page=lambda: by_position(view, lambda count: yard.sightings(**same, limit=count)),
        values=lambda: _by_source(yard, catalogue, found.sources[:_SOURCES_SIDE_BY_SIDE], zoned),
        records=lambda: (
            list(records.ask(yard, limit=_LATEST_RECORDS))
            if columns and catalogue.selected(view)
            else []
        ),
        variants=lambda: list(yard.export("url,hits,sources", url=[*_variants(found.url)])),
    )
    among_values = len({*recorded} & {*found.sources[:_SOURCES_SIDE_BY_SIDE]})
    return {
        **answers,
        "found": found,
        # With one record in each source, the values have said it all.
        "has_history": len(answers["records"])
        > (0 if carried.chosen else min(among_values, _LATEST_RECORDS - 1)),
        "carried": carried,
        "labels": labels_in(yard, answers["records"], columns),
        "columns": columns,
        "all_records": carried.to("/records", **_naming(found), **latest),
        "asked": Asked("sightings", link("/", **_naming(found))),
    }


def _naming(found: Any) -> dict[str, Any]:
    return {"url": found.url} if linkable(found.url) else {"id": found.id}


def _by_source(
    yard: Yard, catalogue: Catalogue, sources: list[str], same: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    """For the name of each value, what each source has for it."""
    wanted: dict[str, tuple[str, str]] = {}
    cells: set[str] = set()
    for source in sources:
        own = link("/", source=source)
        wanted |= {f"{source}.{name}": (name, source) for name in ("hits", *catalogue.times(own))}
        names = (column.name for column in catalogue.selected(own) if column.slot != "time")
        latest = {f"{source}.{name}": (name, source) for name in names}
        wanted |= latest
        cells |= latest.keys()
    try:
        rows = list(yard.export([*map(quoted, wanted)], **same))
    except SeveralNumbersError:
        # No record is the latest, and the page lists them below.
        wanted = {name: place for name, place in wanted.items() if name not in cells}
        rows = list(yard.export([*map(quoted, wanted)], **same))
    values: dict[str, dict[str, Any]] = {}
    for row in rows:
        for (name, source), value in zip(wanted.values(), row, strict=True):
            if value is not None:
                values.setdefault(name, {})[source] = value
    return values


def _variants(url: str) -> Iterable[str]:
    """With another scheme, `www.` or final slash, as sources so often differ."""
    scheme, host = url.partition(":")[0], host_of(url)
    start = f"{scheme}://{host}/"
    has_opposites = host[-1].isalpha() and linkable(url) and len(f"www.{host}") <= MAX_HOST_BYTES
    if scheme not in ("http", "https") or not url.startswith(start) or not has_opposites:
        return set()
    path, mark, query = url[len(start) - 1 :].partition("?")
    bare_host, bare_path = host.removeprefix("www."), path.removesuffix("/")
    return {
        f"{scheme}://{www}{bare_host}{each}{mark}{query}"
        for scheme in ("http", "https")
        for www in ("", "www.")
        for each in (bare_path or "/", bare_path + "/")
    } - {url}
