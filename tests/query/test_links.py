"""`links`, against a plain search of the same graph."""

import random

import pytest

import urlyard

SITE = "https://example.com"


def _load(yard, folder, links):
    lines = (f"{SITE}{origin},{SITE}{target},{kind}\n" for origin, target, kind in links)
    (folder / "links.csv").write_text(f"Source,Destination,Type\n{''.join(lines)}")
    yard.load(folder / "links.csv", source="all", column="Destination", keep="all")
    return yard


def _rows(yard, start="/0", **more):
    rows = yard.links("all", from_="Source", start=SITE + start, **more)
    return [tuple(v.removeprefix(SITE) if isinstance(v, str) else v for v in row) for row in rows]


def _searched(links):
    edges = {(a, b) for a, b, _ in links if a != b}
    depths, vias, level = {"/0": 0}, {}, ["/0"]
    while level:
        reached = sorted((a, b) for a, b in edges if a in level and b not in depths)
        for a, b in reached:
            depths.setdefault(b, depths[a] + 1)
            vias.setdefault(b, a)
        level = {b for _, b in reached}
    pages = sorted({page for link in links for page in link[:2]})
    ins, outs = ([edge[end] for edge in edges] for end in (1, 0))
    rows = [(p, depths.get(p), ins.count(p), outs.count(p), vias.get(p)) for p in pages]
    return sorted(rows, key=lambda row: (row[1] is None, row[1] or 0))


@pytest.mark.parametrize("db", ["postgresql"], indirect=True)
def test_depths_and_counts(yard, tmp_path):
    rng = random.Random(2)
    links = [
        (f"/{rng.randrange(60)}", f"/{rng.randrange(5, 80)}", rng.choice(["a", "a", "img"]))
        for _ in range(200)
    ]
    links += [("/0", "/7", "a"), ("/0", "/7", "a"), ("/self", "/self", "a"), ("/0", "/8", "img")]
    _load(yard, tmp_path, links)
    assert _rows(yard) == (every := _searched(links))
    # A filter on URLs chooses rows, also among pages that only the column names.
    assert _rows(yard, path_prefix="/1") == [row for row in every if row[0].startswith("/1")]
    for condition in ("type=a", "all.type=a"):
        assert _rows(yard, where=condition) == _searched([link for link in links if link[2] == "a"])
    yard.add([f"{SITE}/lonely", f"{SITE}/7", f"{SITE}/self"], source="sitemap")
    orphans = _rows(yard, source="sitemap", where="inlinks=0", fields="path,outlinks,hits")
    assert orphans == [("/lonely", 0, 1), ("/self", 0, 1)]


def test_ignore_joins_spellings(embedded, tmp_path):
    _load(embedded, tmp_path, [("/0/", "/a#x", "a"), ("/a/", "/b", "a"), ("/a", "/a#y", "a")])
    assert _rows(embedded, ignore="fragment,trailing-slash") == [
        ("/0/", 0, 0, 1, None), ("/a", 1, 1, 1, "/0/"), ("/b", 2, 1, 0, "/a"),
    ]  # fmt: skip
    with pytest.raises(urlyard.UsageError, match="No link leads from or to"):
        _rows(embedded)


def test_a_page_that_is_known_only_by_an_anchor_is_shown_without_it(embedded, tmp_path):
    _load(embedded, tmp_path, [("/0", "/a#x", "a"), ("/a", "/b#y", "a"), ("/0", "/c#/d", "a")])
    assert _rows(embedded, fields="url,fragment,via") == [
        ("/0", None, None), ("/a", None, "/0"), ("/c#/d", "/d", "/0"), ("/b", None, "/a"),
    ]  # fmt: skip


def test_a_link_to_an_anchor_leads_to_its_page(embedded, tmp_path):
    links = [("/0", "/a#x"), ("/a", "/a#y"), ("/a", "/b"), ("/b", "/a"), ("/b", "/b#/c")]
    _load(embedded, tmp_path, [(*link, "a") for link in links])
    assert _rows(embedded) == [
        ("/0", 0, 0, 1, None), ("/a", 1, 2, 1, "/0"), ("/b", 2, 1, 2, "/a"),
        ("/b#/c", 3, 1, 0, "/b"),
    ]  # fmt: skip


def test_a_very_deep_site(embedded, tmp_path):
    _load(embedded, tmp_path, [(f"/{n}", f"/{n + 1}", "a") for n in range(10_000)])
    assert _rows(embedded, sort="click_depth", limit=1) == [("/10000", 10_000, 1, 0, "/9999")]
