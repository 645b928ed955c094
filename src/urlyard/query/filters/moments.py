"""A point in time, as --since, --until and --where take it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from urlyard.errors import UsageError
from urlyard.readers.values.one_value import YEAR_OR_MONTH, read_time
from urlyard.support.arguments import age_of
from urlyard.support.stream import ZonedTime

_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")


def moment(text: str, times: ZonedTime) -> datetime:
    """In UTC, with no zone attached, as the store keeps it. A date is its first instant."""
    text = text.strip()
    with suppress(ValueError, OverflowError):
        if (age := age_of(text)) is not None:
            return (datetime.now(UTC) - age).replace(tzinfo=None)
    if found := read_time(text, times.zone):
        return found
    raise UsageError(
        f"{text!r} is not a time, or can be read two ways. Give a date such as 2026-11-03, "
        "a time such as 2026-11-03T14:30, or an age such as 7d."
    )


def end_of(text: str, times: ZonedTime) -> datetime | None:
    """The first instant after a year, a month or a day. None for any other moment."""
    try:
        if short := YEAR_OR_MONTH.fullmatch(text):
            years, month = divmod(int(short[2] or 12), 12)
            following = date(int(short[1]) + years, month + 1, 1)
        elif _DAY.fullmatch(text):
            following = date.fromisoformat(text) + timedelta(days=1)
        else:
            return None
    except (ValueError, OverflowError):
        # 9999-12-31 stands for "never" in many exports.
        return datetime.max if text.startswith("9999") else None
    return moment(following.isoformat(), times)


def require_a_span(since: str, until: str, times: ZonedTime) -> None:
    start, stop = moment(since, times), moment(until, times)
    if start > stop:
        raise UsageError(f"--since {since} is later than --until {until}. Swap them.")
    if start == stop and (end := end_of(until, ZonedTime())):
        raise UsageError(
            f"--until {until} ends the span where --since starts it, so it is empty. "
            f"For all of {until}, give --until {end:%Y-%m-%d}."
        )
