"""The list of URLs, and one URL's sightings."""

from typing import Any

from urlyard.api import Yard
from urlyard.web.charts import summarise
from urlyard.web.paging import by_key, by_position, rows_wanted
from urlyard.web.view import View, host_term

_FIELDS = ("id", "url", "host")
_SEARCHES = {"contains", "match", "param"}
# Up to this many matches, counting them by id is cheaper than searching again.
_FEW = 1000


def urls(yard: Yard, view: View) -> dict[str, Any]:
    filters, after, wanted = view.filters, view.number("after"), rows_wanted(view)
    look_ahead = not after and bool(filters.keys() & _SEARCHES)
    rows = list(yard.export(_FIELDS, after=after, limit=_FEW if look_ahead else wanted, **filters))
    if look_ahead and len(rows) < _FEW:
        filters = {"id": [row.id for row in rows]}
    return {
        "page": by_key(view, rows[:wanted]),
        # Only the first page counts, so that a later one costs no more than its own rows.
        "summary": None if after else summarise(yard.stats(**filters), view),
        "command": view.command(yard.name, "export", "--redact"),
    }


def url(yard: Yard, view: View) -> dict[str, Any]:
    if not view.get("url"):
        view.need("id")
    fields = "id,url,scheme,host,port,path,query,fragment,domain,hits"
    found = next(iter(list(yard.export(fields, limit=1, **view.filters))), None)
    if found is None:
        return {"found": None}
    same: dict[str, Any] = {"id": found.id, "host": host_term(found.host)}
    return {
        "found": found,
        "page": by_position(view, lambda count: yard.sightings(**same, limit=count)),
        "command": View.of({"id": found.id}).command(yard.name, "sightings"),
    }
