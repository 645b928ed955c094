"""A path's pattern: the path with a placeholder for each segment that is an id, date or title."""

import re

from urlyard.errors import UsageError
from urlyard.query.sql.percent_escapes import in_upper_case, upper_path
from urlyard.query.sql.templates import analysis, word
from urlyard.store.statement import Sql

NAME = "{name}"
"""Stands for any child of a crowded directory."""
PLACEHOLDERS = ("{date}", "{int}", "{uuid}", "{slug}", "{hex}", "{value}", NAME)
COLLAPSED_LEVELS = 60
"""The levels that hold `{name}` are the bits of one number."""
PATH_PARAMETERS = ";[^/;=]+=[^/]*$"
"""Those of the last segment."""
ENDING = r"\.([0-9]?[A-Za-z][A-Za-z0-9]{0,15})$"
"""A path's extension. A version number's end, as in /v1.2, is none."""

YEAR, MONTH, DAY = "(?:19|20)[0-9][0-9]", "(?:0[1-9]|1[0-2])", "(?:0[1-9]|[12][0-9]|3[01])"
_DATE = (
    f"{YEAR}(?:-{MONTH}|{MONTH}{DAY}|[-._](?:{MONTH}|[1-9])[-._](?:{DAY}|[1-9]))"
    f"|(?:(?:{DAY}|[1-9])[-._]){{2}}{YEAR}"
)
DATE_IN_FOLDERS = f"/{YEAR}/(?:{MONTH}|[1-9])(?:/(?:{DAY}|[1-9]))?(/|$|\\.[A-Za-z]+$)"
_UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_SLUG = "[A-Za-z0-9%]+(?:[-_]+[A-Za-z0-9%]+){2,}"
# Only these outlast a name, or john.smith and jane.doe would be two kinds of file.
_FILE_TYPES = (
    "[sx]?html?|php|aspx?|ashx|jsp|cfm|cgi|do|action|js|css|json|xml|rss|txt|csv|md|pdf|docx?|xlsx?"
    "|pptx?|rtf|epub|jpe?g|png|gif|svg|webp|avif|ico|tiff?|mp[34]|wav|mov|webm|woff2?|zip|gz|exe"
)

# The plain tests come first, so that most segments meet at most one regular expression.
_SEGMENT = f"""CASE
    WHEN strlen(segment) BETWEEN 7 AND 10 AND segment < ':'
        AND regexp_full_match(segment, '{_DATE}') THEN '{{date}}'
    WHEN segment BETWEEN '0' AND ':' AND regexp_full_match(segment, '[0-9]+') THEN '{{int}}'
    WHEN contains(segment, ';') THEN regexp_replace(segment, '(;[^=;]+=)[^;]*', '\\1{{value}}', 'g')
    WHEN contains(segment, '-') OR contains(segment, '_') THEN CASE
        WHEN strlen(segment) = 36 AND regexp_full_match(segment, '{_UUID}') THEN '{{uuid}}'
        WHEN regexp_full_match(segment, '{_SLUG}') THEN '{{slug}}' ELSE segment END
    WHEN strlen(segment) >= 8 AND segment < 'g'
        AND regexp_full_match(segment, '[a-fA-F]*[0-9][0-9a-fA-F]*') THEN '{{hex}}'
    ELSE segment END"""
_ANY_NAME = f"""CASE
    WHEN segment = '' OR (segment >= '{{' AND regexp_matches(segment, '^[{{](date|int|uuid|hex)'))
        THEN segment
    WHEN contains(segment, '.') OR contains(segment, ';')
        THEN '{NAME}' || regexp_extract(segment, '(?i)(?:\\.(?:{_FILE_TYPES}))?(?:;[^=;]+=.*)?$')
    ELSE '{NAME}' END"""

_EXTENSION = analysis(
    """CASE WHEN NOT contains({u.path}, '.') THEN ''
        WHEN contains({u.path}, ';') AND regexp_matches({u.path}, {parameters}) THEN ''
        ELSE regexp_extract({u.path}, {ending}) END""",
    parameters=PATH_PARAMETERS,
    ending=ENDING,
)
_DATED = analysis(
    """CASE WHEN contains({u.path}, '/20') OR contains({u.path}, '/19')
        THEN regexp_replace({path}, {dates}, '/{{date}}\\1') ELSE {path} END""",
    path=in_upper_case(analysis("{u.path}")),
    dates=DATE_IN_FOLDERS,
)
PATTERN = analysis(
    """concat(list_aggregate(list_transform(
        string_split(({dated})[:-strlen({extension}) - 1], '/'),
        lambda segment: {segment}), 'string_agg', '/'), {extension})""",
    dated=_DATED,
    extension=_EXTENSION,
    segment=word(_SEGMENT),
)
PARAMETER_NAMES = analysis(
    """CASE WHEN contains({u.query}, '&') THEN list_aggregate(list_sort(list_distinct(
        list_transform(string_split({u.query}, '&'), lambda pair: split_part(pair, '=', 1)))),
        'string_agg', '&')
    ELSE coalesce(split_part({u.query}, '=', 1), '') END"""
)


def stored_pattern(typed: str) -> str:
    pieces = re.split(r"(\{[^{}/]*\})", typed)
    if not typed.startswith("/") or not {*pieces[1::2]} <= {*PLACEHOLDERS}:
        raise UsageError(
            f"{typed!r} is not a pattern. Give one that `patterns` prints, such as "
            f"'/item/{{int}}'. The placeholders are {', '.join(PLACEHOLDERS)}."
        )
    pieces[::2] = (upper_path("/" + text)[1:] for text in pieces[::2])
    return "".join(pieces)


def collapsed(pattern: Sql, levels: Sql | int) -> Sql:
    """With `{name}` for a name or slug at each level whose bit is set; the first is bit 0."""
    return analysis(
        """list_aggregate(list_transform(string_split({pattern}, '/'), lambda segment, n:
            CASE WHEN n BETWEEN 2 AND {most} + 1
                AND ({levels}::BIGINT >> greatest(n - 2, 0)) & 1 = 1
            THEN {any_name} ELSE segment END), 'string_agg', '/')""",
        pattern=pattern,
        levels=levels,
        most=COLLAPSED_LEVELS,
        any_name=word(_ANY_NAME),
    )
