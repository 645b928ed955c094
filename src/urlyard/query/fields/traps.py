"""Likely crawler traps: URLs of a kind that a site can make without end."""

from urlyard.query.fields.parameters import SESSION_NAMES
from urlyard.query.fields.path_patterns import (
    DATE_IN_FOLDERS,
    DAY,
    ENDING,
    MONTH,
    PARAMETER_NAMES,
    PATTERN,
    YEAR,
)
from urlyard.query.fields.url_values import UrlValue, stored
from urlyard.query.sql.templates import analysis, any_of
from urlyard.store.statement import Sql

# `sid=42` is more often a story, and `session=118` a parliament's.
_SESSION = f"(?i)[&;](?:(?:{SESSION_NAMES})[&=]|(?:sid|session)=(?:[0-9]*[^0-9&/]|[0-9]{{12}}))"

_MARK = "(?:[-/._]|%2[Ff])"
_TIME = "(?:(?:[T+]|%20)[0-9]{2}[^&/]*)?"
_MONTH_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_ANY_MONTH = f"(?:{MONTH}|[1-9]|{_MONTH_NAME})"
_ANY_DAY = f"(?:{DAY}|[1-9])"
# The last is a quarter of an hour in Unix time, which few ids or version stamps are.
_A_DAY = (
    f"{YEAR}{_MARK}{_ANY_MONTH}{_MARK}{_ANY_DAY}{_TIME}|{YEAR}{MONTH}{DAY}"
    f"|{_ANY_DAY}{_MARK}(?:{_ANY_DAY}|{_MONTH_NAME}){_MARK}{YEAR}|1[0-9]{{7}}00(?:000)?"
)
_A_MONTH = f"{YEAR}{_MARK}(?:{_ANY_MONTH}|W[0-9]{{2}})|{_ANY_MONTH}{_MARK}{YEAR}"
_PAGE = r"(?i)^(?:|[sx]?html?|php|aspx?|ashx|jsp|cfm|cgi|pl|do|action|ics)$"
# Pages 1 to 12 of `?year=2020` have the same values as its months, so only the name can tell.
_PAGING = "(?i)&(?:[a-z_-]*page[a-z_-]*|p|pg|pagina|seite)=[0-9]{1,2}\\b"
_FEWEST_IN_A_QUERY = 3
_FEWEST_DAYS = 28
_FEWEST_MONTHS = 366
_FEWEST_OF_TWELVE = 10
_NEARLY_ALL = 0.9

# `rest` is the URL without its dates. The query has an & on each side of every pair.
_DATED = """
    SELECT pattern, params, host_id, path, query, months, query <> undated_query AS is_in_query,
           concat(undated_path, undated_query) AS rest, regexp_matches(path, {day}) AS is_a_day
    FROM (SELECT *, regexp_replace(regexp_replace(path, {folders}, '/\\1'),
                                   {in_path}, '\\1\\2', 'g') AS undated_path,
                 regexp_replace(if(months IS NULL, query,
                                   regexp_replace(query, {piece}, '=&', 'g')),
                                {in_query}, '=&', 'g') AS undated_query
          FROM (SELECT *, CASE WHEN regexp_matches(query, {year}) AND regexp_matches(query, {month})
                               THEN regexp_replace(query, {year}, '=&', 'g') END AS months
                FROM (SELECT pattern, params, host_id, path,
                             regexp_replace(concat('&', query, '&'), {paging}, '\\0#', 'g') AS query
                      FROM candidate)))
    WHERE (is_in_query OR path <> undated_path)
      AND regexp_matches(regexp_extract(path, {ending}, 1), {page})
"""
# A dated article differs from the next in its title too, so each is a series of one.
# The candidates are set apart, or the planner would search the others' dates too.
_CALENDARS = """
    WITH candidate AS MATERIALIZED (
        FROM {urls} SEMI JOIN {counted} USING (pattern, params) WHERE may_have_a_date)
    SELECT s.pattern, s.params
    FROM (SELECT pattern, params, count(*) AS urls, CASE
                WHEN count(months) > 0 THEN count(DISTINCT months) >= {fewest_of_twelve}
                WHEN bool_or(is_in_query) OR regexp_matches(pattern, {word})
                    THEN count(*) >= {fewest_in_a_query}
                ELSE count(*) >= if(bool_or(is_a_day), {fewest_days}, {fewest_months})
            END AS is_long
          FROM ({dated}) GROUP BY pattern, params, host_id, rest) s
    JOIN {counted} c USING (pattern, params)
    GROUP BY s.pattern, s.params, c.urls
    HAVING sum(s.urls) >= {nearly_all} * c.urls
       AND (2 * sum(s.urls) FILTER (is_long) >= c.urls
            OR (count(*) = 1 AND regexp_matches(s.pattern, {word})
                AND NOT regexp_matches(s.pattern, {titled})))
"""

