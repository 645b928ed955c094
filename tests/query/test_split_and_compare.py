"""`top --split`, `top --compare`, `timeline -n` and --fail-if-any, against plain Python."""

import logging
import random
from collections import Counter, namedtuple
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner
from support.recipes import grouped, iso

import urlyard
from urlyard.cli.main import urlyard as command

Hit = namedtuple("Hit", "url host time status team bytes")
TEAMS = ["other", "urls", "", r"a\b", *"cdefghijkl"]
MEASURES = {
    "urls": lambda hits: len({hit.url for hit in hits}),
    "hits": len,
    "hosts": lambda hits: len({hit.host for hit in hits}),
    "bytes:sum": lambda hits: sum(hit.bytes for hit in hits),
    "bytes:max": lambda hits: max((hit.bytes for hit in hits), default=None),
}


def _hits():
    rng = random.Random(5)
    for _ in range(400):
        host, day = f"h{rng.randrange(4)}.example", rng.randrange(21)
        time = datetime(2026, 10, 19, tzinfo=UTC) + timedelta(day, rng.randrange(86400))
        status = rng.choice([200, 200, 404, 500 if day < 14 else 301])
        (team,) = rng.choices(TEAMS, range(len(TEAMS), 0, -1))
        yield Hit(f"http://{host}/{rng.randrange(30)}", host, time, status, team, rng.randrange(99))


HITS = list(_hits())


# A split is always worked out in DuckDB, so one server shows that it gets the rows it needs.
ON_A_SERVER_TOO = pytest.mark.parametrize("module_yard", ["duckdb", "mariadb"], indirect=True)
EMBEDDED = pytest.mark.parametrize("module_yard", ["duckdb"], indirect=True)


@pytest.fixture(scope="module")
def logs(module_yard, tmp_path_factory):
    file = tmp_path_factory.mktemp("logs") / "logs.csv"
    lines = (f"{h.url},{iso(h.time)},{h.status},{h.team},{h.bytes}\n" for h in HITS)
    file.write_text("url,time,status,team,bytes\n" + "".join(lines))
    module_yard.load(file, source="logs", keep="all")
    module_yard.add([HITS[0].url] * 3, source="list")
    return module_yard


@EMBEDDED
def test_a_split_has_the_ten_largest_and_the_rest(logs):
    headings = {"other": "team=other", "urls": "team=urls", "": "(none)"}
    teams = grouped(HITS, lambda hit: hit.team)
    for by, measure in MEASURES.items():
        largest = sorted(teams, key=lambda team: (-measure(teams[team]), team))[:10]
        names = {team: headings.get(team, team) for team in largest}
        result = logs.top("status", by=by, split="team", source="logs").to_polars()
        assert result.columns[-11:] == [*names.values(), "other"]
        assert result.height == 4
        for row in result.rows(named=True):
            own = (hit for hit in HITS if hit.status == row["value"])
            parts = grouped(own, lambda hit, names=names: names.get(hit.team, "other"))
            for name in result.columns[-11:]:
                assert row[name] == measure(parts[name]), (by, row, name)


@ON_A_SERVER_TOO
def test_a_split_adds_up_with_hits_that_have_no_record(logs):
    rows = {row.value: row for row in logs.top("host", by="hits", split="status")}
    assert rows[HITS[0].host]["(none)"] == 3
    assert all(sum(row[5:]) == row.hits for row in rows.values())
    by_source = {row.value: row for row in logs.top("status", by="hits", split="source")}
    assert (by_source[None].list, by_source[None].logs, by_source[404].list) == (3, 0, 0)


def test_headings_are_defanged_as_cells_are(embedded):
    embedded.add(["http://a.example/?u=http://u:pw@b.example/%20http://u@c.example/"])
    assert embedded.top("port", split="host").defanged().columns[-2:] == ["a[.]example", "other"]
    both = embedded.top("port", split="param.u", redact=True).defanged()
    assert both.columns[-2] == "hxxp://b[.]example/ hxxp://c[.]example/"
    assert embedded.top("port", split="param.u").defanged().columns[-2].endswith("u@c[.]example/")


