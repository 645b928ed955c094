"""No URL or host stays live, and all load back."""

import random
import re
from decimal import Decimal

import polars as pl
import pytest

import urlyard
from urlyard.outputs.defanging import _defanged, defang_column


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("https://www.a.example/b.html", "hxxps://www[.]a[.]example/b.html"),
        (" HTTP:\\\\A.example", "hxxp://A[.]example"),
        ("http://a.example/r?u=https://b.example/", "hxxp://a[.]example/r?u=hxxps://b[.]example/"),
        ("Bot (+http://a.example/bot)", "Bot (+hxxp://a[.]example/bot)"),
        ("例え.jp", "例え[.]jp"),
        ("//a.example:81/x", "//a[.]example:81/x"),
        ("a.example/{n}/b.c", "a[.]example/{n}/b.c"),
        ("192.0.2.0/24", "192[.]0[.]2[.]0/24"),
        ("a.example?x", "a[.]example?x"),
        ("printer.intra:631", "printer[.]intra:631"),
        ("пример.РФ", "пример[.]РФ"),
        *((same, same) for same in ("john.smith", "josé.garcía", "index.php", "v=a.b1")),
        *((same, same) for same in ("/a.com", "1.5", "crawl.txt.gz", "a[.]example", "", None)),
    ],
)
def test_text_is_told_by_its_look(text, safe):
    assert defang_column(pl.Series([text], dtype=pl.String)).to_list() == [safe]
    assert defang_column(pl.Series([[text]], dtype=pl.List(pl.String))).to_list() == [[safe]]


@pytest.mark.parametrize("of_hosts", [False, True])
def test_the_quick_ways_give_what_the_full_rule_does(of_hosts):
    pick = random.Random(4)
    starts = ["http://a.b.com", "https://a.b:81/", "HTTP://a.com/", "//a.com", "a.intra", " ", ""]
    pieces = ["http://c.d", "hxxp", "[.]", "(:)", "{/}", "x.org", *"/.:@?#aé\n"]
    made = (pick.choice(starts) + "".join(pick.choices(pieces, k=n % 4)) for n in range(3000))
    texts = pl.Series([*made, None])
    slowly = pl.select(_defanged(pl.lit(texts), of_hosts)).to_series()
    assert defang_column(texts, of_hosts=of_hosts).to_list() == slowly.to_list()


@pytest.mark.parametrize("spelling", [{}, {"unicode": True}, {"original": True}])
def test_defanged_urls_load_back_the_same(embedded, tmp_path, spelling):
    pick = random.Random(2)
    starts = ["http://", "HTTPS://", "ftp://me:p.w@", "wss://"]
    hosts = ["a.example", "例え.jp", "192.0.2.1:81", "[2001:db8::1]", "localhost"]
    marks = ["http://", "https://b.c.example", "hxxp", "[.]", "(.)", "[h]", *"[]().?#/aé", "://"]
    embedded.add(
        f"{pick.choice(starts)}{pick.choice(hosts)}/{''.join(pick.choices(marks, k=4))}"
        for _ in range(1500)
    )
    embedded.urls(**spelling).defanged().save(tmp_path / "safe.txt")
    assert not re.search(r"(?im)^(https?|ftp|wss)://", (tmp_path / "safe.txt").read_text())
    other = urlyard.open(tmp_path / "other.duckdb")
    other.load(tmp_path / "safe.txt", refang=True)
    assert list(other.urls()) == list(embedded.urls())


def test_values_of_other_types_are_left_as_they_are(embedded):
    embedded.add(["https://a.example/"])
    result = embedded.sql("SELECT host, -1.5, {'u': [url]} FROM urls").defanged()
    assert list(result) == [("a[.]example", Decimal("-1.5"), {"u": ["hxxps://a[.]example/"]})]


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (["export", "--template", "0.0.0.0,{host},{url}"], "0.0.0.0,a[.]test,hxxp://a[.]test/"),
        (["diff", "a", "b", "--by", "host"], "- a[.]test"),
        (["top", "domain", "--format", "csv"], "a[.]test,1,1,1,0.5"),
        (["tree", "--format", "table"], "          1            1  a[.]test"),
    ],
)
def test_commands_take_the_flag(cli, embedded, command, line):
    embedded.add("a.test", source="a")
    embedded.add("b.test", source="b")
    assert line in cli(*command, "--defang").stdout.splitlines()


def test_any_host_is_defanged_and_no_other_name(yard, tmp_path):
    (tmp_path / "a.csv").write_text("url,name\nhttp://printer.intra/,john.smith\n")
    yard.load(tmp_path / "a.csv", keep="name")
    host, person = "printer[.]intra", "john.smith"
    for result, first in [
        (yard.export("name,host,site"), (person, host, host)),
        (yard.records(fields="name,host"), (person, host)),
        (yard.top("name"), (person,)),
        (yard.top("domain"), (host,)),
        (yard.hosts(), (host,)),
        (yard.lookalikes("printer.com"), (host,)),
    ]:
        assert [row[: len(first)] for row in result.defanged()] == [first]


def test_new_urls_are_defanged_and_stored_live(cli, embedded):
    assert cli("load", "--print-new", "--defang", input="a.test").stdout == "hxxp://a[.]test/\n"
    assert list(embedded.urls()) == ["http://a.test/"]


def test_shards_are_defanged(embedded, tmp_path):
    embedded.add(["a.test", "b.test"])
    embedded.export_folder(tmp_path / "out", shards=2, defang=True)
    lines = [line for path in (tmp_path / "out").iterdir() for line in path.read_text().split()]
    assert sorted(lines) == ["hxxp://a[.]test/", "hxxp://b[.]test/"]
