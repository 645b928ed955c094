"""The span of time before the selected one, which `top --compare` sets beside it."""

from datetime import UTC, datetime, time, timedelta

from urlyard.errors import UsageError
from urlyard.query.filters import select
from urlyard.query.scope import hit_rows
from urlyard.query.scope.conditions import Selection
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import portable
from urlyard.support.arguments import age_of
from urlyard.support.stream import ZonedTime


def span_before(scope: Scope) -> Selection:
    """The same filters, for an equal span that ends at --since."""
    times, given = scope.names.times, scope.selection.given
    bounds = {each.is_start: each.bound for each in scope.on_records if each.bound}
    since, now = bounds[True], datetime.now(UTC).replace(tzinfo=None)
    if False in bounds or age_of(given["since"]) is not None:
        start = _start_before(since, bounds.get(False, now), times)
    else:
        start = _start_before_an_open_span(scope, since, now)
    if any(start < own for each in scope.names.slices for own in each.starts):
        raise UsageError(
            "A selected view has a --since of its own, which leaves out some of the span that "
            "--compare looks back on. Select its source, or save the view without --since."
        )
    return select({**given, "since": f"{start.isoformat()}Z", "until": f"{since.isoformat()}Z"})


def _start_before(since: datetime, until: datetime, times: ZonedTime) -> datetime:
    """Whole days go by the zone's clocks, so that a week stays seven days when they change."""
    first, last = times.local(since), times.local(until)
    try:
        if first.time() == last.time() == time():
            return _in_utc(first - (last - first))
        return since - (until - since)
    except OverflowError:
        raise UsageError("The span before that one starts before the year 1. Shorten it.") from None


def _start_before_an_open_span(scope: Scope, since: datetime, now: datetime) -> datetime:
    """It may end now, or with the last day that has records. Stop if that makes a difference."""
    times = scope.names.times
    query = portable(
        "SELECT max({r.time}) FROM record r WHERE {chosen}",
        chosen=hit_rows.from_sources(scope.names.selected_ids),
    )
    last = scope.rows(query)[0][0]
    last_day = times.local(max(last or since, since)).replace(hour=0, minute=0, second=0)
    next_day = last_day.replace(microsecond=0) + timedelta(days=last_day.year < 9999)
    if _in_utc(next_day) > now:
        return _start_before(since, _in_utc(next_day) if (last or since) > now else now, times)
    early, late = (_start_before(since, end, times) for end in (now, _in_utc(next_day)))
    between = portable(
        "SELECT count(*) FROM record r WHERE {chosen} AND {r.time} >= {early} AND r.time < {late}",
        chosen=hit_rows.from_sources(scope.names.selected_ids),
        early=early,
        late=late,
    )
    if scope.count(between):
        raise UsageError(
            "--compare needs to know where the span ends: now, or with the last record. "
            f"Add --until {next_day:%Y-%m-%d} for the last record's day, or --until 0d for now."
        )
    return late


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
