"""Logs that share lines, and logs that only seem to."""

import json

import polars as pl
import pytest
from support.loading import BASE, totals
from support.made_up_requests import Request, assert_holds, numbered, text_of

import urlyard
from urlyard.load.files import log_lines, notes, search
from urlyard.readers.logs.line_reader import LineReader
from urlyard.readers.streams.input_file import InputFile


@pytest.fixture
def load(tmp_path):
    def load(yard, name, content, **options):
        (tmp_path / name).write_text(content if isinstance(content, str) else text_of(content))
        return yard.load(tmp_path / name, **{"source": "s", "base": BASE} | options)

    return load


def test_the_stored_hash_is_xxh3():
    assert log_lines.line_hashes(pl.Series(["a"])).to_list() == [0xE6C632B61E964E1F]


def test_a_file_between_two_others_on_every_database(yard, load):
    load(yard, "mon", numbered(range(20)), keep="all")
    load(yard, "wed", numbered(range(30, 50)), keep="all")
    summary = load(yard, "tue", numbered(range(18, 35)), keep="all")
    assert (totals(summary), summary.already_there) == ((10, 10, 0, 0, 0), 7)
    assert summary.inputs[0].overlaps.endswith("wed")
    assert_holds(yard, numbered(range(50)))


def test_joined_files_in_many_blocks(embedded, load, monkeypatch):
    monkeypatch.setattr(log_lines, "_BLOCK_LINES", 100)
    monkeypatch.setattr(log_lines, "MOST_LINES", 700)
    monkeypatch.setattr(search, "_KEYS_AT_ONCE", 1000)
    monkeypatch.setattr(search, "_LINES_FOR_EACH_SIZE", 2000)
    load(embedded, "windows", numbered([*range(900), *range(600, 1500), *range(1500)]))
    # Newest first, as `zcat access.log*` gives them.
    load(embedded, "night 1", numbered([*range(3000, 3004), *range(2000, 3000)]))
    load(
        embedded, "night 2", numbered([*range(4000, 4010), *range(3000, 4000), *range(2000, 3000)])
    )
    assert_holds(embedded, numbered([*range(1500), *range(2000, 4010)]), with_records=False)


def test_logs_joined_newest_first_each_night(embedded, load):
    days = [numbered(range(first, first + 700)) for first in range(0, 3500, 700)]
    for night in range(1, 5):
        older = [each for day in days[:night][::-1][:2] for each in day]
        load(embedded, "joined", [*days[night][:100], *older])
    assert_holds(embedded, numbered(range(2900)), with_records=False)


def test_lines_whose_marks_are_alike_by_chance_stay_out_of_a_joint(embedded, load, monkeypatch):
    requests, hashes = numbered(range(1200)), log_lines.line_hashes
    twins = hashes(pl.Series([requests[n].line.strip() for n in (399, 799)])).to_list()
    # The line before the repeat gets the mark of the line before what it repeats.
    monkeypatch.setattr(
        log_lines, "line_hashes", lambda texts: hashes(texts).replace(twins[1], twins[0] ^ 1)
    )
    load(embedded, "joined", [*requests[:800], *requests[400:]])
    assert_holds(embedded, requests, with_records=False)


@pytest.mark.parametrize("twins", [(0, 1600), (1599, 1999)])
def test_nor_do_they_hide_a_new_line_at_a_stored_joint(embedded, load, monkeypatch, twins):
    requests, hashes = numbered(range(2000)), log_lines.line_hashes
    stored, new = hashes(pl.Series([requests[n].line.strip() for n in twins])).to_list()
    monkeypatch.setattr(log_lines, "line_hashes", lambda x: hashes(x).replace(new, stored ^ 1))
    load(embedded, "night 1", [*requests[1000:1600], *requests[:1000]])
    with pytest.raises(urlyard.InputError, match=r"night 2.*night 1.*--add.*--replace"):
        load(embedded, "night 2", [*requests[1000:], *requests[:1000]])


