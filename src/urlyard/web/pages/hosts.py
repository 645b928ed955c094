"""Hosts and their addresses."""

from typing import Any

from urlyard.api import Yard
from urlyard.web.catalogue import Catalogue
from urlyard.web.charts import directory_chart
from urlyard.web.notices import collected, side_by_side
from urlyard.web.pages.overview import activity_of
from urlyard.web.questions import Asked
from urlyard.web.view import View, host_term

_ROWS = 15
_DIRECTORIES = 10


def every_host(view: View) -> Asked:
    return Asked("hosts", view)


def hosts(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    asked = Asked("top", view, ["host"], {"n": 0})
    page = asked.page(yard, view)
    return {"page": page, "statuses": _dns_statuses(yard, page.rows), "asked": asked}


def _dns_statuses(yard: Yard, ranked: list[Any]) -> dict[str, str | None]:
    if not ranked or not list(yard.lookups(limit=1)):
        return {}
    return {row.name: row.dns for row in yard.hosts(host=[host_term(row.value) for row in ranked])}


def host(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    asked = view.need("name")
    # The filter finds the host with and without a final dot.
    both = yard.hosts(host=asked)
    found = min(both, key=lambda row: row.name.endswith(".") != asked.endswith("."), default=None)
    if found is None:
        return {"found": None}
    name, ips = host_term(found.name), getattr(found, "addresses", [])
    urls = view.to("/urls", host=name)
    filters = urls.filters
    answers = side_by_side(
        patterns=lambda: list(yard.patterns(_ROWS + 1, **filters)),
        summary=lambda: activity_of(yard, view, filters),
        tree=lambda: list(yard.tree(n=_DIRECTORIES, **filters)),
        params=lambda: list(yard.params(limit=_ROWS + 1, **filters)),
        mixed=lambda: found.idn_flag and _mixes_scripts(yard, name),
        lookups=lambda: list(yard.lookups(host=name)) if getattr(found, "dns", None) else [],
        addresses=lambda: ips and list(yard.addresses(**filters)),
        neighbours=lambda: ips and list(yard.top("host", _ROWS + 2, ip=ips)),
    )
    answers["tree"] = directory_chart(answers["tree"], urls, view)
    answers["neighbours"] = [row for row in answers["neighbours"] if row.value != found.name]
    return {"found": found, "most": _ROWS, "urls": urls, **answers}


def _mixes_scripts(yard: Yard, name: str) -> bool:
    # That no host does is no news to the visitor.
    with collected():
        return bool(list(yard.hosts(host=name, mixed_script=True)))


def addresses(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    asked = Asked("addresses", view)
    return {"page": asked.page(yard, view), "asked": asked}


def address(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    selected = view.to("/", ip=view.need("ip"), limit=None)
    found = next(iter(list(yard.addresses(**selected.filters, limit=1))), None)
    if found is None:
        return {"found": None}
    asked = Asked("top", selected, ["host"], {"n": 0})
    page = asked.page(yard, view)
    statuses = _dns_statuses(yard, page.rows)
    return {"found": found, "page": page, "statuses": statuses, "asked": asked}
