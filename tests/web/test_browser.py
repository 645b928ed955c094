"""The explorer's jobs in Chromium, on a desktop and on a phone."""

import csv
import zlib
from collections import Counter

import duckdb
import pytest
from support.browser import serving
from support.explorer import EVERY_CASE, PAGES
from support.site import AGENTS, CLICKS, VISITS

from urlyard.web.report import report

pytestmark = pytest.mark.usefixtures("short_pages")
WIDTHS = {"desktop": 1280, "phone": 360}
MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>"


class Visitor:
    """It finds controls by the words that they show, and waits for each page that it opens."""

    def __init__(self, page, origin):
        self.page, self._origin = page, origin

    def visit(self, path):
        self.page.goto(self._origin + path)
        self._check_the_width()

    def click(self, words, within="main"):
        own = f'[aria-label="{words}"], :text-is("{words}"), :has(:text-is("{words}"))'
        with self.page.expect_navigation():
            self.page.locator(within).locator(f":is(a, button):is({own}):visible").first.click()
        self._check_the_width()

    def unfold(self, words):
        self.page.click(f'summary:text-is("{words}")')
        self._check_the_width()

    def fill(self, **values):
        for name, value in values.items():
            field = self.page.locator(f'[name="{name}"]:visible').last
            is_a_list = field.evaluate("field => field.tagName") == "SELECT"
            (field.select_option if is_a_list else field.fill)(value)

    def download(self, words):
        with self.page.expect_download() as started:
            self.page.click(f'.downloads a:text-is("{words}")')
        return started.value.path().read_text().splitlines()

    def reads(self, selector="main"):
        return " ".join(" ".join(self.page.locator(selector).all_inner_texts()).split())

    def _check_the_width(self):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def pytest_generate_tests(metafunc):
    """`make faults` does each job at both widths. In a usual run they take turns."""
    if "user" in metafunc.fixturenames:
        turn = zlib.crc32(metafunc.function.__name__.encode()) % len(WIDTHS)
        is_whole = EVERY_CASE or metafunc.config.option.keyword
        metafunc.parametrize("user", [*WIDTHS] if is_whole else [[*WIDTHS][turn]], indirect=True)


@pytest.fixture
def user(page, whole, request):
    page.set_viewport_size({"width": WIDTHS[request.param], "height": 800})
    return Visitor(page, whole)


def test_ranking_clients_and_opening_a_figure_in_another_zone(user):
    user.visit("/rank?source=logs&dimension=status")
    user.fill(dimension="client", by="hits", split="status", since="2026-10-25", until="2026-10-25")
    user.page.check("[name=compare]")
    user.click("Rank")
    counts = Counter(v.client for v in VISITS if (v.status, v.time.day) == (404, 25))
    client, hits = counts.most_common(1)[0]
    user.click(str(hits), f'tr:has(:text-is("{client}")) [data-name="404"]')
    assert user.reads("h1").startswith(f"{hits} records")
    widths = "bars => bars.map(bar => bar.offsetWidth)"
    assert min(user.page.eval_on_selector_all(".period", widths)) >= 24
    user.fill(timezone="Asia/Tokyo")
    user.click("Set")
    user.click(user.page.inner_text("code.url"))
    assert f"client={client}" in user.reads(".chips")
    assert "JST" in user.reads() and "UTC" not in user.reads()


def test_filtering_by_a_pasted_agent_and_leaving_rows_out(user):
    user.visit("/records?source=logs")
    user.unfold("Filters")
    user.fill(column="agent", operator="is", operand=AGENTS[0])
    user.click("Apply")
    own = [visit for visit in VISITS if visit.agent == AGENTS[0]]
    assert user.reads("h1").startswith(f"{len(own)} records")
    user.click("Without this URL")
    assert user.reads("h1").startswith(f"{sum(v.url != own[0].url for v in own)} records")
    user.click("Only these")
    assert user.reads("h1").startswith(f"{sum(v.url == own[0].url for v in own)} record")


def test_clicks_meet_the_log_and_the_download_has_what_is_shown(user):
    user.visit("/urls?source=logs&fields=gsc.clicks:sum&sort=gsc.clicks:sum")
    user.unfold("Ignore")
    for name in ("scheme", "www", "trailing-slash"):
        user.page.check(f'[name=ignore][value="{name}"]')
    user.click("Count as one")
    header, first, *_ = csv.reader(user.download("CSV"))
    assert (header, int(first[1])) == (["url", "gsc.clicks:sum"], max(CLICKS.values()))
    assert user.reads("tbody tr").startswith(" ".join(first))


def test_following_redirects_to_the_broken_ones(user):
    user.visit("/ask/follow?source=old")
    user.fill(next_column="location")
    user.click("Show")
    user.click("Broken")
    assert user.reads('[data-name="verdict"]') == "broken broken"
    user.click("https://www.site.example/zzz", '[data-name="final_url"]')
    assert "status_code 404" in user.reads()


def test_finding_pages_with_no_links_out(user):
    user.visit("/ask/links")
    user.fill(links_source="links", from_="page", start="https://www.site.example/")
    user.click("Show")
    user.click("No links out")
    assert user.reads("tbody tr").startswith("https://www.site.example/store/red-chair 2 1 0")


