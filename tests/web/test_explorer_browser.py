"""The explorer and the report in Chromium."""

import csv
from urllib.parse import quote

import pytest
from support.browser import serving
from support.explorer import PAGES, get
from support.nameservers import ScriptedServer

import urlyard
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
        f"https://ann:{PASSWORD}/x@a.example/",
        f"javascript:{MARKUP}",
        "=SUM(1)",
        "two\u202eways",
    ]
    yard.add(entries, source=MARKUP)
    yard.add(["https://b.example/"], source="=other")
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


def test_comparing_with_the_form(origin, page):
    page.goto(f"{origin}/sources")
    page.get_by_role("checkbox", name="scheme").check()
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url(f"{origin}/diff?left=crawl&right=sitemap&by=url&ignore=scheme")
    assert page.get_by_role("link", name="in both").inner_text().split()[0] == "2"


def test_every_page_fits_a_phone_in_light_and_dark(origin, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in PAGES:
        page.goto(origin + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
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
        "/addresses": "<img>.example",
        "/sources": MARKUP,
        f"/diff?left={source}&right=%3Dother": "https://ann:••••@a.example/",
        "/rejects": f"javascript:{MARKUP}",
        "/rejects?reason=not+a+URL": "two\\u202eways",
    }
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serving(hostile_db) as origin:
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
            for name in ("urls.csv", "rejects.csv", f"diff.csv?left={quote(MARKUP)}&right=%3Dother")
        ]
    cells = {cell for body in bodies for row in csv.reader(body.splitlines()) for cell in row}
    assert {"'=1+1", "'=SUM(1)"} <= cells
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
    with serving(example_db, token="a-token-for-the-tests") as origin:
        assert page.goto(origin).status == 401
        page.goto(f"{origin}/?token=a-token-for-the-tests")
        assert page.url == f"{origin}/"
        assert page.goto(f"{origin}/hosts").status == 200


def test_a_report_needs_nothing_else(hostile_db, page, tmp_path):
    path = tmp_path / "report.html"
    filters = {"source": MARKUP, "contains": ["a.example", f"https://ann:{PASSWORD}@"]}
    path.write_text(report(urlyard.open(hostile_db), filters, title=MARKUP))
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
