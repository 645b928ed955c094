"""The explorer and the report in Chromium."""

import csv
from collections import Counter
from urllib.parse import quote

import duckdb
import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from support.browser import serving
from support.explorer import PAGES, RECORD_PAGES, get, text_of
from support.nameservers import ScriptedServer
from support.site import VISITS

import urlyard
from urlyard.web.catalogue import holding
from urlyard.web.report import report

MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>"
PASSWORD = "hunter2"


@pytest.fixture(scope="module")
def hostile_db(tmp_path_factory):
    db = tmp_path_factory.mktemp("hostile") / "hostile.duckdb"
    yard = urlyard.open(db)
    entries = [
        f"HTTPS://ann:{PASSWORD}@a.example/{MARKUP}?{MARKUP}",
        f"https://a.example/go/https://ann:{PASSWORD}@b.example/?to=ftp://ann:{PASSWORD}@b.example/",
        "https://a.example/sheet?=1+1",
        f"https://ann:{PASSWORD}@a.example:99999/",
        f"javascript:{MARKUP}",
        "=SUM(1)",
        "two\u202eways",
    ]
    yard.add(entries, source=MARKUP)
    yard.add(["https://b.example/"], source="=other")
    cells = {MARKUP: [MARKUP, MARKUP, "=1+2", "=1+2"], "referrer": [entries[0]] * 4}
    frame = pl.DataFrame({"url": ["https://b.example/"] * 4, **cells})
    yard.add(frame, column="url", keep="all", source="cells")
    records = {"a.example": ["A 192.0.2.1"], "1.2.0.192.in-addr.arpa": ["PTR <img>.example."]}
    with ScriptedServer(records) as server:
        yard.resolve(resolver=server.address)
    return db


def test_from_the_overview_to_a_host_to_a_download(origin, page):
    page.goto(origin)
    page.get_by_role("region", name="Domains").get_by_role("link", name="example.com").click()
    page.get_by_role("region", name="Hosts").get_by_role("link", name="www.example.com").click()
    page.get_by_role("region", name="Directories").get_by_role("link", name="/reports/").click()
    page.wait_for_url(f"{origin}/urls?host=www.example.com&path_prefix=%2Freports%2F")
    with page.expect_download() as started:
        page.get_by_role("link", name="CSV").click()
    assert started.value.suggested_filename == "urls.csv"
    rows = csv.DictReader(started.value.path().read_text().splitlines())
    assert [row["url"] for row in rows] == [
        f"https://www.example.com/reports/annual-{year}.pdf" for year in range(2019, 2025)
    ]


def test_searching_and_filtering_by_keyboard(origin, page):
    page.goto(origin)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("guide\n")
    page.wait_for_url(f"{origin}/urls?contains=guide")
    page.get_by_text("Filters", exact=True).press("Enter")
    page.get_by_label("Extension", exact=True).press_sequentially("pdf\n")
    page.wait_for_url(f"{origin}/urls?contains=guide&ext=pdf")
    assert page.locator("code.url").all_inner_texts() == [
        "https://docs.example.org/v2/user%20guide.pdf"
    ]
    page.get_by_role("link", name="Contains guide").press("Enter")
    page.wait_for_url(f"{origin}/urls?ext=pdf")


def test_a_pasted_url_opens_its_page_as_its_text_in_a_list_does(origin, page):
    page.goto(origin)
    page.get_by_role("searchbox").press_sequentially(" https://例え.test/お茶/緑茶.html\n")
    page.wait_for_url("**/url?url=*")
    opened = page.url.partition("?")[2]
    page.get_by_role("searchbox").press_sequentially("緑茶\n")
    page.get_by_role("link", name="xn--r8jz45g.test/%E3").click()
    page.wait_for_url(f"**/url?contains=*&{opened}")


def test_the_hosts_that_did_not_resolve_are_one_choice(origin, example_db, page):
    page.goto(f"{origin}/hosts")
    page.get_by_text("Filters", exact=True).click()
    page.locator("select[name=dns]").select_option(label="did not resolve")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="DNS status did not resolve").wait_for()
    failed = [row for row in urlyard.open(example_db).hosts() if row.dns not in ("ok", None)]
    assert page.locator("tbody tr").count() == len(failed) > 0


