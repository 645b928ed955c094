"""The filters that every question shares. Each is declared once, in the file of its group."""

from collections.abc import Iterator, Mapping
from typing import Any

from urlyard.errors import UrlyardError, UsageError
from urlyard.query.filters import dns, hosts, records, robots, shapes, slips, sources, urls
from urlyard.query.filters.declaration import Filter, Made, Takes
from urlyard.query.filters.given import Given, given_to
from urlyard.query.filters.lists import files_refused
from urlyard.query.scope.conditions import (
    Condition,
    Context,
    OnUrl,
    Plan,
    Planned,
    Probe,
    Selection,
    SourceOnly,
)
from urlyard.query.sql.templates import portable
from urlyard.store.catalogue import COMMON_TYPES
from urlyard.store.statement import Sql

_GROUPS = (
    records.GROUP,
    hosts.GROUP,
    urls.GROUP,
    shapes.GROUP,
    sources.GROUP,
    dns.GROUP,
    robots.GROUP,
)


_NEGATED = {
    "Contains": "Does not contain",
    "Host contains": "Host does not contain",
    "Address contains": "Address does not contain",
    "Matches": "Does not match",
    "Path starts": "Path does not start",
    "Has a secret": "Has no secret",
}


def _negated(label: str) -> str:
    inside_a_sentence = label if label[1].isupper() else label[0].lower() + label[1:]
    return _NEGATED.get(label, f"Not {inside_a_sentence}")


def _with_opposites() -> Iterator[Filter]:
    for declared in (each for group in _GROUPS for each in group):
        yield declared
        if declared.has_opposite:
            yield declared._replace(
                name=f"not_{declared.name}",
                help=f"The opposite of {declared.flag}.",
                label=_negated(declared.label),
                opposite_of=declared.name,
            )


FILTERS = {each.name: each for each in _with_opposites()}


def select(filters: Mapping[str, Any]) -> Selection:
    """Check and normalise filters. None, or a false switch, means that one is not used."""
    values: dict[str, Any] = {}
    plans: list[Plan] = []
    for name, value in filters.items():
        if isinstance(value, Selection):
            # Its conditions must hold too, where repeating a filter would mean "or".
            values[name] = value
            plans += value.plans
            continue
        declared = _declared(name, value)
        if value is None or (declared.takes is Takes.SWITCH and not value):
            continue
        given = given_to(declared, value)
        values[name] = given.value
        plans += [_slips_plan(declared, *each) for each in given.slips.items()]
        if declared.takes is Takes.CONDITIONS and declared.opposite_of:
            # Each leaves its own URLs out, though they share a prefix.
            plans += [_plan(declared, Given([each])) for each in given.value]
        else:
            plans.append(_plan(declared, given))
    return Selection(values, plans, select_saved)


def select_saved(filters: Mapping[str, Any]) -> Selection:
    """A view's. Someone else may have saved it, so it opens no file."""
    with files_refused():
        return select(filters)


def needs_a_store(name: str) -> bool:
    """Whether a filter is about more than a URL and the row that it stands in."""
    declared = FILTERS[FILTERS[name].opposite_of or name]
    groups = (sources.GROUP.title, dns.GROUP.title)
    return declared.name in ("id", "trap") or declared.group in groups


def with_lists_read(filters: Mapping[str, Any]) -> dict[str, Any]:
    """The same filters, with each file's values in the place of its name."""
    return {
        name: given_to(FILTERS[name], value).value
        if value is not None and _declared(name, value).is_repeatable
        else value
        for name, value in filters.items()
    }


def _declared(name: str, value: Any) -> Filter:
    if name in FILTERS:
        return FILTERS[name]
    from difflib import get_close_matches

    close = get_close_matches(name, FILTERS, n=1)
    remedy = f"For a kept column, give where={f'{name}={value}'!r}."
    if close and name not in COMMON_TYPES:
        remedy = f"Did you mean {close[0]!r}?"
    raise UsageError(f"There is no filter named {name!r}. {remedy}")


def _plan(declared: Filter, given: Given) -> Plan:
    made = declared.make(given.value)
    values = declared.commonest and portable(
        "SELECT {value} AS value FROM {every_url} u", value=declared.commonest
    )

    def plan(context: Context) -> list[Planned]:
        planned = _planned(made, context)
        if declared.warns_of_no_match:
            typed = f"{FILTERS[declared.opposite_of or declared.name].flag} {given.typed}".strip()
            planned += [Probe(each, typed, values) for each in _conditions(planned)]
        if declared.opposite_of:
            planned = [each.negated() for each in planned]
        return [each for each in planned if not isinstance(each, SourceOnly) or each.is_applied]

    return plan


def _slips_plan(declared: Filter, text: str, slip: UrlyardError) -> Plan:
    try:
        made = declared.make([text])
    except UsageError as error:
        if "*" in text:
            raise  # The filter's own message names its own remedy.
        raise slip from error
    return lambda context: slips.probes_of(slip, lambda: _conditions(_planned(made, context)))


def _planned(made: Made, context: Context) -> list[Planned]:
    if made is None:
        return []
    if callable(made):
        return [*made(context)]
    return [OnUrl(made) if isinstance(made, Sql) else made]


def _conditions(planned: list[Planned]) -> list[Condition]:
    return [each for each in planned if isinstance(each, Condition)]
