"""What the pages say, over plain HTTP."""

import html
import json
import re
import shlex

import pytest
from support.browser import serving
from support.explorer import PAGES, fill, get, links, text_of

from urlyard.cli.common import FILTERS
from urlyard.web.fields import FIELDS


def test_every_page_on_every_database(yard, db):
    with serving(db) as origin:
        assert "Nothing is loaded yet" in get(origin, "/").body
        fill(yard)
        for path, expected in PAGES.items():
            answer = get(origin, path)
            assert answer.status == 200, path
            assert expected in text_of(answer.body), path
        assert get(origin, "/download/urls.txt").body.splitlines() == list(yard.urls(redact=True))


def test_the_form_has_every_filter_of_the_command_line():
    assert set(FIELDS) == {option.name for option in FILTERS}


@pytest.mark.parametrize(
    "start", ["/", "/urls?domain=shop.example.com&min_depth=1&max_length=45&ext=(none)"]
)
def test_each_bar_leads_to_as_much_as_it_counts(origin, start):
    bars = re.findall(
        r'<a class="bar" href="([^"]*)".*?class="count">(\d+)<', get(origin, start).body, re.DOTALL
    )
    assert len(bars) > 5
    for address, count in bars:
        path, _, query = html.unescape(address).partition("?")
        subject = "rejects" if path == "/rejects" else "urls"
        lines = get(origin, f"/download/{subject}.jsonl?{query}").body.splitlines()
        found = {json.loads(line)["host"] for line in lines} if "dns=" in query else lines
        assert len(found) == int(count), address


def test_the_command_shown_gives_the_download(origin, cli):
    query = "domain=example.org&domain=example.com&ext=(none)&ext=pdf&match=a%7C'+&limit=7"
    page = get(origin, f"/urls?{query}").body
    command = html.unescape(re.search(r"command line</span> <code>(.*?)</code>", page)[1])
    printed = cli(*shlex.split(command)[1:]).stdout
    assert printed == get(origin, f"/download/urls.txt?{query}").body
    assert len(printed.splitlines()) == len(_listed(page)) == 7


def _listed(page):
    return re.findall(r'<code class="url">(.*?)</code>', page)


@pytest.mark.parametrize(
    ("start", "count"),
    [("/urls?contains=n", 1050), ("/urls?limit=250", 250), ("/rejects", 230)],
)
def test_paging_shows_each_row_once_both_ways(embedded, start, count):
    urls = [f"https://example.com/n{n}" for n in range(1050)]
    embedded.add([*urls, *(f"word{n}" for n in range(230))])
    with serving(embedded.name) as origin:
        pages = [get(origin, start).body]
        while following := links(pages[-1], 'class="button" rel="next"'):
            pages.append(get(origin, following[0]).body)
        listed = [url for page in pages for url in _listed(page)]
        assert len(listed) == len(set(listed)) == count
        assert start == "/rejects" or (listed == urls[:count] and "1,050 URLs" in pages[0])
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
        ("/download/urls.csv?scheme=gopher", 400, "no known scheme"),
        ("/diff?left=crawl", 400, "needs right="),
        ("/rejects?domain=example.com", 400, "no filter named 'domain'"),
        ("/download/rejects.csv?ext=pdf", 400, "no filter named 'ext'"),
        ("/host?name=www.example.com&ext=pdf", 400, "no filter named 'ext'"),
        ("/host", 400, "needs name="),
        ("/host?name=absent.example", 404, "Nothing is stored for absent.example"),
        ("/url?id=99999", 404, "Not in this store"),
        ("/address?ip=192.0.2.200", 404, "Not in this store"),
        ("/download/rejects.txt", 404, "no such page"),
        ("/static/app.py", 404, "no such page"),
    ],
)
def test_dead_ends_explain_themselves(origin, path, status, expected):
    answer = get(origin, path)
    assert answer.status == status
    assert expected in text_of(answer.body)
