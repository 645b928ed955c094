"""A small store with something on every page, and a plain client for the explorer."""

import html
import http.client
import os
import re
from collections import namedtuple
from pathlib import Path
from urllib.parse import parse_qsl

from support.nameservers import ScriptedServer
from support.site import VISITS
from urlyard.web.view import View

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "urls.txt"
EVERY_CASE = bool(os.environ.get("URLYARD_EVERY_CASE"))
Answer = namedtuple("Answer", "status headers body")

_RECORDS = {
    "www.example.com": ["A 192.0.2.10"],
    "shop.example.com": ["A 192.0.2.10"],
    "10.2.0.192.in-addr.arpa": ["PTR web1.hosting.example."],
}
# Each page of a store that `fill_for_every_page` made, and some text that it must show.
PAGES = {
    "/?source=logs": "Hits by day 2026-10-22 to 2026-11-03, UTC",
    "/urls?source=gsc&fields=clicks%3Asum&sort=clicks%3Asum": "https://www.example.com/p/14/ 10",
    "/url?url=https://example.com/p/5": "status_code 404 title Page, 5",
    "/records?where=status%3D404&sort=time": "404 GET",
    "/rank?dimension=agent.bot&by=hits&source=logs&split=status.class": "Googlebot",
    "/patterns?traps=1": "/events/calendar/{date} likely trap: calendar",
    "/hosts?idn=1": "xn--bcher-kva.example bücher.example",
    "/host?name=www.example.com": "/events/calendar/{date} likely trap: calendar 18",
    "/addresses": "192.0.2.10 web1.hosting.example",
    "/address?ip=192.0.2.10": "2 hosts on this address",
    "/sources": f"logs {len({visit.url for visit in VISITS})} {len(VISITS)}",
    "/diff?left=old&right=new": "2 only in old 1 in both",
    "/redirects?left=old&right=new": "https://www.site.example/store/red-chair",
    "/rejects?reason=invalid+port": "https://www.example.com:99999/ list",
    "/ask": "params List the query parameters",
    "/ask/secrets": "session sessionid shop.example.com 3",
    "/ask/follow?next_column=location&source=old": "404 broken",
    "/ask/links?links_source=links&from_=page&start=https://www.site.example/": "chair 2 1 0",
}


def fill(yard):
    yard.load(EXAMPLES, source="crawl")
    yard.add(["https://www.example.com/", "http://shop.example.com/product/1041"], source="sitemap")
    with ScriptedServer(_RECORDS) as server:
        yard.resolve(resolver=server.address)


_MOVED_SITE = {
    "old": "url,code,location\n/shop/red-chair.html,301,/zzz\n/zzz,404,\n/,200,\n",
    "new": "url\n/store/red-chair\n/about\n/\n",
    "links": "url,page\n/about,https://www.site.example/\n/store/red-chair,/about\n",
}


def fill_for_every_page(yard, folder):
    """`yard` holds what `support.site` loads."""
    yard.load(EXAMPLES, source="list")
    for name, rows in _MOVED_SITE.items():
        file = folder / f"{name}.csv"
        file.write_text(rows.replace("\n/", "\nhttps://www.site.example/"))
        keep = {"old": "status_code=code,location", "links": "page"}.get(name)
        yard.load(file, source=name, column="url", keep=keep)
    with ScriptedServer(_RECORDS) as server:
        yard.resolve(resolver=server.address)
    return yard


def get(origin, path, headers=None, method="GET"):
    connection = http.client.HTTPConnection(origin.removeprefix("http://"), timeout=200)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Answer(
            response.status, response.headers, response.read().decode(errors="surrogateescape")
        )
    finally:
        connection.close()


def final(origin, path):
    """The address that redirects lead to, and its page."""
    while (answer := get(origin, path)).status == 303:
        path = answer.headers["Location"]
    return path, answer.body


def count_on(origin, path, noun="URL"):
    return int(
        re.search(rf"([\d,]+) {noun}s?\b", main_text(final(origin, path)[1]))[1].replace(",", "")
    )


def count_under(yard, address):
    """The URLs that an address's filters select, without the cost of its page."""
    pairs = parse_qsl(html.unescape(address).partition("?")[2])
    return yard.count(**View("/", tuple(pairs)).filters)


def main_text(page):
    """From the first heading on, past the form and its choices."""
    return text_of(page[page.index("<h1") :])


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def links(page, attributes=""):
    return [html.unescape(to) for to in re.findall(rf'<a {attributes}[^>]*?href="([^"]*)"', page)]