_YEAR_OR_UNIX_TIME = """CASE
    WHEN contains({text}, '20') OR contains({text}, '19') OR contains({text}, '00')
    THEN regexp_matches({text}, {digits}) ELSE false END"""
_MAY_HAVE_A_DATE = any_of(
    analysis(_YEAR_OR_UNIX_TIME, text=analysis(text), digits=f"{YEAR}|1[0-9]{{7}}00")
    for text in ("{u.path}", "{u.query}")
)
"""A quick test of a row `u`, which spares most URLs the search."""
SHAPE = UrlValue("pattern", str, PATTERN), UrlValue("params", str, PARAMETER_NAMES)
JUDGED_BY = (
    *SHAPE,
    *map(stored, ("host_id", "path", "query")),
    UrlValue("may_have_a_date", bool, _MAY_HAVE_A_DATE),
)


def calendars(urls: Sql, counted: Sql) -> Sql:
    """A query for each `pattern` and `params` whose URLs mostly differ in nothing but a date.

    `urls` has the fields `JUDGED_BY`, and `counted` the number of `urls` of each `SHAPE`.
    """
    dated = analysis(
        _DATED,
        day=f"{_A_DAY}|/{YEAR}/{_ANY_MONTH}/{_ANY_DAY}(?:/|$)",
        folders=DATE_IN_FOLDERS,
        in_path=f"([^0-9A-Za-z])(?:{_A_DAY}|{_A_MONTH})($|[^0-9A-Za-z])",
        in_query=f"=(?:{_A_DAY}|{_A_MONTH}|{YEAR}{MONTH})&",
        year=f"={YEAR}&",
        month=f"={_ANY_MONTH}&",
        piece=f"=(?:{YEAR}|{_ANY_DAY}|{_MONTH_NAME})&",
        ending=ENDING,
        page=_PAGE,
        paging=_PAGING,
    )
    return analysis(
        _CALENDARS,
        urls=urls,
        dated=dated,
        counted=counted,
        word=r"(?i)[ck]alend[ae]r|agenda|schedule|events?\b",
        titled=r"\{(?:slug|uuid|hex|int)\}",
        fewest_of_twelve=_FEWEST_OF_TWELVE,
        fewest_in_a_query=_FEWEST_IN_A_QUERY,
        fewest_days=_FEWEST_DAYS,
        fewest_months=_FEWEST_MONTHS,
        nearly_all=analysis(str(_NEARLY_ALL)),
    )


def trap(found_calendars: Sql) -> Sql:
    """The kind of trap that a row `u` is, or NULL, given a table from `calendars`."""
    return analysis(
        """CASE
        WHEN regexp_matches(concat({u.path}, '&', {u.query}, '&'), {session}) THEN 'session id'
        WHEN CASE WHEN strlen(u.path) - strlen(replace(u.path, '/', '')) >= 3
            THEN list_max(map_values(list_histogram(list_filter(
                string_split(u.path, '/'), lambda s: ltrim(s, '0123456789') <> '')))) END >= 3
            THEN 'repeating segments'
        WHEN CASE WHEN {may_have_a_date} THEN concat({pattern}, '?', {params}) END
            IN (SELECT concat(pattern, '?', params) FROM {calendars}) THEN 'calendar'
        END""",
        session=_SESSION,
        may_have_a_date=_MAY_HAVE_A_DATE,
        pattern=PATTERN,
        params=PARAMETER_NAMES,
        calendars=found_calendars,
    )
