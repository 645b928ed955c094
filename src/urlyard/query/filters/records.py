"""Filters on records: by any value's name, and by time."""

from urlyard.query.filters.declaration import Group, Made, Takes
from urlyard.query.scope.conditions import Context, OnRecord
from urlyard.query.sql.templates import portable, word
from urlyard.support.stream import ZonedTime

GROUP = Group("Records")


@GROUP.declare(
    "where", Takes.CONDITIONS, "'NAME OP VALUE'",
    "Meeting this condition, with =, !=, <, <=, >, >=, ~ or !~. All must hold.",
    "Condition", example="status=4xx",
)  # fmt: skip
def _where(texts: list[str]) -> Made:
    # Every command declares the filters, and few need these.
    from urlyard.query.filters.operands import Comparison
    from urlyard.query.filters.where import where

    comparisons = [Comparison.of(text) for text in texts]
    return lambda context: where(context, comparisons)


@GROUP.declare(
    "since", Takes.TIME, "TIME", "Records from this date, time or age, such as 7d.",
    "Since", example="2026-11-03, or 7d",
)  # fmt: skip
def _since(text: str) -> Made:
    return _bound(text, ">=")


@GROUP.declare(
    "until", Takes.TIME, "TIME", "Records before this date, time or age.",
    "Until", example="2026-11-04",
)  # fmt: skip
def _until(text: str) -> Made:
    return _bound(text, "<")


@GROUP.declare(
    "timezone", Takes.ZONE, "ZONE", "The zone that times are given and shown in. [default: UTC]",
    "Time zone", example="Europe/Berlin", has_opposite=False,
)  # fmt: skip
def _timezone(_: str) -> Made:
    return None


def _bound(text: str, operator: str) -> Made:
    from urlyard.query.filters.moments import moment, require_a_span

    moment(text, ZonedTime())

    def plan(context: Context) -> list[OnRecord]:
        time = context.names.time()
        at = moment(text, time.times)
        if operator == "<" and text == context.given.get("until") and "since" in context.given:
            require_a_span(context.given["since"], text, time.times)
        test = portable("{time} {op} {at}", time=time.value, op=word(operator), at=at)
        # A record with no time is on neither side.
        opposite = portable("NOT ({test})", test=test)
        return [OnRecord(test, is_start=operator == ">=", opposite=opposite, bound=at)]

    return plan
