"""How values are named, and what is said of a name or a condition that makes no sense."""

import re

import pytest
from support.site import load_site

import urlyard
from urlyard.query.fields.built_in import FIELDS
from urlyard.query.fields.url_values import UrlValue
from urlyard.query.sql.templates import portable


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    yard = load_site(urlyard.open(folder / "store.duckdb"), folder)
    (folder / "odd.csv").write_text(
        'URL,Status,Query,og:title,"Size, kB",request.host,クリック数,\'); DROP {x} $p0,'
        "Day,Side,a>b\n"
        "https://odd.example/?a,up,b,c,4,e,6,g,2026-11-03,up,1\n",
        "utf-8",
    )
    yard.load(folder / "odd.csv", source="odd.csv", keep="all", column="URL")
    yard.add(["bare.example"], source="list")
    return yard


def test_headers_as_written(site):
    names = [
        "query", "Query", "og:title", "og:title:max", '"Size, kB"', "request.host",
        "odd.csv.request.host", "odd.csv.クリック数:sum", "'); DROP {x} $p0", "odd.csv.hits",
    ]  # fmt: skip
    result = site.export(",".join(names), source="odd.csv", where="Size, kB >= 4")
    assert list(result) == [("a", "b", "c", "c", 4, "e", "e", 6, "g", 1)]
    assert site.count(where='"a>b" = 1') == 1
    assert list(result.columns) == [name.strip('"') for name in names]


def test_columns_whose_types_disagree_get_their_prefixes(site):
    (row,) = site.records(host="odd.example")
    assert (row["logs.status"], row["odd.csv.status"]) == (None, "up")


@pytest.mark.parametrize(
    ("question", "arguments", "words"),
    [
        ("export", {"fields": "nope", "source": "gsc"}, "Choose from id, .* columns clicks, ctr"),
        ("export", {"fields": "gsc.nope"}, "the source 'gsc' has the columns clicks, ctr"),
        ("export", {"sort": "clicks:sum", "source": "logs"}, "there is gsc.clicks"),
        ("export", {"fields": "status"}, r"logs.status \(number\), odd.csv.status \(text\)"),
        ("export", {"fields": "agent:sum"}, "text column. Choose from min, max, distinct"),
        ("export", {"fields": "bytes:median"}, "no known aggregate. Choose from sum"),
        ("export", {"fields": "url:distinct"}, "with `top`"),
        ("export", {"fields": "depth:sum"}, "Aggregates are for kept columns"),
        ("export", {"where": "bytes"}, "NAME OP VALUE"),
        ("export", {"where": "bytes>"}, "has no value"),
        ("export", {"where": "bytes=big"}, "holds numbers"),
        ("export", {"where": "agent~("}, "not a regular expression"),
        ("export", {"where": "nope=1", "source": "list"}, "Load with --keep"),
        ("export", {"where": "sources=logs"}, "Use --source"),
        ("export", {"since": "03/04/2026"}, "two ways"),
        ("export", {"since": "7d", "source": "odd.csv"}, "--keep time=day"),
        ("export", {"timezone": "Mars"}, "not a time zone"),
        ("export", {"status": 404}, "where='status=404'"),
        ("top", {"dimension": "host", "by": "bytes"}, "needs an aggregate, as in bytes:sum"),
        ("top", {"dimension": "host:distinct"}, "no known dimension"),
        ("top", {"dimension": "url"}, "export --sort hits"),
        ("top", {"dimension": "gsc.hits"}, "Choose from scheme, .* columns clicks, ctr"),
        ("export", {"since": "1d", "until": "7d"}, "Swap them"),
        ("export", {"since": "2026-11", "until": "2026-11"}, "give --until 2026-12-01"),
        ("diff", {"left": "odd.csv", "right": "gsc", "fields": "url,side"}, "write side:last"),
        ("records", {"source": "list"}, "Load with --keep"),
        ("timeline", {"every": "minute"}, "Choose from hour"),
        ("diff", {"left": "logs", "right": "gsc", "by": "host", "fields": "hits"}, "top host"),
    ],
)
def test_a_mistake_gets_what_there_is(site, question, arguments, words):
    with pytest.raises(urlyard.UsageError, match=words):
        list(getattr(site, question)(**arguments))


def test_a_timeline_of_very_many_periods_is_refused(embedded, tmp_path):
    (tmp_path / "a.csv").write_text("url,time\na.example,1900-01-01\na.example,2026-12-31T23:59\n")
    embedded.load(tmp_path / "a.csv", keep="all")
    with pytest.raises(urlyard.UsageError, match="longer --every"):
        list(embedded.timeline("hour"))
    assert [row.hits for row in embedded.timeline("year")] == [1, *[0] * 125, 1]


@pytest.mark.parametrize(
    ("zone", "first", "last", "days"),
    [
        ("Pacific/Apia", "2011-12-29", "2011-12-31", [29, 31]),
        ("America/Sao_Paulo", "2018-11-03", "2018-11-05", [3, 4, 5]),
        ("America/Havana", "2025-11-01", "2025-11-03", [1, 2, 3]),
    ],
)
def test_days_where_the_clocks_change_at_midnight(embedded, tmp_path, zone, first, last, days):
    (tmp_path / "a.csv").write_text(f"url,time\na.example,{first}\na.example,{last}\n")
    embedded.load(tmp_path / "a.csv", keep="all", timezone=zone)
    rows = list(embedded.timeline(timezone=zone))
    assert [row.time.day for row in rows] == days
    assert sum(row.hits for row in rows) == 2


def test_the_command_line(cli, site):
    def run(*words, **how):
        return cli(*words, "--db", site.name, **how)

    assert "--where status=VALUE" in run("count", "--status", "404", status=2).stderr
    chart = run("timeline", "--every", "month", "--format", "table").stdout.splitlines()
    assert [line.split()[0] for line in chart] == ["time", "2026-10", "2026-11"]
    assert "█" in chart[1]
    assert run("records", "--source", "odd.csv", "--fields", "day").stdout == (
        "2026-11-03T00:00:00Z\n"
    )
    means = run(
        "top", "method", "--fields", "bytes:mean", "--source=logs", "--format", "table"
    ).stdout
    assert re.search(r" \d,\d{3}\.\d\d\n$", means)
    assert run("diff", "list", "odd.csv", "--template", "{host}").stdout == (
        "- bare.example\n+ odd.example\n"
    )


def test_a_column_wins_over_a_newer_built_in_name(site, monkeypatch):
    monkeypatch.setitem(FIELDS, "side", UrlValue("side", str, portable("{u.scheme}")))
    assert list(site.export("side", source="odd.csv")) == [("up",)]
    assert list(site.export("side", source="list")) == [("http",)]
