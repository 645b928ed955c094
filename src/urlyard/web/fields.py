"""The shared filters, as the fields of a form."""

import re
from collections.abc import Iterable
from functools import cache
from zoneinfo import available_timezones

from urlyard.dns.statuses import FAILURES, Status
from urlyard.query.filters import FILTERS

# A form sends its blank fields too, so "" cannot stand for this as it does on the command line.
NO_EXTENSION = "(none)"
DID_NOT_RESOLVE = ",".join(status for status in Status if status is not Status.OK)

DNS_REASONS = {
    Status.NXDOMAIN: "no such name",
    Status.NODATA: "the name has no address",
    **dict.fromkeys(FAILURES, "the look-up failed"),
}

FIELDS = {name: each for name, each in FILTERS.items() if not each.reads_files}
NAME_SOURCES = {
    name for name, each in FIELDS.items() if each.group == "Source" and each.is_repeatable
}
ALWAYS_IN_THE_FORM = ("domain", "path_prefix", "ext", "source", "dns")
WITH_TIMES = ("since", "until")
ZONE = "timezone"
"""It selects nothing, so it is picked beside the timeline."""
_PLACE = re.compile("(Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific)/")
GROUPS = {
    title: [
        each
        for name, each in FIELDS.items()
        if each.group == title and not name.startswith("not_") and each.metavar and name != ZONE
    ]
    for title in dict.fromkeys(each.group for each in FIELDS.values())
}
"""Those that take a value, without their opposites."""
OPERATORS = {
    "is": "is",
    "is not": "is not",
    "contains": "contains",
    "lacks": "does not contain",
    "=": "is one of",
    "!=": "is none of",
    "~": "matches",
    "!~": "does not match",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is over",
    "<": "is under",
}


def in_form_order(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    places = {name: place for place, name in enumerate(FIELDS)}
    return sorted(pairs, key=lambda pair: places.get(pair[0], len(places)))


@cache
def zones() -> list[str]:
    """The names of places, without the many older names for them."""
    return ["UTC", *sorted(name for name in available_timezones() if _PLACE.match(name))]
