"""A redirect map is matched once, and again when what it was made from changes."""

import csv
import html
import re
import shlex

from click.testing import CliRunner
from support.browser import serving
from support.explorer import EVERY_CASE, get, main_text

from urlyard.cli.main import urlyard as command_line
from urlyard.redirects import redirect_map
from urlyard.web.catalogue import holding

SIDES = "left=old&right=new"


def _downloaded(origin, more=""):
    lines = get(origin, f"/download/redirects.csv?{SIDES}{more}").body.splitlines()
    return [(row["old"], row["new"], int(row["hits"])) for row in csv.DictReader(lines)]


def test_a_map_is_kept_until_its_sites_change(embedded, monkeypatch, short_pages):
    old = [f"https://a.example/old/page-{n:03}" for n in range(12)]
    new = [url.replace("/old/", "/new/") for url in old]
    embedded.add([*old, "https://a.example/zzz"], source="old")
    embedded.add(new, source="new")
    moved = [(*pair, 1) for pair in zip(old, new, strict=True)]
    matches, match = [], redirect_map.match
    monkeypatch.setattr(redirect_map, "match", lambda *a, **k: matches.append(1) or match(*a, **k))
    with serving(embedded.name) as origin:
        assert "1–10 of 13" in main_text(get(origin, f"/redirects?{SIDES}").body)
        assert old[10] in get(origin, f"/redirects?{SIDES}&skip=10").body
        assert _downloaded(origin, "&min_confidence=likely") == moved
        assert _downloaded(origin, "&limit=2") == moved[:2]
        assert len(matches) == 1
        embedded.add([old[7]], source="old")
        assert _downloaded(origin)[0] == (old[7], new[7], 2)

        # Each match takes most of a second.
        for n in (1, 2) if EVERY_CASE else ():
            embedded.add([old[n]], source="wanted")
            wanted = _downloaded(origin, "&where=wanted.hits%3E0")
            assert [row[0] for row in wanted] == old[1 : n + 1]


def test_statuses_order_and_columns(embedded, tmp_path):
    def load(source, text):
        (tmp_path / "table.csv").write_text(text.replace("/", "https://a.example/"))
        embedded.load(tmp_path / "table.csv", source=source, keep="all")

    load("old", "url,clicks\n/ash.php,1\n/birch.php,70\n")
    load("new", "url,size\n/ash,3\n/birch,4\n")
    with serving(embedded.name) as origin:
        more = "&sort=clicks&fields=new.size"
        assert [row[0][18:] for row in _downloaded(origin, more)] == ["birch.php", "ash.php"]
        page = get(origin, f"/redirects?{SIDES}{more}").body
        assert re.findall(r'data-name="new.size">\D*(\d)', page) == ["4", "3"]
        load("crawl", "url,status_code\n/birch,404\n")
        assert [row[1][18:] for row in _downloaded(origin, more)] == ["", "ash"]
        assert "1 new page with a status" in get(origin, f"/redirects?{SIDES}{more}").body


def test_a_kept_map_is_what_its_command_writes(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    query = "left=logs&right=gsc&where=status%3D404&min_confidence=guess&limit=3"
    page = get(site, f"/redirects?{query}").body
    command = html.unescape(re.search(r"CSV download</span> <code>(.*?)</code>", page)[1])
    CliRunner().invoke(command_line, shlex.split(command)[1:], catch_exceptions=False)
    written = (tmp_path / "redirects.csv").read_bytes().decode()
    assert get(site, f"/download/redirects.csv?{query}").body == written
    assert len(written.splitlines()) == 4


def test_rules_that_would_show_a_secret_are_refused(embedded):
    embedded.add(
        ["http://a.example/ash.php?token=s3cret", "http://a.example/elm.php"], source="old"
    )
    embedded.add(["http://a.example/ash?token=s3cret", "http://a.example/elm"], source="new")
    with holding(embedded), serving(embedded.name) as origin:
        refused = get(origin, f"/download/redirects.netlify?{SIDES}")
        if EVERY_CASE:
            rules = get(origin, f"/download/redirects.netlify?{SIDES}&not_has_secret=1").body
            assert "s3cret" not in rules and "/elm.php" in rules
    assert refused.status == 400 and "Tick Has no secret" in main_text(refused.body)
    assert "s3cret" not in refused.body
