"""Times and kept columns in the pages, against the rows that the files were written from."""

import html
import io
import re
import shlex
from collections import Counter
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook
from support.browser import serving
from support.explorer import count_on, final, get, links, main_text
from support.site import VISITS

from urlyard.cli.main import urlyard as command_line

pytestmark = pytest.mark.usefixtures("short_pages")


def _periods(page):
    found = re.findall(r'<a class="period[^>]*href="([^"]*)".*?<b>(\d+) hit', page, re.DOTALL)
    return [(html.unescape(address), int(hits)) for address, hits in found]


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"since": "2026-10-23T12:30", "until": "2026-11-03T09:10", "where": "status=200"},
        {"since": "2026-10-25", "until": "2026-10-26", "timezone": "Europe/Berlin"},
    ],
)
def test_a_period_leads_to_the_hits_that_it_counts(site, site_yard, filters):
    periods = _periods(final(site, f"/records?{urlencode(filters)}")[1])
    every = "hour" if "timezone" in filters else "day"
    expected = [row.hits for row in site_yard.timeline(every, **filters) if row.hits]
    assert [hits for _, hits in periods] == expected
    for address, hits in (*periods[:2], periods[-1]):
        assert count_on(site, address, "record") == hits, address


def test_times_are_shown_in_the_chosen_zone(site):
    page = get(site, "/urls?source=logs&timezone=Asia%2FTokyo&sort=last_seen").body
    latest = max(visit.time for visit in VISITS) + timedelta(hours=9)
    assert f"{latest:%Y-%m-%d %H:%M:%S}" in page and "no effect" not in page


def test_a_condition_hides_the_sources_that_it_does_not_select(site):
    shown = main_text(get(site, "/sources?where=host%21%3Dwww.example.com").body)
    assert "1 logs" in shown and "2 crawl" in shown and "gsc" not in shown


def test_a_value_narrows_a_wider_condition_on_its_column(site):
    page = get(site, "/?where=status%3D4xx").body
    bars = re.findall(r'<a class="bar error" href="([^"]*)".*?"count">(\d+)', page, re.DOTALL)
    statuses = Counter(visit.status for visit in VISITS)
    assert {html.unescape(address): int(hits) for address, hits in bars} == {
        f"/?where=status%3D{status}": statuses[status] for status in (403, 404)
    }


def test_columns_with_few_values_are_charted(site):
    page = get(site, "/").body
    charted = re.findall(r'class="card chart[^"]*" aria-label="([^"]*)"', page)
    assert {"Statuses", "Agents", "status_code"} <= {*charted}
    assert not {"bytes", "title", "clicks"} & {*charted}
    (address,) = (to for to in links(page, 'class="bar"') if "Gecko" in to)
    assert count_on(site, address, "hit") == sum("Gecko" in visit.agent for visit in VISITS)


def test_the_columns_to_choose_from_are_grouped_by_source(site):
    page = get(site, "/urls?fields=bytes%3Amax").body
    groups = "Hits in logs gsc crawl From gsc clicks:sum ctr:last From crawl status_code:last title"
    assert f"{groups} Others bytes:max" in main_text(page)
    assert 'value="gsc.clicks:sum"' in page and 'value="crawl.hits"' in page


def test_a_url_shows_each_sources_values_and_its_latest_records(embedded, tmp_path):
    files = {
        "logs": "url,time,status\na.example/,2026-11-02,404\na.example/,2026-11-01,200\n",
        "crawl": "url,status,title\na.example/,gone,<b>Tea</b>\nhttps://www.a.example/,ok,Twin\n",
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.csv").write_text(rows)
        embedded.load(tmp_path / f"{name}.csv", source=f"my,{name}", keep="all")
    with serving(embedded.name) as origin:
        shown = main_text(get(origin, "/url?id=1").body)
        assert "Latest records" not in get(origin, "/url?id=2").body
        assert count_on(origin, "/records", "record") == 4
        assert count_on(origin, "/urls") == 2
    assert "my,crawl my,logs hits 1 2 status gone 404 title <b>Tea</b>" in shown
    latest = shown.partition("Latest records")[2]
    assert latest.index("2026-11-02") < latest.index("2026-11-01")
    assert "https://www.a.example/ 1 my,crawl" in latest


def test_a_urls_values_come_from_one_record(embedded, tmp_path):
    rows = [
        "url,time,label,score",
        *("a.example/,2026-11-01,good,99", "a.example/,2026-11-02,spam,"),
        *("b.example/,,first,10", "b.example/,,second,20"),
    ]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    embedded.load(tmp_path / "a.csv", keep="all")
    with serving(embedded.name) as origin:
        timed, untimed = (main_text(get(origin, f"/url?id={n}").body) for n in (1, 2))
    values = timed.partition("Latest records")[0]
    assert "label spam" in values and "score" not in values
    values, _, records = untimed.partition("Latest records")
    assert "score" not in values and "first" in records and "second" in records


def test_a_sum_that_is_too_large_is_no_fault_of_the_store(embedded, tmp_path):
    (tmp_path / "a.csv").write_text("url,bytes\n" + f"a.example,{'9' * 18}\n" * 10)
    embedded.load(tmp_path / "a.csv", keep="all")
    with serving(embedded.name) as origin:
        for path in ("/urls", "/download/urls.csv"):
            answer = get(origin, f"{path}?fields=bytes%3Asum")
            assert answer.status == 400
            assert "That sum is too large A sum has over 18 digits" in main_text(answer.body)
            assert "/urls" in links(answer.body, 'class="chip"')


@pytest.mark.parametrize(
    "path",
    [
        "/urls?where=status%3D404&fields=bytes%3Asum&fields=last_seen&sort=bytes%3Asum&reverse=1",
        "/urls?limit=5",
        "/records?since=2026-10-25&timezone=Asia%2FTokyo&sort=bytes",
        "/diff?left=crawl&right=gsc&ignore=www&ignore=trailing-slash",
    ],
)
def test_each_download_is_what_its_command_writes(site, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = get(site, path).body
    commands = re.findall(r"download</span> <code>(.*?)</code>", page)
    files = [to for to in links(page) if to.startswith("/download/")]
    assert len(files) >= 3
    for address, command in zip(files, commands, strict=True):
        CliRunner().invoke(
            command_line, shlex.split(html.unescape(command))[1:], catch_exceptions=False
        )
        name = address.partition("?")[0].removeprefix("/download/")
        contents = [
            (tmp_path / name).read_bytes(),
            get(site, address).body.encode(errors="surrogateescape"),
        ]
        if name.endswith(".xlsx"):
            books = (CalamineWorkbook.from_filelike(io.BytesIO(each)) for each in contents)
            contents = [book.get_sheet_by_index(0).to_python() for book in books]
        assert contents[0] == contents[1] and len(contents[0]) > 2, name
