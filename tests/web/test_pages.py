"""What the pages say, over plain HTTP."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.browser import serving
from support.explorer import EXAMPLES, final, get, links, main_text, text_of
from support.nameservers import ScriptedServer
from support.stories import run_command

from urlyard.cli.filter_options import FILTERS
from urlyard.web.catalogue import holding
from urlyard.web.fields import FIELDS

pytestmark = pytest.mark.usefixtures("short_pages")


def test_an_empty_store_says_how_to_fill_it(embedded):
    with serving(embedded.name) as origin:
        for path in ("/", "/?q=http://a.example/", "/records"):
            assert "Nothing is loaded yet" in get(origin, path).body


def test_the_form_has_every_filter_but_those_that_read_files(origin):
    offered = set(re.findall(r'(?:name|option value)="(\w+)"', get(origin, "/").body))
    robots = {"agent", "allowed_by", "blocked_by"}
    for name in (option.name for option in FILTERS):
        if name.removeprefix("not_") in robots:
            assert "no filter named" in get(origin, f"/?{name}=robots.txt").body
        elif name != "timezone":  # It is picked beside the timeline.
            assert name in FIELDS and name.removeprefix("not_") in offered


@pytest.mark.parametrize(
    "start", ["/", "/urls?domain=example.com&min_depth=1&max_length=55&ext=%28none%29"]
)
def test_each_bar_leads_to_as_much_as_it_counts(origin, start):
    bars = re.findall(
        r'<a class="bar" href="([^"]*)".*?class="count">(\d+)<', get(origin, start).body, re.DOTALL
    )
    assert len(bars) > 5
    for address, count in bars[::2]:
        path, _, query = html.unescape(address).partition("?")
        subject = "rejects" if path == "/rejects" else "urls"
        lines = get(origin, f"/download/{subject}.jsonl?{query}").body.splitlines()
        found = {json.loads(line)["host"] for line in lines} if "dns=" in query else lines
        assert len(found) == int(count), address


def test_the_command_shown_gives_the_download(origin):
    query = "domain=example.org&domain=example.com&ext=(none)&ext=pdf&match=a%7C'+&limit=7"
    page = final(origin, f"/urls?{query}")[1]
    command = html.unescape(re.search(r"command line</span> <code>(.*?)</code>", page)[1])
    printed = run_command(command.removeprefix("urlyard ")).stdout
    assert printed == get(origin, f"/download/urls.txt?{query}").body
    assert len(printed.splitlines()) == len(_listed(page)) == 7


def _listed(page):
    return re.findall(r'<code class="url">(.*?)</code>', page)


@pytest.mark.parametrize(
    ("start", "count"),
    [
        ("/urls", 11),
        ("/urls?contains=n&limit=8", 8),
        ("/urls?limit=8&sort=id", 8),
        ("/rejects", 7),
    ],
)
def test_paging_shows_each_row_once_both_ways(embedded, monkeypatch, start, count):
    monkeypatch.setattr("urlyard.web.paging.PAGE_ROWS", 3)
    urls = [f"https://example.com/n{n}" for n in range(11)]
    embedded.add([*urls, *(f"word{n}" for n in range(7))])
    with holding(embedded), serving(embedded.name) as origin:
        pages = [get(origin, start).body]
        while following := links(pages[-1], 'class="button" rel="next"'):
            pages.append(get(origin, following[0]).body)
        listed = [url for page in pages for url in _listed(page)]
        assert len(listed) == len(set(listed)) == count
        assert start == "/rejects" or listed == urls[:count]
        assert all(f" of {count}</span>" in page for page in pages)
        assert f"1–3 of {count}</span>" in pages[0]
        page = pages.pop()
        while pages:
            page = get(origin, links(page, 'class="button" rel="prev"')[0]).body
            assert _listed(page) == _listed(pages.pop())


def test_a_host_shows_both_spellings_and_its_neighbours(origin):
    look_alike = text_of(get(origin, "/host?name=b%D0%B0nk.example").body)
    assert "xn--bnk-6cd.example b\u0430nk.example" in look_alike
    assert "U+0430 cyrillic small letter a" in look_alike
    assert "mixes scripts" not in get(origin, "/host?name=b%C3%BCcher.example").body
    shop = text_of(get(origin, "/host?name=shop.example.com").body)
    assert "Other hosts on these addresses Host URLs www.example.com" in shop
    for expected in ("/product/ 13", "sessionid 3 3", "web1.hosting.example"):
        assert expected in shop


def test_a_host_shows_its_aliases_and_which_addresses_are_old(embedded):
    embedded.add(["http://a.example/", "http://b.example/1", "http://b.example/2"])
    for ip in ("192.0.2.1", "192.0.2.2"):
        records = {"a.example": ["CNAME b.example."], "b.example": [f"A {ip}"]}
        with ScriptedServer(records) as server:
            embedded.resolve(resolver=server.address, refresh=True)
    with ScriptedServer(
        records, lambda query: "SERVFAIL" if query.name.startswith("a.") else None
    ) as server:
        embedded.resolve(resolver=server.address, refresh=True, retries=0)
    with serving(embedded.name) as origin:
        host = text_of(get(origin, "/host?name=a.example").body)
        address = text_of(get(origin, "/address?ip=192.0.2.2").body)
    assert "CNAME a.example → b.example Stale: the last look-up gave servfail" in host
    assert "former address 192.0.2.1, last seen" in host
    assert "b.example 2 a.example stale: the last look-up gave servfail 1" in address


def test_a_filter_hides_the_sources_and_rejects_that_it_does_not_select(origin):
    assert "7 rejects" in text_of(get(origin, "/?source=crawl").body)
    assert "reject" not in main_text(get(origin, "/?domain=example.org").body).lower()
    assert "sitemap" not in main_text(get(origin, "/sources?domain=example.org").body)


def test_a_page_shows_only_its_own_warnings(embedded, caplog):
    embedded.add(["http://a.example/"])
    paths = ["/host?name=a.example&not_dns=ok", "/host?name=a.example"] * 2
    with serving(embedded.name) as origin, ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda path: get(origin, path).body, paths))
    assert [page.count("1 host was never looked up") for page in pages] == [1, 0, 1, 0]
    assert not caplog.records


def test_a_long_url_is_whole_on_its_own_page(embedded):
    url = "https://example.com/" + "x" * 5000 + "END"
    embedded.add([url])
    with serving(embedded.name) as origin:
        assert "more characters" in get(origin, "/urls").body
        assert url in get(origin, "/url?id=1").body


def test_a_diff_obeys_the_sameness_switches(origin):
    query = "left=sitemap&right=crawl"
    assert "1 only in sitemap 1 in both" in text_of(get(origin, f"/diff?{query}").body)
    query += "&ignore=scheme&only=both"
    loose = get(origin, f"/diff?{query}").body
    assert "0 only in sitemap 2 in both" in text_of(loose)
    (download,) = (to for to in links(loose) if "diff.csv" in to)
    assert len(get(origin, download).body.splitlines()) == 3


@pytest.mark.parametrize(
    ("path", "status", "expected"),
    [
        ("/urls?contains=nowhere", 200, "No URLs match"),
        ("/?contains=nowhere", 200, "No URLs match"),
        ("/urls?match=(", 400, "is not a regular expression"),
        ("/urls?port=http", 400, "Give a whole number"),
        ("/urls?after=" + "9" * 30, 400, "Give a whole number"),
        ("/urls?domian=example.com", 400, "no filter named 'domian'"),
        ("/?source=typo", 400, "The store has: crawl, sitemap"),
        ("/?domain=@list.txt", 400, "reads no @FILE"),
        (f"/urls?where=path%3D@{EXAMPLES}", 400, "reads no @FILE"),
        (f"/download/urls.txt?where=path%3D@{EXAMPLES}", 400, "reads no @FILE"),
        ("/download/urls.csv?scheme=gopher", 400, "no known scheme"),
        ("/diff?left=crawl", 400, "needs right="),
        ("/rejects?domain=example.com", 400, "no filter named 'domain'"),
        ("/download/rejects.csv?ext=pdf", 400, "no filter named 'ext'"),
        ("/host?name=www.example.com&ext=docx", 200, "No URLs match"),
        ("/url?id=1&sort=hits", 400, "no filter named 'sort'"),
        ("/urls?fields=clicks", 400, "Load with --keep"),
        ("/urls?where=status", 400, "is not a condition"),
        ("/?not_domain=@list.txt", 400, "reads no @FILE"),
        ("/host", 400, "needs name="),
        ("/host?name=absent.example", 404, "Nothing is stored for absent.example"),
        ("/url?id=99999", 404, "Not in this store"),
        ("/address?ip=192.0.2.200", 404, "Not in this store"),
        ("/download/rejects.txt", 404, "no such page"),
        ("/static/app.py", 404, "no such page"),
    ],
)
def test_dead_ends_explain_themselves(origin, path, status, expected):
    answer = get(origin, final(origin, path)[0])
    assert answer.status == status
    assert expected in text_of(answer.body)


def test_a_saved_view_is_listed_and_can_be_selected(embedded):
    embedded.add(["https://a.com/", "https://b.org/"], source="list")
    embedded.add(["https://c.com/"], source="gone")
    embedded.view("com", source="list", suffix="com")
    embedded.view("broken", source="gone")
    embedded.drop("gone")
    with serving(embedded.name) as origin:
        assert "com 1 1 0 1 a view" in text_of(get(origin, "/sources").body)
        listed = text_of(get(origin, "/urls?source=com").body)
        assert "https://a.com/" in listed and "b.org" not in listed
