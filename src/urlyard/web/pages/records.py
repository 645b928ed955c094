"""The records, with the cells that were kept beside each URL."""

from collections.abc import Sequence
from typing import Any

from urlyard.api import Yard, scope_of
from urlyard.web.agents import agent_labels, is_agent
from urlyard.web.catalogue import Catalogue, as_named
from urlyard.web.notices import side_by_side
from urlyard.web.pages.overview import activity_of
from urlyard.web.questions import Asked
from urlyard.web.view import View, quoted

_FIRST = ("time", "status", "method", "client", "bytes", "mime", "agent")
_USUAL_COLUMNS = 6


def every_record(view: View) -> Asked:
    fields = view.columns and ",".join(map(quoted, dict.fromkeys(["url", *view.columns])))
    return Asked("records", view, options={"redact": True, "fields": fields, **view.order})


def usual_columns(catalogue: Catalogue, view: View) -> list[str]:
    names = [*catalogue.of_records(view)]
    in_order = dict.fromkeys([*(name for name in _FIRST if name in names), *names])
    several = len({column.source_id for column in catalogue.selected(view)}) > 1
    return [*in_order][:_USUAL_COLUMNS] + ["source"] * several


def labels_in(yard: Yard, rows: Sequence[Any], columns: Sequence[str]) -> dict[str, str]:
    agents = (row[name] for name in filter(is_agent, columns) for row in rows)
    return agent_labels(lambda: scope_of(yard, {}), agents)


def records(yard: Yard, view: View, catalogue: Catalogue) -> dict[str, Any]:
    if not (kept := catalogue.of_records(view)):
        return {"columns": None}
    columns = [name for name in view.columns or usual_columns(catalogue, view) if name != "url"]
    fields = [quoted(name) for name in dict.fromkeys(["url", *columns])]
    as_shown = view.to(fields=[*map(quoted, columns)] or "url")
    asked = every_record(as_shown)
    answers = side_by_side(
        page=lambda: asked.page(yard, view, fields=fields, redact=False),
        summary=lambda: activity_of(yard, view, view.filters),
    )
    return {
        **answers,
        "as_shown": as_shown,
        "labels": labels_in(yard, answers["page"].rows, columns),
        "columns": columns,
        "narrowing": [
            n for n, c in kept.items() if n == c.name and c.slot not in ("time", "bytes")
        ],
        "choices": {"Columns": as_named(kept), "Read from": as_named(["source", "file", "line"])},
        "asked": asked,
    }
