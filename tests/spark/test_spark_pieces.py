"""The tasks that read a file's pieces, run here with no cluster."""

import json
import os

import polars as pl
import pytest

pytest.importorskip("pyspark")

from urlyard.load.records.keeping import Keeping
from urlyard.load.request import LoadRequest
from urlyard.load.run import history_for, reading_for
from urlyard.parse.suffixes import SuffixRules
from urlyard.readers.base import ReadOptions
from urlyard.spark import pieces
from urlyard.spark.files import find_inputs
from urlyard.spark.gathering import fit_together
from urlyard.spark.staging import Stager

BASE = "https://a.example"
FILLER = "x" * 2000
LOG = "".join(
    f'10.0.0.1 - - [03/Nov/2026:10:00:00 +0000] "GET /{n} HTTP/1.1" 200 1 "-" "{FILLER}"\n'
    for n in range(1200)
)


@pytest.fixture
def plan(embedded, tmp_path, monkeypatch):
    """Gives the first task's pieces, and what reads them."""
    monkeypatch.setattr(pieces, "MOST_BYTES", 1_300_000)

    def divide(*paths):
        request = LoadRequest(ReadOptions(base=BASE), keeping=Keeping.of("all", None, None, None))
        files = find_inputs(list(map(str, paths)), "s", tmp_path / "store")
        history = history_for(embedded._store, files, request)
        reading = reading_for(embedded._store, request)
        stager = Stager(tmp_path, request, reading, history, SuffixRules.bundled())
        return pieces.divide(files, reading, 1)[0], stager.stage_files

    return divide


def test_a_text_that_starts_like_parquet_is_read_once(plan, tmp_path):
    (path := tmp_path / "a.csv").write_text("PAR1,url\n" + f"{FILLER},{BASE}/\n" * 1200)
    own, stage = plan(path)
    assert [stage(each).documents[0].file.accepted for each in own] == [600, 600]


@pytest.mark.parametrize(("later", "fits"), [("/page", True), ("page.html", False)])
def test_pieces_must_agree_on_whether_paths_are_rooted(plan, tmp_path, later, fits):
    notes = [os.urandom(500).hex() for _ in range(2000)]
    table = pl.DataFrame({"url": ["/a"] * 1000 + [later] * 1000, "note": notes})
    table.write_parquet(tmp_path / "a.parquet", compression="uncompressed")
    own, stage = plan(tmp_path / "a.parquet")
    assert (len(own), fit_together(list(map(stage, own)))) == (2, fits)


@pytest.mark.parametrize(("later", "fits"), [("code", True), ("status_code", False)])
def test_pieces_must_agree_on_which_field_has_a_common_name(plan, tmp_path, later, fits):
    request = {"time": "2026-11-03T10:00:00Z", "method": "GET", "uri": "/", "note": FILLER}
    lines = [request | {"code": 200}] * 1199 + [request | {later: 404}]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    own, stage = plan(path)
    assert (len(own), fit_together(list(map(stage, own)))) == (2, fits)


def test_a_stored_last_line_is_read_though_the_log_has_a_writer(plan, embedded, tmp_path):
    (path := tmp_path / "a.log").write_text(LOG[:-1])
    embedded.load(path, source="s", base=BASE)
    own, stage = plan(path)
    with path.open("a"):
        assert [stage(each).documents[0].file.accepted for each in own] == [601, 599]


def test_every_piece_notices_that_its_file_was_replaced(plan, tmp_path):
    (path := tmp_path / "a.log").write_text(LOG)
    own, stage = plan(path)
    path.write_text(LOG.replace("GET", "PUT"))
    assert ["overwritten" in str(stage(each)) for each in own] == [True, True]


def test_a_bad_file_is_named_though_a_log_follows_it(plan, tmp_path):
    (tmp_path / "a.gz").write_bytes(b"\x1f\x8bjunk")
    (tmp_path / "b.log").write_text(LOG.partition("\n")[0])
    (piece,), stage = plan(tmp_path / "a.gz", tmp_path / "b.log")
    assert "a.gz is cut off" in str(stage(piece))


def test_a_descriptor_of_the_driver_is_not_sought_on_an_executor(plan, tmp_path):
    (path := tmp_path / "list").write_text(f"{BASE}/\n")
    with path.open() as file:
        (piece,), stage = plan(f"/dev/fd/{file.fileno()}")
    assert stage(piece).documents[0].file.accepted == 1
