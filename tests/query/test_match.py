"""`match`, against plain Python, and on feeds as their makers publish them."""

import json
import random
from ipaddress import ip_address, ip_network

import pytest
from support.stories import run_command

import urlyard
from urlyard.store import meta, schema

LOG = """time,client,url,dest,status
2026-11-01T10:00:00Z,10.0.0.1,http://a.evil.example./x,198.51.100.7:443,200
2026-11-01T10:01:00Z,10.0.0.2,http://notevil.example/x,"10.1.1.1, 2001:DB8::5",200
2026-11-01T10:02:00Z,10.0.0.2,http://203.0.113.9:8080/bin.sh,::ffff:192.0.2.1,404
2026-11-01T10:03:00Z,10.0.0.3,https://bad.example/p?x=1,,200
"""
STIX = {"type": "indicator", "id": "indicator--1", "pattern_type": "stix"}
STIX["pattern"] = "[ipv4-addr:value = '203.0.113.0/24']"
FEEDS = {
    "drop.txt": (
        "; DROP List\n; https://x.example/\n198.51.100.0/24 ; SBL1\n203.0.113.0/29 ; SBL2\n",
        ["2 198.51.100.0/24 network"],
    ),
    "drop.json": (
        '{"cidr":"192.0.2.0/25","id":"SBL1"}\n{"type":"metadata","terms":"https://x.example/"}\n',
        ["4 192.0.2.0/25 network"],
    ),
    "six.csv": ("network,note\n2001:db8::/32,a\n::ffff:0:0/96,b\n", ["3 2001:db8::/32 network"]),
    "typed.txt": (
        "# ours\n*.EVIL[.]example\nevil.example\nhxxps://bad[.]example/p?x=1\nbad.example/p\n"
        "notevil.example/x\n203.0.113[.]9:443\n",
        [
            "2 evil.example domain", "3 notevil.example/x url", "4 203.0.113.9:443 network",
            "5 https://bad.example/p?x=1 url",
        ],
    ),
    "hosts": ("0.0.0.0 bad.example\n0.0.0.0 x.notevil.example\n", ["5 bad.example domain"]),
    "hashes.csv": (
        "ioc_value,reference\n"
        + f"{'ab' * 16},http://notevil.example/x\n" * 3
        + "bad.example,http://notevil.example/x\n",
        ["5 bad.example domain"],
    ),
    "misp.json": (
        json.dumps({"Attribute": [
            {"type": "link", "value": "http://notevil.example/x"},
            {"type": "link", "value": "https://bad.example/p?x=1", "to_ids": True},
        ]}),
        ["5 https://bad.example/p?x=1 url"],
    ),
    "misp.csv": (
        "type,value,to_ids\nlink,http://notevil.example/x,0\ndomain,bad.example,0\n",
        ["5 bad.example domain"],
    ),
    "stix.json": (
        json.dumps({"type": "bundle", "id": "bundle--1", "objects": [STIX]}),
        ["4 203.0.113.0/24 network"],
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    (folder / "proxy.csv").write_text(LOG)
    yard = urlyard.open(folder / "proxy.duckdb")
    yard.load(folder / "proxy.csv", source="proxy", keep="all")
    return yard


@pytest.mark.parametrize("name", FEEDS)
def test_a_feed_as_it_is_published(proxy, tmp_path, name):
    text, expected = FEEDS[name]
    (tmp_path / name).write_text(text)
    rows = proxy.match(tmp_path / name, address="dest", template="{line} {indicator} {matched_by}")
    assert [row.text for row in rows] == expected


def test_bad_lines_and_bad_feeds(proxy, tmp_path, caplog):
    feed = tmp_path / "feed.txt"
    feed.write_text(f"evil.example\n{'ab' * 16}\n192.0.2.0/33\n192.0.2.1 - 192.0.2.9\n")
    assert len(list(proxy.match(feed))) == 1
    assert "3 lines with no URL, domain or network, the first at line 2" in caplog.text
    with pytest.raises(urlyard.UsageError, match="No feed has a column 'nope'"):
        list(proxy.match(feed, feed_column="nope"))
    (tmp_path / "error.txt").write_text("Too many requests\n")
    with pytest.raises(urlyard.InputError, match=r"error\.txt holds no URL"):
        list(proxy.match(feed, tmp_path / "error.txt"))


def test_an_error_page_with_a_link_is_no_feed(proxy, tmp_path):
    (tmp_path / "feed.txt").write_text('<html><a href="https://help.example/">Help</a></html>')
    with pytest.raises(urlyard.InputError, match="is a web page"):
        list(proxy.match(tmp_path / "feed.txt"))


@pytest.mark.parametrize("ignore", [None, "scheme", "fragment"])
def test_a_fragment_does_not_hide_a_visit(embedded, tmp_path, ignore):
    embedded.add(["https://bad.example/p#me", "https://bad.example/q"])
    (tmp_path / "feed.txt").write_text("https://bad.example/p\n")
    rows = embedded.match(tmp_path / "feed.txt", ignore=ignore)
    assert [row.url for row in rows] == ["https://bad.example/p#me"]


def test_a_feeds_columns(proxy, tmp_path):
    feed = tmp_path / "feed.csv"
    feed.write_text(
        "landing,final,status,Threat Name\nhttp://bad.example/p?x=1,http://a.example/,on,a\\x00b\n"
        "http://b.example/,http://notevil.example/x,off,c\n"
    )
    with pytest.raises(urlyard.InputError, match="Choose with --feed-column"):
        list(proxy.match(feed))
    asked = {"feed_column": ["landing", "final"], "ignore": "scheme"}
    (row,) = proxy.match(feed, where=["feed.status=on", "status=200"], **asked)
    assert (row.client, row.status, row["feed.status"]) == ("10.0.0.3", 200, "on")
    assert row.threat_name == r"a\x00b"


def test_a_plain_list_with_no_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "urls.txt").write_text("http://a.evil.example/\nhttp://b.example/\n" * 2)
    (tmp_path / "feed.txt").write_text("evil.example\n")
    assert run_command("match feed.txt -i urls.txt --format csv").stdout.split() == [
        "url,feed,indicator,matched_by", "http://a.evil.example/,feed.txt,evil.example,domain",
    ]  # fmt: skip


@pytest.mark.parametrize("db", ["postgresql"], indirect=True)
def test_records_and_plain_lists_together(yard, tmp_path):
    rng = random.Random(4)
    names = [f"{sub}d{n}.example" for n in range(12) for sub in ("", "www.", "x")]
    hosts = [*names, *(f"192.0.2.{n}" for n in range(0, 250, 9)), "[2001:db8::7]"]
    urls = [f"http://{rng.choice(hosts)}/{rng.randrange(3)}" for _ in range(300)]
    log, listed = urls[:200], list(dict.fromkeys(urls[200:]))
    (tmp_path / "log.csv").write_text("url,n\n" + "".join(f"{url},1\n" for url in log))
    yard.load(tmp_path / "log.csv", source="log", keep="all")
    yard.add(listed, source="list")
    networks = ["192.0.2.0/27", "192.0.2.18", "192.0.2.128/25", "2001:db8::/64"]
    indicators = [*rng.sample(names, 9), *networks, *rng.sample(sorted({*urls}), 20)]
    (tmp_path / "feed.txt").write_text("\n".join(indicators))

    def names_it(indicator, url):
        host = url.split("/")[2]
        if indicator in networks:
            return host not in names and ip_address(host.strip("[]")) in ip_network(indicator)
        return url == indicator or f".{host}".endswith(f".{indicator}")

    hits = [*(("log", url) for url in log), *(("list", url) for url in listed)]
    expected = [(*hit, each) for hit in hits for each in indicators if names_it(each, hit[1])]
    rows = yard.match(tmp_path / "feed.txt", fields="source,url,indicator")
    assert sorted(map(tuple, rows)) == sorted(expected)
    rows = yard.match(tmp_path / "feed.txt", source="list", ignore="www", fields="url,indicator")
    assert {*map(tuple, rows)} >= {row[1:] for row in expected if row[0] == "list"}


def test_a_url_id_beyond_an_inputs_span_is_not_taken_for_a_record(embedded, tmp_path):
    embedded.add(["http://first.example/"], source="first")
    with embedded._store.write() as session:
        meta.take_ids(session, schema.URL, schema.RECORD_IDS_AN_INPUT - 1)
    embedded.add(["http://bad.example/listed"], source="list")
    (tmp_path / "log.csv").write_text("url,status\nhttp://good.example/,200\n")
    embedded.load(tmp_path / "log.csv", keep="status")
    (tmp_path / "feed").write_text("bad.example\n")
    assert [row.url for row in embedded.match(tmp_path / "feed")] == ["http://bad.example/listed"]
