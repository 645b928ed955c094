"""The report shows what its filters select, all of it, and nothing else."""

import re
from collections import Counter
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import polars as pl
import pytest
from support.explorer import text_of
from support.recipes import ROOT
from support.site import CLICKS, CLIENTS, VISITS
from support.stories import run_command

import urlyard
from urlyard.cli.plans import read_plan
from urlyard.query.filters import FILTERS
from urlyard.web.catalogue import holding
from urlyard.web.report import report


def _text(yard, filters, **look):
    return text_of(report(yard, filters, **look).partition("</style>")[2])


def test_the_command_filters_warns_and_spares_the_store(example_db, cli, tmp_path):
    command = ("report", "--db", example_db)
    filters = ("--domain", "example.org", "--ext", "pdf")
    done = cli(*command, "-o", "out.pdf", *filters, "--title", "Manuals", "--top-urls", "1")
    assert "out.pdf holds HTML" in done.stderr
    shown = text_of((tmp_path / "out.pdf").read_text())
    assert "Manuals Domain example.org Extension pdf" in shown and "2 URLs 2 hits" in shown
    assert "The 1 with the most hits, of 2" in shown
    empty = run_command(f"report --db {example_db} --contains nowhere")
    assert "No URLs match" in empty.stdout and "the report is empty" in empty.stderr
    assert "is a store" in cli(*command, "-o", example_db, status=2).stderr


def test_a_report_on_no_domains_shows_nothing(example_db):
    assert "example.com" not in report(urlyard.open(example_db), {"domain": []})


@pytest.mark.parametrize("filters", [{"domain": "a.example"}, {"source": "/home/me/ann/list.txt"}])
def test_one_client_reads_nothing_of_another(embedded, filters):
    embedded.add(["https://a.example/x/1"], source="/home/me/ann/list.txt")
    embedded.add(["https://b.example/", "/relative"], source="C:\\clients\\bob\\secret.txt")
    shown = _text(embedded, filters)
    assert (
        "URLs of a.example" in shown
        and f"{'list.txt' if 'source' in filters else 'Source 1'} 1 1" in shown
    )
    for hidden in ("home", "ann", "bob", "secret", "b.example", "relative", "duckdb"):
        assert hidden not in shown


@pytest.fixture(scope="module")
def two_clients(tmp_path_factory):
    yard = urlyard.open(tmp_path_factory.mktemp("clients") / "two.duckdb")
    cells = {"client": "192.0.2.1", "referrer": "https://c.example/?password=opensesame"}
    url = "https://cy:hunter2@a.example/blog/?token=s3cretvalue&page=2"
    yard.add(pl.DataFrame({"url": url, **cells}), column="url", keep="all", source="ann")
    yard.add(["https://b.example/"], source="bob")
    with holding(yard):
        yield yard


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("contains", "blog", "blog"),
        ("contains", "hunter2", "(not shown)"),
        ("not_contains", "s3cret", "(not shown)"),
        ("match", "hunte[r]2", "(not shown)"),
        ("match", r"(?i)PAGE=\d", r"(?i)PAGE=\d"),
        ("path_prefix", "/blog/", "/blog/"),
        ("path_prefix", "/home/cy/lists", "(not shown)"),
        ("ext", r"C:\Users\cy", "(not shown)"),
        ("where", "hits>10", "hits>10"),
        ("where", "referrer~sesame", "referrer~(not shown)"),
        ("where", "path=/blog/,/home/cy", "path=(not shown)"),
        ("not_where", "client=192.0.2.1", "client=(not shown)"),
    ],
)
def test_a_filter_shows_no_secret_visitor_or_folder(two_clients, name, value, shown):
    page = _text(two_clients, {name: value}, plan=read_plan(_plan("count")))
    assert f"{FILTERS[name].label} {shown} S1" in page


@pytest.mark.parametrize(
    "filters",
    [
        {"not_source": "bob"},
        {"not_also_source": "bob"},
        {"not_host_in": "bob"},
        {"where": "bob.hits=0"},
        {"where": "hits>{bob.hits}"},
        {"not_where": "source=bob"},
        {"source": "a*"},
    ],
)
def test_a_report_names_only_the_sources_that_were_selected_by_name(two_clients, filters):
    shown = _text(two_clients, filters)
    assert "Source 1 1 1" in shown and "ann" not in shown and "bob" not in shown


def _tables(page):
    """The rows of each section, by its title."""
    parts = re.findall(
        r'<section class="part[^>]*>\s*<h2><bdi>(.*?)</bdi>(.*?)</section>', page, re.DOTALL
    )
    return {
        text_of(title).strip(): [text_of(row).split() for row in body.split("<tr>")[2:]]
        for title, body in parts
    }


