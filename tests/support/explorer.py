"""A small store with something on every page, and a plain client for the explorer."""

import html
import http.client
import re
from collections import namedtuple
from pathlib import Path

from support.nameservers import ScriptedServer

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "urls.txt"
Answer = namedtuple("Answer", "status headers body")

_RECORDS = {
    "www.example.com": ["A 192.0.2.10"],
    "shop.example.com": ["A 192.0.2.10"],
    "10.2.0.192.in-addr.arpa": ["PTR web1.hosting.example."],
}
# Each page of a store that `fill` made, and some text that it must show.
PAGES = {
    "/": "168 URLs",
    "/urls?contains=annual": "https://www.example.com/reports/annual-2024.pdf",
    "/url?url=https://www.example.com/about/": "HTTPS://WWW.EXAMPLE.COM/about/",
    "/hosts?idn=1": "xn--bcher-kva.example bücher.example",
    "/host?name=www.example.com": "/events/calendar/{date} likely trap: calendar 18",
    "/addresses": "192.0.2.10 web1.hosting.example",
    "/address?ip=192.0.2.10": "2 hosts on this address",
    "/sources": "1 crawl 167 1 2 sitemap 1 2",
    "/diff?left=sitemap&right=crawl": "http://shop.example.com/product/1041",
    "/rejects?reason=invalid+port": "https://www.example.com:99999/ crawl",
}


def fill(yard):
    yard.load(EXAMPLES, source="crawl")
    yard.add(["https://www.example.com/", "http://shop.example.com/product/1041"], source="sitemap")
    with ScriptedServer(_RECORDS) as server:
        yard.resolve(resolver=server.address)


def get(origin, path, headers=None, method="GET"):
    connection = http.client.HTTPConnection(origin.removeprefix("http://"), timeout=200)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read().decode())
    finally:
        connection.close()


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def links(page, attributes=""):
    return [html.unescape(to) for to in re.findall(rf'<a {attributes}[^>]*?href="([^"]*)"', page)]