def test_a_few_lines_from_the_middle_of_a_long_log(embedded, load, tmp_path):
    requests = numbered(range(900))
    (tmp_path / "all").write_text(text_of(requests))
    (tmp_path / "few").write_text(text_of(requests[400:403]))
    embedded.load(tmp_path / "all", tmp_path / "few", source="s", base=BASE)
    assert load(embedded, "nine", requests[501:510]).read == 0
    with pytest.raises(urlyard.InputError, match=r"five.*out of .*all.*--replace.*--add"):
        load(embedded, "five", requests[601:606])
    assert_holds(embedded, requests, with_records=False)


@pytest.mark.parametrize(
    ("length", "step", "loads"),
    [
        (2000, 100, [["all", "some"]]),
        (2000, 100, [["some"], ["all"]]),
        (2000, 2, [["all"], ["some"]]),
        (300, -10, [["all"], ["some"]]),
    ],
)
def test_a_filtered_or_sorted_copy_stops_the_load(embedded, tmp_path, length, step, loads):
    (tmp_path / "all").write_text(text_of(numbered(range(length))))
    (tmp_path / "some").write_text(text_of(numbered(range(length))[::step]))
    *earlier, last = ([tmp_path / name for name in names] for names in loads)
    for paths in earlier:
        embedded.load(*paths, source="s", base=BASE)
    with pytest.raises(urlyard.InputError, match=r"filtered or sorted copy.*--replace.*--add"):
        embedded.load(*last, source="s", base=BASE)


def test_so_does_one_that_has_newer_lines_too(embedded, load):
    load(embedded, "all", numbered(range(2000)))
    with pytest.raises(urlyard.InputError, match="filtered or sorted copy"):
        load(embedded, "some", numbered(range(0, 3000, 2)))


def test_requests_that_truly_repeat_all_count(embedded, load):
    reload = [Request(5, "192.0.2.1", f"/{n}") for n in range(12)]
    first, same = [*numbered([1]), *reload, *reload], numbered([6])
    load(embedded, "a", first)
    load(embedded, "a", [*first, *reload, *same])
    load(embedded, "rotated", [*same, *numbered([7])])
    assert_holds(embedded, [*first, *reload, *same, *same, *numbered([7])], with_records=False)


def test_an_overlap_that_cannot_be_settled(embedded, load):
    quiet_hour = numbered(range(10, 20), "192.0.2.250")
    one, other = ([*numbered([1], ip), *numbered([2], ip), *quiet_hour] for ip in ("::1", "::2"))
    load(embedded, "web1", one)
    with pytest.raises(
        urlyard.InputError, match=r"Lines 3 to 12 of .*web2.*web1.*--add.*--replace"
    ):
        load(embedded, "web2", other)
    load(embedded, "web2", other, add=True)
    assert load(embedded, "web2", other).inputs[0].already_loaded
    assert_holds(embedded, [*one, *other], with_records=False)


WINDOWS = {
    "w3c": (
        "#Date: {first}\n#Fields: date time c-ip cs-method cs-uri-stem sc-status\n",
        "{0.time} {0.client} GET {0.path} 200\n",
    ),
    "csv": ("timestamp,client_ip,url\n", "{0.time},{0.client}," + BASE + "{0.path}\n"),
    "jsonl": (
        "",
        "{" + json.dumps({"ts": "{0.time}", "method": "GET", "uri": "{0.path}"}) + "}\n",
    ),
}


@pytest.mark.parametrize("kind", WINDOWS)
def test_exports_with_headers_of_their_own(embedded, load, kind):
    header, line = WINDOWS[kind]
    for first in (0, 4):
        lines = map(line.format, numbered(range(first, first + 8)))
        load(embedded, str(first), header.format(first=first) + "".join(lines))
    assert_holds(embedded, numbered(range(12)), with_records=False)


def test_with_no_source_named_a_log_joins_the_one_that_it_overlaps(embedded, load):
    load(embedded, "mon", numbered(range(10)), source="cdn")
    assert load(embedded, "tue", numbered(range(5, 15)), source=None).inputs[0].source == "cdn"
    assert load(embedded, "tue", numbered(range(5, 15)), source="copy").read == 10
    with pytest.raises(urlyard.InputError, match=r"several sources: cdn, copy.*--source"):
        load(embedded, "wed", numbered(range(10, 20)), source=None)