def test_from_a_day_to_its_missing_pages_to_a_workbook(site, page):
    page.goto(site)
    page.get_by_role("link", name="Sun 2026-10-25").click()
    page.get_by_role("heading", name="Hits by hour").wait_for()
    page.get_by_role("link", name="URLs", exact=True).click()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Column", exact=True).select_option("status")
    page.get_by_label("Compared with").press_sequentially("404\n")
    page.get_by_role("link", name="Condition status=404").wait_for()
    page.locator("summary", has_text="Columns").click()
    page.get_by_role("checkbox", name="bytes:sum").check()
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="bytes:sum").click()
    page.wait_for_url("**sort=bytes*")
    sums = Counter()
    for visit in VISITS:
        if visit.status == 404 and visit.time.day == 25:
            sums[visit.url] += visit.bytes or 0
    assert page.locator("code.url").first.inner_text() == sums.most_common(1)[0][0]
    with page.expect_download() as started:
        page.get_by_role("link", name="XLSX").click()
    header, *rows = (
        CalamineWorkbook.from_filelike(started.value.path().open("rb"))
        .get_sheet_by_index(0)
        .to_python()
    )
    assert {row[0]: row[header.index("bytes:sum")] or 0 for row in rows} == sums


@pytest.mark.parametrize("width", [1280, 360])
def test_from_a_ranking_to_the_records_that_a_figure_counts(site, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{site}/rank?source=logs")
    page.get_by_label("Rank", exact=True).fill("agent.bot")
    page.get_by_label("Split by").fill("status.class")
    page.get_by_role("button", name="Rank").click()
    page.locator("tr", has_text="curl").get_by_role("link", name="Without these").click()
    figure = page.locator("tr", has_text="Googlebot").locator('[data-name="4xx"] a')
    hits = sum(visit.agent.startswith("Google") and visit.status >= 400 for visit in VISITS)
    assert figure.inner_text() == str(hits)
    figure.click()
    page.get_by_role("heading", name=f"{hits} records").wait_for()
    assert min(bar.bounding_box()["width"] for bar in page.locator("a.period").all()) >= 24
    page.get_by_role("combobox", name="Time zone").select_option("Asia/Tokyo")
    page.get_by_role("button", name="Set").click()
    page.get_by_text("JST").first.wait_for()


@pytest.mark.parametrize("width", [1280, 360])
def test_following_a_redirect_from_the_list_of_questions(embedded, page, width):
    rows = {"url": ["http://a.example/old", "http://a.example/new"], "status": [301, 404]}
    embedded.add(pl.DataFrame({**rows, "location": ["/new", None]}), column="url", keep="all")
    page.set_viewport_size({"width": width, "height": 800})
    with serving(embedded.name) as origin:
        page.goto(f"{origin}/ask")
        page.get_by_role("link", name="follow", exact=True).click()
        page.get_by_label("Next column").select_option("location")
        page.get_by_role("button", name="Show").click()
        row = page.locator("tr", has_text="/old")
        assert "broken" in row.inner_text()
        row.locator('[data-name="final_url"] a').click()
        page.wait_for_url("**/url?url=*new")


def test_next_is_a_few_keys_away(site, page):
    page.goto(f"{site}/records")
    presses = ["Tab", "Enter", *["Tab"] * 8]
    for key in presses:
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{site}/records?skip=100")


def test_a_trap_opens_its_urls(origin, page):
    page.goto(f"{origin}/patterns")
    page.get_by_role("link", name="Only likely traps").click()
    page.get_by_role("heading", name="Likely crawler traps").wait_for()
    page.get_by_role("link", name="/events/calendar/{date}").click()
    page.get_by_role("heading", name="18 URLs").wait_for()


def test_the_busy_page_gives_way_when_its_download_comes(embedded, page, monkeypatch):
    monkeypatch.setattr("urlyard.web.app._RETRY_SECONDS", "1")
    embedded.add(["https://example.com/"])
    with serving(embedded.name, wait=0) as origin:
        with duckdb.connect(embedded.name):
            assert page.goto(f"{origin}/download/urls.txt?ext=%28none%29").status == 503
        with page.expect_download() as started:
            page.get_by_role("heading", name="1 URL").wait_for()
        assert started.value.path().read_text() == "https://example.com/\n"


def test_comparing_with_the_form(origin, page):
    page.goto(f"{origin}/sources")
    page.get_by_role("checkbox", name="scheme").check()
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url(f"{origin}/diff?left=crawl&right=sitemap&by=url&ignore=scheme")
    assert page.get_by_role("link", name="in both").inner_text().split()[0] == "2"
    page.get_by_role("link", name="Map redirects").click()
    page.get_by_role("link", name="Swap").click()
    page.wait_for_url(f"{origin}/redirects?left=sitemap&right=crawl&ignore=scheme")
    with page.expect_download() as started:
        page.get_by_role("link", name="CSV").click()
    (row,) = csv.DictReader(started.value.path().read_text().splitlines())
    assert (row["new"], row["confidence"]) == ("https://shop.example.com/product/1041", "sure")


def test_every_page_fits_a_phone_in_light_and_dark(origin, site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for served, pages in ((origin, PAGES), (site, RECORD_PAGES)):
        for path, expected in pages.items():
            assert expected in text_of(page.goto(served + path).text()), path
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    page.goto(f"{site}/url?id=1")
    assert page.get_by_text("access.log").is_visible()
    light = _background(page)
    page.emulate_media(color_scheme="dark")
    assert _background(page) != light


def _background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_hostile_text_stays_text(hostile_db, page):
    source = quote(MARKUP)
    shown = {
        f"/?source={source}": MARKUP,
        "/urls": "https://ann:••••@a.example/",
        f"/urls?contains={source}": "a.example",
        f"/urls?scheme={source}": "<script>",
        "/url?id=1": f"HTTPS://ann:••••@a.example/{MARKUP}",
        "/url?id=2": "to=ftp://ann:••••@b.example/",
        "/host?name=a.example": "<img>.example",
        "/address?ip=192.0.2.1": "<img>.example",
        "/url?id=4": MARKUP,
        "/records": "HTTPS://ann:••••@a.example/",
        "/?source=cells": MARKUP,
        "/patterns": "/go/https://ann:••••@b.example/",
        "/urls?fields=userinfo&fields=target": "ann:••••",
        "/records?fields=userinfo": "b.example",
        "/addresses": "<img>.example",
        "/sources": MARKUP,
        f"/diff?left={source}&right=%3Dother": "https://ann:••••@a.example/",
        "/rejects": f"javascript:{MARKUP}",
        "/rejects?reason=not+a+URL": "two\\u202eways",
    }
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with holding(urlyard.open(hostile_db)), serving(hostile_db) as origin:
        for path, expected in shown.items():
            page.goto(origin + path)
            assert expected in page.inner_text("main"), path
            assert page.locator("img, script").count() == 0, path
            assert PASSWORD not in page.content(), path
            targets = page.eval_on_selector_all("a", "links => links.map(a => a.origin)")
            assert set(targets) == {origin}, path
    assert all(url.startswith(origin + "/") for url in requested)


def test_downloads_hold_no_formulas_or_logins(hostile_db):
    with serving(hostile_db) as origin:
        bodies = [
            get(origin, f"/download/{name}").body
            for name in (
                "urls.csv",
                "rejects.csv",
                "records.csv",
                f"diff.csv?left={quote(MARKUP)}&right=%3Dother",
            )
        ]
    cells = {cell for body in bodies for row in csv.reader(body.splitlines()) for cell in row}
    assert {"'=1+1", "'=SUM(1)", "'=1+2"} <= cells
    assert not any(cell.startswith("=") for cell in cells)
    assert not any(PASSWORD in cell for cell in cells)


def test_the_policy_stops_a_script_that_got_in(origin, page):
    page.goto(f"{origin}/addresses")
    _assert_scripts_are_refused(page)


def _assert_scripts_are_refused(page):
    page.evaluate("""() => {
        const script = document.createElement("script");
        script.textContent = "window.ran = true";
        document.body.append(script);
    }""")
    assert page.evaluate("window.ran") is None


def test_a_token_is_given_once(example_db, page):
    with serving(example_db, token="a+token&for%20the#tests") as origin:
        assert page.goto(f"{origin}/urls?ext=pdf").status == 401
        page.get_by_label("Token").press_sequentially("wrong\n")
        page.get_by_role("alert").wait_for()
        page.get_by_label("Token").press_sequentially("a+token&for%20the#tests\n")
        page.get_by_role("region", name="URLs").wait_for()
        assert page.url == f"{origin}/urls?ext=pdf"
        assert page.goto(f"{origin}/hosts").status == 200


def test_a_report_needs_nothing_else(hostile_db, page, tmp_path):
    path = tmp_path / "report.html"
    filters = {"source": MARKUP, "contains": ["a.example", f"https://ann:{PASSWORD}@"]}
    path.write_text(report(urlyard.open(hostile_db), filters, title=MARKUP, top_urls=5))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(path.as_uri())
    assert requested == [path.as_uri()]
    assert page.inner_text("h1") == MARKUP
    assert page.locator(".tile").first.inner_text().split() == ["3", "URLs"]
    assert page.locator("a, img, script, link").count() == 0
    assert PASSWORD not in page.content()
    assert _background(page) != "rgba(0, 0, 0, 0)"
    _assert_scripts_are_refused(page)
