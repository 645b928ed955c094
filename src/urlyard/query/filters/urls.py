"""Filters on a URL's text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from urlyard.errors import UsageError
from urlyard.parse import terms
from urlyard.parse.entry import host_of
from urlyard.query.fields.path_patterns import (
    COLLAPSED_LEVELS,
    NAME,
    PARAMETER_NAMES,
    PATTERN,
    collapsed,
    stored_pattern,
)
from urlyard.query.fields.url_values import EXTENSION, FILE_PATH
from urlyard.query.filters.declaration import Group, Made, Takes
from urlyard.query.filters.expressions import matches_any, regular_expressions
from urlyard.query.filters.hosts import on_hosts
from urlyard.query.filters.searches import FEW, holds_any
from urlyard.query.scope.conditions import Context, OnUrl
from urlyard.query.sql import percent_escapes
from urlyard.query.sql.templates import all_of, among, analysis, any_of, portable
from urlyard.store.statement import Sql, joined

GROUP = Group("URL")
_URL, _ID = portable("{u.url}"), portable("{u.id}")
_WITH_UNICODE_HOST = "replace({url}, {u.host}, coalesce({u.idn_name}, {u.host}))"


def _read_urls(name: str) -> list[str]:
    # It needs the readers, which are slow to import.
    from urlyard.query.filters.domain_list import read_url_list

    return read_url_list(name)


@GROUP.declare("contains", Takes.TEXTS, "TEXT", "Containing this text. Case counts.", "Contains")
def _contains(values: list[str]) -> Made:
    stored = [spelling for value in values for spelling in terms.spellings(value)]
    in_unicode = [s for v in values if not v.isascii() for s in terms.spellings_from_a_host(v)]

    def plan(context: Context) -> list[OnUrl]:
        tests = [holds_any(context.engine, _URL, stored)]
        if in_unicode:
            readable = portable(_WITH_UNICODE_HOST, url=_URL)
            tests.append(holds_any(context.engine, readable, in_unicode))
        return [OnUrl(any_of(tests))]

    return plan


@GROUP.declare(
    "match", Takes.TEXTS, "REGEX", "Matching this RE2 expression.",
    "Matches", example="RE2 expression", has_wildcards=True,
)  # fmt: skip
def _match(values: list[str]) -> Made:
    decoded = analysis("coalesce(try(url_decode({u.url})), {u.url})")
    readable = portable(_WITH_UNICODE_HOST, url=decoded)
    by_text: dict[Sql, list[str]] = defaultdict(list)
    for pattern in regular_expressions(values):
        by_text[readable if re.search(r"[^ -~]|\\[pPx]\{", pattern) else _URL].append(pattern)
    return any_of(matches_any(text, patterns) for text, patterns in by_text.items())


@GROUP.declare(
    "path_prefix", Takes.TEXTS, "PATH", "With a path that starts so. Case counts.",
    "Path starts", example="/blog/", commonest=analysis("'/' || split_part({u.path}, '/', 2)"),
)  # fmt: skip
def _path_prefix(values: list[str]) -> Made:
    if whole := [value for value in values if re.match(r"(?i)(?:https?|ftp|wss?)://", value)]:
        raise UsageError(f"{whole[0]!r} is a URL. Give its path here, and its host to --host.")
    path = portable("{u.path}")

    def plan(context: Context) -> list[OnUrl]:
        if len(values) <= context.engine.most_searched_apart:
            return [OnUrl(any_of(percent_escapes.path_starts(path, terms.path(v)) for v in values))]
        # No URL holds a space, so one can mark where a path starts.
        starts = [" " + percent_escapes.upper_path(value) for value in values]
        marked = analysis("' ' || {path}", path=percent_escapes.in_upper_case(path))
        return [OnUrl(holds_any(context.engine, marked, starts))]

    return plan


@GROUP.declare(
    "pattern", Takes.TEXTS, "PATTERN[?PARAMS]", "With this pattern, as `patterns` prints it.",
    "Pattern", example="/item/{int}", commonest=PATTERN,
)  # fmt: skip
def _pattern(values: list[str]) -> Made:
    return any_of(map(_has_pattern, values))


def _has_pattern(value: str) -> Sql:
    path, has_params, params = value.partition("?")
    wanted = stored_pattern(path)
    segments = wanted.split("/")[1 : COLLAPSED_LEVELS + 1]
    levels = sum(1 << n for n, segment in enumerate(segments) if segment.startswith(NAME))
    pattern = collapsed(PATTERN, levels) if levels else PATTERN
    tests = [analysis("{pattern} = {wanted}", pattern=pattern, wanted=wanted)]
    if has_params:
        names = "&".join(sorted({*terms.query_text(params).split("&")}))
        tests.append(analysis("{names} = {wanted}", names=PARAMETER_NAMES, wanted=names))
    # A pattern is costly, so it is made only for the paths that start as this one does.
    return analysis(
        "CASE WHEN starts_with({u.path}, {start}) THEN {tests} ELSE false END",
        start=re.split("[{%]", wanted)[0],
        tests=all_of(tests),
    )


@GROUP.declare("trap", Takes.SWITCH, "", "In a likely crawler trap.", "Crawler trap")
def _trap(_: bool) -> Made:
    from urlyard.query.fields import traps

    def plan(context: Context) -> list[OnUrl]:
        # Among all of the store's URLs, so that no other filter changes what is a calendar.
        columns = (joined(" AS ", [each.sql, each.alias]) for each in traps.JUDGED_BY)
        urls = analysis("(SELECT {columns} FROM {every_url} u)", columns=joined(", ", columns))
        query = "(SELECT pattern, params, count(*) AS urls FROM {urls} GROUP BY ALL)"
        calendars = context.engine.keep(traps.calendars(urls, analysis(query, urls=urls)))
        return [OnUrl(analysis("{trap} IS NOT NULL", trap=traps.trap(calendars)))]

    return plan


@GROUP.declare(
    "ext", Takes.LIST, "EXT", "With this extension, in any case; '' for none.",
    "Extension", example="pdf, or (none)", has_wildcards=True,
    commonest=analysis("nullif(lower({extension}), '')", extension=EXTENSION),
)  # fmt: skip
def _ext(values: list[str]) -> Made:
    endings = {"." + terms.path(value.lstrip("*."))[1:].lower() for value in values}
    if wild := [value for value in values if "*" in value.removeprefix("*.")]:
        raise UsageError(f"{wild[0]!r} has a wildcard. Name each extension, or give --match.")
    tests = [portable("{extension} = ''", extension=EXTENSION)] if "." in endings else []
    for length, alike in groupby(sorted(endings - {"."}, key=lambda e: (len(e), e)), key=len):
        tests.append(among(portable("lower(right({path}, {n}))", path=FILE_PATH, n=length), alike))
    return any_of(tests)


@GROUP.declare(
    "param", Takes.TEXTS, "NAME[=VALUE]", "With this query parameter; * is any text.",
    "Parameter", example="name or name=value", has_wildcards=True,
    commonest=analysis("unnest(string_split(nullif({names}, ''), '&'))", names=PARAMETER_NAMES),
)  # fmt: skip
def _param(values: list[str]) -> Made:
    query = portable("concat('&', coalesce({u.query}, ''), '&')")
    pieces: set[str] = set()
    names, patterns = [], []
    for value in values:
        name, equals, wanted = value.partition("=")
        if not name:
            raise UsageError(f"{value!r} names no parameter. Give NAME or NAME=VALUE.")
        if "*" in value:
            patterns.append(_wildcard_pair(name, wanted if equals else None))
            continue
        ends = [f"={each}&" for each in terms.in_a_query(wanted)] if equals else ["&", "="]
        pieces |= {f"&{each}{end}" for each in terms.in_a_query(name) for end in ends}
        if not equals:
            names.append(name)
    # %2A is the way to name a * itself, which a query mostly holds unescaped.
    pieces |= {re.sub("(?i)%2A", "*", piece) for piece in pieces}

    def plan(context: Context) -> list[OnUrl]:
        tests = [holds_any(context.engine, query, pieces)]
        tests += _respelled_names(context, query, names)
        return [OnUrl(any_of([*tests, matches_any(query, patterns)] if patterns else tests))]

    return plan


def _respelled_names(context: Context, query: Sql, names: list[str]) -> Iterable[Sql]:
    """Tests for the names, with any of their marks escaped."""
    if len(names) <= context.engine.most_searched_apart:
        return filter(None, (percent_escapes.has_name(query, name) for name in names))
    pieces = (f"&{percent_escapes.name_spelling(name)}{end}" for name in names for end in "&=")
    return [holds_any(context.engine, percent_escapes.as_a_name(query), pieces)]


def _wildcard_pair(name: str, value: str | None) -> str:
    """An expression for a parameter between two `&`."""

    def spelled(text: str, any_text: str) -> str:
        forms = ("|".join(map(re.escape, terms.in_a_query(piece))) for piece in text.split("*"))
        return any_text.join(f"(?:{each})" if each else "" for each in forms)

    end = "[=&]" if value is None else f"={spelled(value, '[^&]*')}&"
    return "&" + (spelled(name, "[^=&]*") if name.strip("*") else "[^=&]+") + end


@GROUP.declare(
    "url", Takes.TEXTS, "URL", "This URL, in any spelling.",
    "Exact URL", read_list=_read_urls, is_lookup=True,
)  # fmt: skip
def _url(values: list[str]) -> Made:
    urls = [terms.url(value) for value in values]

    def plan(context: Context) -> list[OnUrl]:
        engine, with_hosts = context.engine, [(host_of(url), url) for url in urls]
        hosts = on_hosts(engine, sorted({host for host, _ in with_hosts}))
        ids = engine.session.ids_by_index(with_hosts) if len(urls) <= FEW else None
        # These narrow the search by index, and the text decides.
        narrowed = hosts.sql if ids is None else among(_ID, ids)
        return [hosts._replace(sql=all_of([narrowed, engine.among(_URL, urls)]), ids=ids)]

    return plan


@GROUP.declare("id", Takes.NUMBERS, "N", "The URL with this id.", "Id", is_lookup=True)
def _id(values: list[int]) -> Made:
    def plan(context: Context) -> list[OnUrl]:
        few = values if len(values) <= FEW else None
        return [OnUrl(context.engine.among(_ID, values), ids=few)]

    return plan


@GROUP.declare(
    "has_secret", Takes.SWITCH, "",
    "With a login, token, key or e-mail address, in the URL or in a record's cell.", "Has a secret",
    is_lookup=True,
)  # fmt: skip
def _has_secret(_: bool) -> Made:
    from urlyard.query.filters.secrets import has_secret

    return has_secret