def test_from_a_secret_to_its_urls_and_the_command_for_a_view(user):
    user.visit("/ask/secrets?host=shop.example.com")
    user.click("URLs that hold one")
    assert user.reads("code.url").split() == ["https://shop.example.com/cart?sessionid=••••"] * 3
    assert "--host shop.example.com --has-secret" in user.reads('.command:has-text("as a view")')


def test_from_a_comparison_to_the_guesses_and_the_rules(user):
    user.visit("/diff?left=old&right=new&only=right&ignore=www")
    user.click("Map redirects")
    assert user.page.url.endswith("/redirects?left=old&right=new&ignore=www")
    user.click("guesses, to check")
    assert user.reads("code.url").startswith("https://www.site.example/zzz")
    rules = "".join(user.download("nginx"))
    assert "/store/red-chair" in rules and "zzz" not in rules


def test_leaving_out_every_trap(user):
    user.visit("/patterns?source=list")
    assert "likely trap:" in user.reads()
    user.click("Without all traps")
    assert "likely trap:" not in user.reads() and "/product/{int}" in user.reads()


def test_searching_the_hosts_that_did_not_resolve(user):
    user.visit("/hosts?dns=nxdomain")
    user.fill(q="BÜCHER.example./shop")
    user.click("Search")
    assert "bücher.example nxdomain: no such name" in user.reads("tbody tr")
    (row,) = csv.DictReader(user.download("CSV"))
    assert (row["name"], row["dns"]) == ("xn--bcher-kva.example", "nxdomain")


def test_an_address_opens_the_count_that_it_shows(user):
    user.visit("/host?name=www.example.com&ext=pdf")
    user.click("6", "[aria-label=Addresses]")
    assert user.reads("h1").startswith("6 URLs")
    user.fill(q="http://ann@example.com/reports/annual-2024.pdf#top")
    user.click("Search")
    assert user.reads("code.url") == "https://www.example.com/reports/annual-2024.pdf"


def test_every_page_fits_a_phone_in_light_and_dark(whole, page):
    page.set_viewport_size({"width": 360, "height": 700})
    unfolded_width = """() => {
        document.querySelectorAll('details').forEach(each => each.open = true);
        return document.documentElement.scrollWidth;
    }"""
    widest = "tables => Math.max(0, ...tables.map(each => each.getBoundingClientRect().right))"
    for path in PAGES if EVERY_CASE else [*PAGES][::2]:
        assert page.goto(whole + path).ok, path
        assert page.evaluate(unfolded_width) <= 360, path
        assert page.eval_on_selector_all(".values", widest) <= 360, path
    light = _background(page)
    page.emulate_media(color_scheme="dark")
    assert _background(page) != light
    _assert_scripts_are_refused(page)


def _background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def _assert_scripts_are_refused(page):
    page.evaluate("""() => {
        const script = document.createElement("script");
        script.textContent = "window.ran = true";
        document.body.append(script);
    }""")
    assert page.evaluate("window.ran") is None


def test_searching_and_paging_by_keyboard(whole, page):
    def press(*keys):
        with page.expect_navigation():
            for key in keys:
                page.keyboard.press(key)

    page.goto(f"{whole}/addresses")
    press("Tab", "Enter")
    press("Tab", *"web1", "Enter")
    assert page.url == f"{whole}/addresses?address_contains=web1"
    page.goto(f"{whole}/records")
    page.focus("[name=q]")
    press(*["Tab"] * 7, "Enter")
    assert page.url == f"{whole}/records?skip=10"


def test_the_busy_page_gives_way_when_its_download_comes(embedded, page, monkeypatch):
    monkeypatch.setattr("urlyard.web.app._RETRY_SECONDS", "1")
    embedded.add(["https://example.com/"])
    with serving(embedded.name, wait=0) as origin:
        with duckdb.connect(embedded.name):
            assert page.goto(f"{origin}/download/urls.txt?ext=%28none%29").status == 503
        with page.expect_download() as started:
            page.get_by_role("heading", name="1 URL").wait_for()
        assert started.value.path().read_text() == "https://example.com/\n"


def test_a_token_is_given_once(whole_yard, page):
    with serving(whole_yard.name, token="a+token&for%20the#tests") as origin:
        assert page.goto(f"{origin}/ask?ext=pdf").status == 401
        user = Visitor(page, origin)
        for token, said in (("wrong", "not it"), (" a+token&for%20the#tests ", "More questions")):
            user.fill(token=token)
            user.click("Open")
            assert said in user.reads()
        assert page.url == f"{origin}/ask?ext=pdf"


def test_a_report_needs_nothing_else_and_cuts_off_no_figure(site_yard, page, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(report(site_yard, {}, title=MARKUP, top_urls=5))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(path.as_uri())
    assert requested == [path.as_uri()]
    assert page.inner_text("h1") == MARKUP
    assert page.locator("a, img, script, link").count() == 0
    assert _background(page) != "rgba(0, 0, 0, 0)"
    _assert_scripts_are_refused(page)
    cut_off = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
    for media, width in (("screen", 360), ("print", 688)):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.eval_on_selector_all("html, .scrolls", cut_off) == 0, media
    page.emulate_media(media="screen")
