"""What is typed or pasted into the form leads where it was meant to."""

from urllib.parse import urlencode

import pytest
from support.explorer import EVERY_CASE, EXAMPLES, count_on, final, get, links, main_text

import urlyard
from urlyard.web.catalogue import holding
from urlyard.web.search import searched
from urlyard.web.typed import tidied
from urlyard.web.url_addresses import url_meant

pytestmark = pytest.mark.usefixtures("short_pages")
ABOUT = "/url?url=https%3A%2F%2Fwww.example.com%2Fabout%2F"


def test_every_line_of_the_example_list_leads_to_its_page(example_db):
    yard = urlyard.open(example_db)
    read = {row.spelling or row.url: row.url for row in yard.sightings()}
    rejected = {row.text for row in yard.rejects()}
    lines = {line for line in EXAMPLES.read_text().splitlines() if line and line[0] != "#"}
    with holding(yard):
        for line in sorted(lines)[:: 1 if EVERY_CASE else 5]:
            view = searched(yard, tidied("/", [("q", f" {line}\u00a0")]))
            if line in rejected:
                assert view.path == "/urls", line
            else:
                entry = line.partition(" #")[0].strip('<>" ')
                assert (view.path, url_meant(yard, view)) == ("/url", read[entry]), line


@pytest.mark.parametrize(
    ("path", "sent", "onwards"),
    [
        ("/", {"q": "HTTPS://WWW.EXAMPLE.COM:443/about/"}, ABOUT),
        ("/patterns", {"q": "www.example.com/about/"}, ABOUT),
        ("/urls", {"q": "hxxps://www.example[.]com/about/"}, ABOUT),
        ("/urls", {"contains": "HTTPS://WWW.EXAMPLE.COM:443/about/ "}, ABOUT),
        ("/", {"q": "HTTP://NEWS.EXAMPLE/s"}, "/urls?contains=http%3A%2F%2Fnews.example%2Fs"),
        ("/", {"q": "news.example"}, "/urls?contains=news.example"),
        ("/", {"q": "news.example/", "searched": "news.example/"}, "/?contains=news.example%2F"),
        ("/urls", {"q": "", "ext": " pdf, ,", "domain": ","}, "/urls?ext=pdf"),
        ("/hosts", {"q": "https://BÜCHER.example/x"}, "/hosts?host_contains=xn--bcher-kva.example"),
        ("/addresses", {"q": "192.0.2.0/24"}, "/addresses?ip=192.0.2.0%2F24"),
        ("/urls", {"column": "hits", "operator": ">", "operand": " 2"}, "/urls?where=hits%3E2"),
        ("/urls", {"sense": "not_", "filter": "ext", "value": "css,"}, "/urls?not_ext=css"),
        ("/urls", {"column": "", "operator": "=", "filter": "ext", "value": ""}, "/urls"),
    ],
)  # fmt: skip
def test_the_form_leads_to_one_plain_address(origin, path, sent, onwards):
    assert final(origin, f"{path}?{urlencode(sent)}")[0] == onwards


@pytest.mark.parametrize(
    ("path", "text", "found", "absent"),
    [
        ("/hosts", "BÜCHER", "xn--bcher-kva.example", "www.example.com"),
        ("/hosts", "shop.example.com/cart", "shop.example.com", "www.example.com"),
        ("/hosts", "shop.example.com:8443", "shop.example.com", "www.example.com"),
        ("/hosts", "shop.example.com.", "shop.example.com", "www.example.com"),
        ("/addresses", "192.0.2.", "192.0.2.10", "No addresses"),
        ("/addresses", "192.0.*.*", "192.0.2.10", "No addresses"),
        ("/addresses", "192.0/16", "192.0.2.10", "No addresses"),
        ("/urls", "BÜCHER.example", "xn--bcher-kva.example", "No URLs"),
        (
            "/urls",
            "http://ann@example.com/press/kit.zip#top",
            "www.example.com/press/kit.zip",
            "No URLs",
        ),
        ("/hosts", "about", "No hosts match", "www.example.com"),
        ("/addresses", "WEB1.Hosting", "192.0.2.10", "No addresses"),
        ("/addresses", "0.2.1", "web1.hosting.example", "No addresses"),
        ("/addresses", "shop", "No addresses match", "192.0.2.10"),
    ],
)
def test_a_page_searches_what_it_lists(origin, path, text, found, absent):
    shown = main_text(get(origin, final(origin, f"{path}?{urlencode({'q': text})}")[0]).body)
    assert found in shown and absent not in shown


@pytest.mark.parametrize(("text", "count"), [("ANNUAL-2024.", 1), ("User Guide", 1), ("A.NUAL", 0)])
def test_a_search_that_finds_nothing_offers_any_case(origin, text, count):
    page = final(origin, f"/urls?{urlencode({'q': text, 'ext': 'pdf'})}")[1]
    (address,) = (to for to in links(page) if "match=" in to)
    assert "ext=pdf" in address
    if count:
        assert count_on(origin, address) == count
    else:
        assert "No URLs match" in get(origin, address).body
