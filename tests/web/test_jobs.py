"""What a page shows carries over to the next one, and to its download."""

import html
import re
from urllib.parse import urlencode

import pytest
from support.browser import serving
from support.explorer import count_on, final, get, links, main_text, text_of
from support.site import AGENTS, VISITS
from support.stories import run_command

import urlyard

pytestmark = pytest.mark.usefixtures("short_pages")


def link_to(page, start):
    return next(to for to in links(page) if to.startswith(start))


@pytest.mark.parametrize(
    ("operator", "operand", "agents"),
    [
        ("is", AGENTS[0], AGENTS[:1]),
        ("is not", AGENTS[0], AGENTS[1:]),
        ("contains", "(khtml, LIKE", AGENTS[:1]),
        ("lacks", "BOT/2.1", AGENTS[::2]),
        ("=", ",".join(AGENTS[1:]), AGENTS[1:]),
    ],
)
def test_a_value_is_taken_as_typed(site, operator, operand, agents):
    sent = urlencode({"column": "agent", "operator": operator, "operand": operand})
    assert count_on(site, f"/records?{sent}", "record") == sum(v.agent in agents for v in VISITS)


def test_there_is_one_time_zone_and_it_follows_to_a_urls_page(site):
    address, page = final(site, "/urls?timezone=UTC&where=status%3D404&timezone=Asia/Tokyo")
    assert address == "/urls?where=status%3D404&timezone=Asia%2FTokyo"
    assert "<option selected>Asia/Tokyo" in page
    own = get(site, link_to(page, "/url?")).body
    times = re.findall(r"\d\d:\d\d:\d\d ?(\w*)", text_of(own))
    assert {*times} == {"JST"}
    records = (
        text_of(own).partition("Latest records under these filters")[2].partition("Variants")[0]
    )
    assert {*re.findall(r"JST (\d+)", records)} == {"404"}
    assert address in links(own)


@pytest.mark.parametrize("path", ["/urls", "/records"])
def test_a_download_has_the_columns_that_the_page_shows(site, path):
    page = get(site, path).body
    shown = [html.unescape(name) for name in re.findall(r'class="sort"[^>]*><bdi>([^<]*)', page)]
    heading = get(site, link_to(page, f"/download{path}.csv")).body.splitlines()[0]
    assert sorted(heading.split(",")) == sorted(name.lower() for name in shown)


def test_alternatives_are_marked_and_a_chip_turns_round(origin):
    page = get(origin, "/urls?contains=annual&ext=pdf&contains=guide").body
    assert "annual × ⊘ or Contains guide ×" in text_of(page)
    page = get(origin, "/urls?ext=pdf").body
    assert links(page, 'class="turn"') == ["/urls?not_ext=pdf"]


def test_a_bookmark_outlasts_the_store_and_a_reject_is_whole(tmp_path):
    urls = [
        "https://a.example/x",
        "https://ann:pass-word@a.example/",
        f"https://a.example/{'y' * 700}",
    ]
    first, rebuilt = (urlyard.open(tmp_path / name) for name in ("first", "rebuilt"))
    first.add(urls)
    rebuilt.add([*urls[::-1], "<b>no URL</b>"])
    with serving(first.name) as origin:
        bookmarks = [to for to in links(get(origin, "/urls").body) if to.startswith("/url?")]
    assert "pass-word" not in "".join(bookmarks)
    with serving(rebuilt.name) as origin:
        ids = [re.search(r"id (\d)", main_text(get(origin, to).body))[1] for to in bookmarks]
        assert ids == ["3", "2", "1"]
        assert "<b>no URL</b>" in text_of(get(origin, "/rejects").body)


def test_the_command_shown_saves_the_filters_as_a_view(embedded):
    embedded.add(["https://a.example/x.pdf", "https://a.example/"], source="all")
    with serving(embedded.name) as origin:
        page = get(origin, "/urls?ext=pdf&limit=5").body
        command = re.search(r"as a view</span> <code>urlyard (.*?)<", page)[1]
        run_command(command.replace("NAME", "papers"))
        assert "papers --ext pdf 1 1" in text_of(get(origin, "/sources").body)
        assert count_on(origin, "/urls?source=papers") == 1