@ON_A_SERVER_TOO
def test_a_comparison_keeps_what_vanished(logs):
    start = datetime(2026, 11, 2, tzinfo=UTC)
    weeks = grouped(HITS, lambda hit: ((hit.time - start).days // 7, hit.status))
    span = {"since": "2026-11-02", "until": "2026-11-09", "compare": True}
    for by in ("urls", "bytes:sum"):
        now, before = (
            {s: MEASURES[by](weeks[week, s]) for s in (200, 301, 404, 500)} for week in (0, -1)
        )
        rows = list(logs.top("status", by=by, split="host", **span))
        assert {row.value: (row[by], row.previous, row.change) for row in rows} == {
            s: (now[s], before[s], now[s] - before[s]) for s in now
        }
        assert (rows[-1].value, rows[-1].hits, rows[-1]["h0.example"]) == (500, 0, 0)
    (gone,) = logs.top("status", where="status=500", by="bytes:max", **span)
    assert (gone.previous, gone.change) == (max(hit.bytes for hit in weeks[-1, 500]), None)


@EMBEDDED
def test_a_comparison_needs_a_clear_span(logs):
    with pytest.raises(urlyard.UsageError, match="Add --since"):
        logs.top("status", compare=True)
    with pytest.raises(urlyard.UsageError, match="no number"):
        list(logs.top("status", by="first_seen", since="7d", compare=True))
    with pytest.raises(urlyard.UsageError, match="covers all time"):
        list(logs.top("status", by="logs.hits", since="7d", compare=True))


def test_where_a_compared_span_starts_and_ends(embedded, tmp_path):
    times = ["03-15T22:30", "03-22T22:30", "03-22T23:30", "03-30T12:00", "04-05T12:00"]
    lines = (f"http://a.example/{n},2020-{time}Z\n" for n, time in enumerate(times))
    (tmp_path / "t.csv").write_text("url,time\n" + "".join(lines))
    embedded.load(tmp_path / "t.csv", keep="all")
    # The week before lost an hour, and still starts at midnight.
    week = {"since": "2020-03-30", "timezone": "Europe/Berlin", "compare": True}
    assert [row[-2:] for row in embedded.top("host", until="2020-04-06", **week)] == [(1, 1)]
    with pytest.raises(urlyard.UsageError, match="--until 2020-04-06"):
        list(embedded.top("host", **week))
    assert [row[-2:] for row in embedded.top("host", since="2020-03-20", compare=True)] == [(1, 3)]


def test_a_view_must_hold_all_of_the_span_before(embedded, tmp_path):
    (tmp_path / "t.csv").write_text("url,time\na.example/1,2020-03-01\na.example/2,2020-03-02\n")
    embedded.load(tmp_path / "t.csv", keep="all")
    day = {"since": "2020-03-02", "until": "2020-03-03", "compare": True}
    embedded.view("march", since="2020-03-01")
    assert [row[-2:] for row in embedded.top("host", source="march", **day)] == [(1, 0)]
    embedded.view("late", since="2020-03-02")
    embedded.view("within", source="late")
    with pytest.raises(urlyard.UsageError, match="--since of its own"):
        list(embedded.top("host", source="within", **day))


@ON_A_SERVER_TOO
def test_a_timeline_sums_the_rest(logs):
    rows = list(logs.timeline("week", split="status", n=2, source="logs"))
    named = Counter(
        (hit.time.isocalendar().week, str(hit.status) if hit.status in (200, 404) else "other")
        for hit in HITS
    )
    assert {(row.time.isocalendar().week, row.value): row.hits for row in rows} == named
    assert [row.value for row in rows[:3]] == ["200", "404", "other"]
    rest = {hit.url for hit in HITS if hit.status in (301, 500)}
    assert sum(row.new_urls for row in rows if row.value == "other") == len(rest)
    assert {row.value for row in logs.timeline("year", split="status")} == {200, 301, 404, 500}


@pytest.mark.parametrize(
    ("line", "status", "printed"),
    [
        ("export", 4, "http://a.example/\n"),
        ("export --ext pdf", 0, ""),
        ("export --template {host} --defang", 4, "a[.]example\n"),
        ("export -o out.csv", 4, ""),
        ("export --shards 2 -o out", 4, ""),
        ("count", 4, "1\n"),
        ("count --ext pdf", 0, "0\n"),
        ("diff one one", 0, ""),
        ("stats -o out.csv", 4, ""),
        ("stats --ext pdf -o out.csv", 0, ""),
        ("overlap --ext pdf --format csv", 0, "source,one\none,0\n"),
    ],
)
def test_fail_if_any(embedded, tmp_path, monkeypatch, line, status, printed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("urlyard"), "handlers", [])
    embedded.add(["http://a.example/"], source="one")
    done = CliRunner().invoke(command, [*line.split(), "--fail-if-any", "--db", embedded.name])
    assert (done.exit_code, done.stdout) == (status, printed)
