"""Links and commands keep their word when names and filters are odd."""

import html
import re
import shlex

import pytest
from support.browser import serving
from support.explorer import count_on, count_under, final, get, links, text_of
from support.stories import run_command

import urlyard
from urlyard.web.catalogue import holding
from urlyard.web.charts import summarise
from urlyard.web.view import View

pytestmark = pytest.mark.usefixtures("short_pages")
URLS = [
    "http://a,b.example/x",
    "http://co.uk/",
    "http://shop.co.uk/",
    "http://www.example.com/a.tar.gz",
    "http://www.example.com/b.gz",
    "http://www.example.com/c.001",
    "http://www.example.com/d",
    "http://bücher.example.com/",
    "http://other.example.com/e.gz",
]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    yard = urlyard.open(tmp_path_factory.mktemp("odd") / "odd.duckdb")
    yard.add([*URLS, "one", "two"], source="-old")
    yard.add(URLS[1:], source="new")
    with holding(yard), serving(yard.name) as origin:
        yield origin


@pytest.mark.parametrize(
    "query",
    [
        "",
        "ext=tar.gz&ext=001",
        "ext=gz",
        "domain=www.example.com,co.uk",
        "domain=b%C3%BCcher.example.com.&domain=shop.co.uk",
    ],
)
def test_a_bar_leads_to_a_page_with_its_count(odd, query):
    bars = re.findall(
        r'<a class="bar" href="([^"]*)".*?class="count">(\d+)<',
        final(odd, f"/?{query}")[1],
        re.DOTALL,
    )
    assert len(bars) > 1
    for address, count in bars:
        if not re.search("/rejects|depth|length|scheme", address):
            assert count_on(odd, html.unescape(address)) == int(count), address


def test_a_hosts_links_open_the_counts_that_they_show(embedded):
    paths = ["%e6%97%a5/a", "%E6%97%A5/b", "?ids[]=1", "?ids%5B%5D=2", "?%E6%97%A5", "n/1", "n/2?a"]
    embedded.add(f"http://a.example/{path}" for path in paths)
    with holding(embedded), serving(embedded.name) as origin:
        page = get(origin, "/host?name=a.example").body
        for expected in ("/日/ 2", "ids[] 2 2", "日 1 1"):
            assert expected in text_of(page)
        rows = re.findall(
            r'<tr>\s*<td><a [^>]*href="([^"]*)"(?:(?!<tr>).)*"n">(\d+)', page, re.DOTALL
        )
        bars = re.findall(r'<a class="bar [^>]*href="([^"]*)".*?"count">(\d+)', page, re.DOTALL)
        assert len(rows) > 6 and len(bars) == 3
        for address, count in rows + bars:
            assert count_under(embedded, address) == int(count), address


def test_a_host_with_a_comma_can_be_reached(odd):
    for start in ("/url?id=1", "/diff?left=-old&right=new&by=host"):
        (to,) = (to for to in links(get(odd, start).body) if to.startswith("/host?"))
        assert "/x 1" in text_of(get(odd, to).body)
    assert "as stored" in get(odd, "/url?id=1").body


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("/diff?left=-old&right=new", 1),
        ("/urls?ext=gz,(none)&domain=www.example.com", 4),
        ("/rejects?limit=1", 1),
    ],
)
def test_the_command_lists_what_the_page_does(odd, path, lines):
    page = final(odd, path)[1]
    command = html.unescape(re.search(r"command line</span> <code>(.*?)</code>", page)[1])
    _, verb, *rest = shlex.split(command)
    printed = run_command(shlex.join([verb, "--format", "jsonl", *rest])).stdout
    assert len(printed.splitlines()) == page.count('<code class="url">') == lines


@pytest.mark.parametrize(
    ("path", "onwards"),
    [("/hosts?skip=500", "/hosts"), ("/urls?after=500", "/urls"), ("/?idn=0&ext=gz", "/?ext=gz")],
)
def test_what_would_mislead_is_dropped_from_the_address(odd, path, onwards):
    assert get(odd, path).headers["Location"] == onwards


@pytest.mark.parametrize(
    "path", ["/?domain=example.com&domain=example.org", "/host?name=www.example.com&min_depth=1"]
)
def test_each_bar_can_be_left_out(origin, example_db, path):
    def count(address):
        return count_under(yard, address.replace("name=", "host="))

    yard, rows = urlyard.open(example_db), get(origin, path).body.split('<div class="bar-row">')[1:]
    bars = [
        row for row in rows if not re.search(r'dns=|path_prefix=%2F"', row.partition("</a>")[0])
    ]
    assert len(bars) > 5
    for row in bars:
        shown, without = re.search(
            r'"count">(\d+).*?"without" href="([^"]*)', row, re.DOTALL
        ).groups()
        assert count(without) == count(path) - int(shown), without


def test_every_band_of_lengths_can_be_left_out(embedded):
    lengths = (49, 50, 99, 100, 499, 500, 1999, 2000)
    embedded.add("http://a.example/".ljust(length, "x") for length in lengths)
    left = [
        [len(url) for url in embedded.urls(**bar.without.filters)]
        for bar in summarise(embedded.stats(), View("/")).charts["length"].bars
    ]
    gone = [sorted({*lengths} - {*each}) for each in left]
    assert gone == [[49], [50, 99], [100], [499], [500, 1999], [2000]]