def _sheets(path):
    return {sheet.title: [*sheet.values] for sheet in openpyxl.load_workbook(path)}


def _plan(*questions, **keys):
    numbered = enumerate(questions, start=1)
    return {"section": [{"title": f"S{n}", "question": line, **keys} for n, line in numbered]}


def test_a_report_has_the_records_but_not_who_visited(site_yard):
    shown = _text(site_yard, {"source": "logs"})
    missing = sum(visit.status == 404 for visit in VISITS)
    for expected in ("Hits by day", f"404 {missing} ", "/p/{int}", "None was found"):
        assert expected in shown
    assert f"Googlebot {sum('Googlebot' in visit.agent for visit in VISITS)} " in shown
    for hidden in (*CLIENTS, "Errors by clicks", "Domains", "Suffixes", "Schemes", "ength"):
        assert hidden not in shown


def test_only_the_newest_sources_of_clicks_get_a_section(embedded, tmp_path):
    for month in range(1, 6):
        (path := tmp_path / f"{month}.csv").write_text(
            f"url,status,clicks\nhttp://example.com/,404,{month}\n"
        )
        embedded.load(path, keep="all")
    assert re.findall(r"Errors by clicks in Source (\d)", _text(embedded, {})) == ["3", "4", "5"]


def test_with_no_plan_it_finds_errors_bots_sections_and_changes(example_db, embedded, tmp_path):
    log = ROOT / "examples/access.log"
    embedded.load(log, base="https://www.example.com", source="ann", keep="all")
    embedded.load(ROOT / "examples/clicks.csv", source="bob", keep="all")
    lines = [line.split() for line in log.read_text().splitlines()]
    errors = Counter(words[6] for words in lines if int(words[8]) >= 400)
    urlyard.report(embedded, tmp_path / "r.xlsx")
    sheets = _sheets(tmp_path / "r.xlsx")
    paths = {urlsplit(url).path: n for url, _, n in sheets["Errors by hits"][1:]}
    assert paths == errors
    assert [(urlsplit(url).path, *rest) for url, _, *rest in sheets["Errors by clicks"][1:]] == [
        (path, errors[path], clicks)
        for path, clicks in (("/careers/manager.html", 212), ("/reports/annual-2018.pdf", 37))
    ]
    assert sum(row[2] for row in sheets["Sections"][1:]) == len(lines)
    days = Counter(datetime.strptime(words[3][1:12], "%d/%b/%Y") for words in lines)
    weeks = [sum(days[datetime(2026, 11, d + n)] for n in range(7)) for d in (8, 1)]
    assert [sum(row[n] for row in sheets["What changed, by status"][1:]) for n in (1, 2)] == weeks
    assert [row[0] for row in sheets["Sources"][1:]] == ["Source 1", "Source 2"]
    page = report(embedded, {"since": "2026-11-08", "until": "2026-11-15"})
    assert "in the 7 days from 2026-11-08" in page and "bob" not in page
    assert [*_tables(page)][:5] == [*sheets][:5]
    assert not _tables(report(urlyard.open(example_db), {}))


@pytest.mark.parametrize(
    ("own", "filters", "is_counted"),
    [
        ("--where status=404,403", {"where": "status=404,301"}, lambda v: v.status == 404),
        ("--where status=404,200", {"where": "status>403"}, lambda v: v.status == 404),
        ("--contains /p/1", {"contains": "2"}, lambda v: v.page == 12),
        ("--since 2026-10-25", {"since": "2026-10-23"}, lambda v: v.time.day not in (22, 23)),
        ("--since 2026-10-23", {"since": "2026-10-25"}, lambda v: v.time.day not in (22, 23)),
        ("--source gsc", {"source": "logs"}, lambda _: True),
    ],
)  # fmt: skip
def test_the_reports_filters_narrow_each_section(site_yard, own, filters, is_counted):
    plan = read_plan(_plan(f"top scheme --by hits --source logs {own}", show="chart"))
    hits = str(sum(map(is_counted, VISITS)))
    assert _tables(report(site_yard, filters, plan=plan)) == {"S1": [["http", hits, "100.0%"]]}


def test_a_section_stays_within_the_report_and_says_if_it_has_no_times(site_yard):
    plan = read_plan(_plan("tree www.example.com"))
    assert "Nothing was found" in _text(site_yard, {"host": "example.com"}, plan=plan)
    plan = read_plan(_plan("export --source gsc", rows=2))
    assert "Nothing was found" in _text(site_yard, {"source": "crawl"}, plan=plan)
    shown = _text(site_yard, {"since": "2026-11-01"}, plan=plan)
    assert f"The first 2 of {len(CLICKS)} rows" in shown and "period does not apply" in shown