def test_other_options_replace_only_a_whole_file_and_other_columns_add(embedded, load):
    load(embedded, "a", numbered(range(9)), base="http://wrong.example", keep="all")
    with pytest.raises(urlyard.InputError, match=r"--base http://wrong\.example.*--replace"):
        load(embedded, "b", numbered(range(5, 12)))
    summary = load(embedded, "a", numbered(range(10)), keep="all")
    assert (summary.inputs[0].replaces, summary.removed, embedded.check()) == (True, 9, [])
    assert_holds(embedded, numbered(range(10)))
    assert load(embedded, "a", numbered(range(10)), column="client", base=None).read == 10
    assert embedded.count() == 11


def test_shared_lines_gain_columns_from_their_own_file(embedded, load):
    load(embedded, "mon", numbered(range(10)))
    load(embedded, "wed", numbered(range(20, 30)))
    assert (
        "wed again with --keep"
        in load(embedded, "all", numbered(range(30)), keep="time").warnings[0]
    )
    for name, numbers in (("all", range(30)), ("mon", range(10)), ("wed", range(20, 30))):
        load(embedded, name, numbered(numbers), keep="all")
    assert_holds(embedded, numbered(range(30)))


def test_the_stored_start_of_a_long_log_is_read_only_if_needed(embedded, load, monkeypatch):
    monkeypatch.setattr(notes, "_LINES_WORTH_A_GUESS", 100)
    blocks = InputFile.blocks
    monkeypatch.setattr(InputFile, "blocks", lambda self: blocks(self, 10_000))
    read, entries = [], LineReader.entries
    monkeypatch.setattr(
        LineReader,
        "entries",
        lambda self, parts: read.extend(len(lines) for _, lines in parts) or entries(self, parts),
    )

    def lines_read(requests, **options):
        read.clear()
        load(embedded, "a", requests, **options)
        return sum(read)

    lines_read(numbered(range(1000)), keep="time")
    assert lines_read(numbered(range(1010)), keep="time") < 100
    assert lines_read(numbered(range(1020)), keep="all") > 1000
    assert lines_read(numbered(range(990)), keep="all") >= 990
    assert list(embedded.sql("SELECT min(line), max(line) FROM record")) == [(1, 1020)]
    assert_holds(embedded, numbered(range(1020)))


def test_a_log_of_an_older_release_is_known_by_its_bytes_and_then_by_its_lines(embedded, load):
    load(embedded, "access.log", numbered(range(10)))
    with embedded._store.write() as session:
        session.execute("DELETE FROM urlyard_trace")
    assert load(embedded, "access.log.1", numbered(range(12)), source=None).read == 2
    assert load(embedded, "window", numbered(range(2, 5))).read == 0


def test_a_file_that_spark_cut_up_does_not_count_again(yard, load):
    load(yard, "a", "a.example\nb.example\n", base=None)
    with yard._store.write() as session:
        session.execute("UPDATE input SET digest = 'rows-2-0'")
    with pytest.raises(urlyard.InputError, match="holds the same URLs as"):
        load(yard, "a", "a.example\nb.example\n", base=None)
    assert load(yard, "b", "a.example\nc.example\n", base=None).new == 1


def test_a_table_exported_again(yard, load):
    def table(clicks, *pages):
        return "url,clicks\n" + "".join(f"{BASE}/{page},{clicks}\n" for page in pages)

    load(yard, "1.csv", table(1, "a", "b"), keep="all")
    load(yard, "2.csv", table(2, "b", "c"), keep="all")
    with pytest.raises(urlyard.InputError, match=r"3\.csv.*clicks.*2\.csv.*--replace.*--add"):
        load(yard, "3.csv", table(3, "a", "c", "d"), keep="all")
    assert load(yard, "3.csv", table(3, "a", "c", "d"), keep="all", add=True).new == 1


def test_two_exports_of_a_table_in_one_load(embedded, tmp_path):
    for clicks in (1, 2):
        (tmp_path / f"{clicks}.csv").write_text(f"url,clicks\n{BASE}/a,{clicks}\n")
    paths = sorted(tmp_path.glob("*.csv"))
    with pytest.raises(urlyard.InputError, match=r"2\.csv.*clicks.*1\.csv.*--replace.*--add"):
        embedded.load(*paths, source="s", keep="all")
    assert embedded.load(*paths, source="s", keep="all", add=True).duplicate == 1
