"""Any value can be ranked, and each figure opens the rows that it counts."""

import html
import re
from collections import Counter
from urllib.parse import parse_qsl

import pytest
from support.browser import serving
from support.explorer import count_on, final, get, links, main_text
from support.site import VISITS

from urlyard.web.view import View

pytestmark = pytest.mark.usefixtures("short_pages")


def figures(page):
    """Each one's column, address and number."""
    found = re.findall(r'data-name="([^"]*)"><a class="figure" href="([^"]*)">([\d,]+)<', page)
    return [(name, html.unescape(to), int(n.replace(",", ""))) for name, to, n in found]


def test_the_client_with_the_most_404s(site):
    page = get(site, "/rank?dimension=client&by=hits&where=status%3D404").body
    counts = Counter(visit.client for visit in VISITS if visit.status == 404)
    ((client, hits),) = counts.most_common(1)
    assert re.search(r"hits urls hosts share (\S+) (\d+)", main_text(page)).groups() == (
        client,
        str(hits),
    )
    without = links(page, 'class="without"')[0]
    assert client not in main_text(get(site, without).body).partition("command line")[0]
    left = count_on(
        site, re.sub("dimension=client|by=hits", "", without).replace("rank", "records"), "record"
    )
    assert left == counts.total() - hits


@pytest.mark.parametrize(
    "query",
    [
        "source=logs&dimension=agent&by=hits&split=status.class&n=1",
        "source=logs&dimension=agent.bot&by=hits&since=2026-10-25&until=2026-10-28&compare=1",
        "source=logs&dimension=method&by=hits&split=bytes",
        "source=logs&dimension=crawl.status_code&ignore=scheme,trailing-slash",
        "dimension=source&n=2",
        "dimension=status&by=hits",
        "dimension=bytes&by=hits&where=status%3D404&n=1",
        "dimension=ip",
    ],
)
def test_each_figure_opens_as_many_rows(whole, whole_yard, query):
    page = final(whole, f"/rank?{query}")[1]
    assert not re.search(r'data-name="(hits|urls)"><span class="figure">[1-9]', page)
    opened = figures(page)
    assert len(opened) > 1
    for name, address, number in opened[:6] + opened[6:][-4:]:
        path, _, sent = address.partition("?")
        view = View(path, tuple(parse_qsl(sent)))
        if path == "/records":
            assert len(list(whole_yard.records(**view.filters))) == number, address
        elif name == "hosts":
            assert len(list(whole_yard.hosts(**view.filters))) == number, address
        else:
            hits = [row.hits for row in whole_yard.export("hits", **view.filters, **view.ignored)]
            assert (sum(hits) if name == "hits" else len(hits)) == number, address


def test_a_figure_has_no_link_that_would_open_more(embedded):
    embedded.add(["https://a.example/x.pdf", "https://a.example/"], source="all")
    embedded.view("papers", ext="pdf")
    with serving(embedded.name) as origin:
        for query in ("dimension=source&source=papers", "dimension=asn"):
            page = get(origin, f"/rank?{query}").body
            assert "Ranking" in page and not figures(page)


def test_the_page_starts_with_a_ranking_and_says_what_a_comparison_needs(site):
    assert final(site, "/rank")[0] == "/rank?dimension=status&by=hits"
    refusal = get(site, "/rank?dimension=status&compare=1").body
    assert "<b>Compare</b> needs a span of time. Add <b>Since</b>" in refusal