def test_a_plan_names_no_source_or_file_that_was_not_selected(embedded, tmp_path):
    for name in ("ann", "bob"):
        (tmp_path / f"{name}-list.csv").write_text("url,time,n\nhttps://a.example/,2026-01-01,1\n")
        embedded.load(tmp_path / f"{name}-list.csv", source=name, keep="all")
    embedded.view("bobs", source="bob")
    plan = _plan(
        *("sources", "sightings", "records", "columns", "overlap", "top source", "activity"),
        *("top host --split source", "timeline --split source", "stats", "count --source ann"),
        "export --fields source,sources,file,bob.n,ann.n",
    )
    urlyard.report(embedded, tmp_path / "r.xlsx", plan=plan)
    page = _text(embedded, {}, plan=read_plan(plan))
    for shown in (page, str(_sheets(tmp_path / "r.xlsx"))):
        assert "N in ann" in shown and "N in Source 1" in shown and "File 2" in shown
        assert not re.search("bob|-list", shown, re.IGNORECASE)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"question": "drop logs"}, "'drop' is not a question that only reads"),
        ({"question": "sql 'SELECT 1'"}, "neither narrow"),
        ({"question": "export -o out.csv"}, "cannot take -o/--output"),
        ({"question": "export --db other.duckdb"}, "cannot take --db"),
        ({"question": "export -i list.txt"}, "cannot take -i"),
        ({"question": "redirects logs crawl --as nginx"}, "cannot take --as"),
        ({"question": "export --template '{file}'"}, "no --template"),
        ({"question": "export > out.csv"}, "No shell"),
        ({"question": "export --help"}, "No such option"),
        ({"question": "top 'host"}, "no closing quotation"),
        ({"question": "diff logs"}, "lacks an argument"),
        ({"question": "top colour"}, "colour"),
        ({"question": "rejects"}, "cannot be narrowed by the report's --domain"),
        ({"question": ""}, "no question"),
        ({"sentense": "x"}, "no key 'sentense'"),
        ({"rows": "5"}, "whole number"),
        ({"show": "pie"}, "will not do"),
        ({"hide": ["nothing"]}, "no column 'nothing'"),
        ({"question": "export", "show": "chart"}, "A chart needs"),
    ],
)
def test_a_bad_plan_names_its_section_and_writes_nothing(site_yard, tmp_path, keys, cause):
    plan = _plan("count", "count")
    plan["section"][1] |= keys
    with pytest.raises(urlyard.UsageError, match=rf"section 2 \(S2\): .*{cause}"):
        urlyard.report(site_yard, tmp_path / "r.html", plan=plan, domain="example.com")
    assert not [*tmp_path.iterdir()]


def test_a_plan_runs_on_files_and_gives_a_sheet_for_each_section(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("https://a.example/1\nhttps://a.example/2\nhttps://b.example/\n")
    section = '[[section]]\ntitle = "=Hosts: a/b, and a title too long"\nquestion = "top host"\n'
    Path("plan.toml").write_text(section * 2)
    command = "report --plan plan.toml -i in.txt --host a.example --defang -o r.xlsx"
    run_command(command)
    Path("plan.toml").write_text(section + section.replace("top host", "top colour"))
    with pytest.raises(urlyard.UsageError, match=r"plan\.toml, section 2"):
        run_command(command)
    sheets = _sheets("r.xlsx")
    assert [*sheets] == [
        "=Hosts a b, and a title too lon",
        "=Hosts a b, and a title too (2)",
        "About",
    ]
    assert [*sheets.values()][1] == [
        ("Host", "URLs", "Hits", "Hosts", "Share"),
        ("a[.]example", 2, 2, 1, 1),
    ]
    assert ("Host", "a[.]example") in sheets["About"] and "in.txt" not in str(sheets)


def test_a_report_warns_once_and_not_of_a_zone_that_it_uses(site_yard, caplog):
    report(site_yard, {"source": "logs", "timezone": "Asia/Tokyo"})
    assert not caplog.messages
    report(site_yard, {"since": "2026"})
    assert caplog.messages == ["Warning: 53 hits have no time, and were left out."]


def test_a_cut_ranking_says_what_it_leaves_out(example_db):
    yard = urlyard.open(example_db)
    shown = _text(yard, {})
    rest = yard.count() - sum(row.urls for row in yard.top("domain", 8))
    assert "the top 8, by URLs" in shown and f"All others {rest} " in shown
    assert "The 12 commonest" in shown
    assert "/events/calendar/{date} likely trap: calendar" in shown.partition("crawler traps")[2]


def test_a_defanged_report_has_no_live_name(example_db):
    shown = _text(urlyard.open(example_db), {"domain": "example.com"}, top_urls=5, defang=True)
    assert "hxxps://www[.]example[.]com/pricing" in shown
    assert "example.com" not in shown
