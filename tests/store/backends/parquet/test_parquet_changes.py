"""Loads and other changes on a Parquet store, with no Spark, held against the embedded store."""

import json

import duckdb
import pytest
from support.nameservers import ScriptedServer

import urlyard
from urlyard.load import gather, run
from urlyard.store import meta, schema
from urlyard.store.backends.parquet import backend, writer
from urlyard.store.schema import TABLES


def log(numbers):
    return "".join(
        f'10.0.0.{n % 9} - - [03/Nov/2026:10:{n // 60:02}:{n % 60:02} +0000] "GET /{n % 70} '
        f'HTTP/1.1" {200 + n % 2} {n} "-" "agent {n % 3}"\n'
        for n in numbers
    )


def tables(yard):
    timeless = "SELECT COLUMNS(lambda name: name !~ '.*_(at|seen)') FROM"
    with yard._store.read() as session:
        return {t.name: sorted(session.rows(f"{timeless} {t.name}"), key=repr) for t in TABLES}


def files_of(table, folder):
    listed = json.loads((folder / "manifest.json").read_text())["tables"][table]
    return {part["path"] for part in listed}


@pytest.fixture
def stored(tmp_path):
    return urlyard.open(f"parquet:{tmp_path / 'store'}")


def test_every_kind_of_change_leaves_the_embedded_stores_rows(stored, embedded, tmp_path):
    (tmp_path / "a.log").write_text(log(range(100)) + "junk\n")
    (tmp_path / "b.log").write_text("junk\n".join([log(range(60, 100)), log(range(100, 150))]))
    (tmp_path / "list").write_text("https://x.b.example/1\nhttps://a.example/2\nhttps://a.exam")
    (tmp_path / "rules").write_text(
        "// ===BEGIN ICANN DOMAINS===\nexample\nb.example\n// ===END ICANN DOMAINS===\n"
    )
    logs = {"source": "logs", "base": "https://a.example"}
    with ScriptedServer({"a.example": ["A 10.0.0.1"]}) as server:

        def complete_the_list(yard):
            (tmp_path / "longer").write_text((tmp_path / "list").read_text() + "ple/3\n")
            return yard.load(tmp_path / "longer", source="list")

        def leave_gaps_as_spark_does(yard):
            with yard._store.write() as session:
                return [meta.take_ids(session, each, 10**12) for each in (schema.HOST, schema.URL)]

        for change in (
            lambda yard: yard.load(tmp_path / "a.log", keep="status", **logs),
            leave_gaps_as_spark_does,
            lambda yard: yard.load(tmp_path / "a.log", tmp_path / "b.log", keep="all", **logs),
            lambda yard: yard.load(tmp_path / "list", source="list"),
            complete_the_list,
            lambda yard: yard.view("errors", where="status=201"),
            lambda yard: yard.resolve(resolver=server.address, reverse=False),
            lambda yard: yard.update_suffixes(tmp_path / "rules"),
            lambda yard: yard.drop("logs", until="2026-11-03T10:01:00"),
            lambda yard: yard.add(["https://x.b.example/1"], source="list", replace=True),
        ):
            assert change(stored) == change(embedded)
    assert (tables(stored), stored.check()) == (tables(embedded), [])
    assert stored.count(source="errors") == embedded.count(source="errors") > 0


def test_a_load_of_many_segments(stored, embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "SEGMENTS_IN_MEMORY", 10**9)
    monkeypatch.setattr(gather, "_BATCH_ROWS", 1)
    monkeypatch.setattr(backend, "_RUNS_IN_MEMORY", 10**9)
    (tmp_path / "lists").mkdir()
    for n in range(3):
        urls = (f"https://h{at % (3 + n)}.example/{at}\n" for at in range(n * 5, n * 5 + 9))
        (tmp_path / "lists" / str(n)).write_text("".join(urls))
    assert stored.load(tmp_path / "lists") == embedded.load(tmp_path / "lists")
    assert len(files_of("url", tmp_path / "store")) == 3
    for yard in (stored, embedded):
        assert list(yard.urls(host="h4.example")) == ["https://h4.example/14"]
    assert tables(stored) == tables(embedded)


def test_a_change_keeps_the_files_that_it_does_not_touch(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MOST_SMALL_FILES", 1)
    monkeypatch.setattr(writer, "_SMALL_ROWS", 10)
    stored.add([f"https://a.example/{n}" for n in range(10)], source="large")
    large = files_of("url", tmp_path / "store")
    for name in ("b", "c"):
        stored.add(["https://a.example/1", f"https://{name}.example/"], source=name)
    assert len(files_of("url", tmp_path / "store") - large) == 1
    assert stored.drop("b").urls == 1
    assert (large < files_of("url", tmp_path / "store"), stored.count()) == (True, 11)


def test_a_reading_that_another_base_replaces_is_erased(stored, tmp_path):
    def everything():
        rows = duckdb.sql(f"FROM read_parquet('{tmp_path}/store/*/*', union_by_name = true)")
        return repr(rows.fetchall()) + (tmp_path / "store" / "manifest.json").read_text()

    (tmp_path / "a.log").write_text(log(range(3)))
    stored.load(tmp_path / "a.log", base="https://wrong.example", keep="all")
    assert "wrong" in everything()
    stored.load(tmp_path / "a.log", base="https://right.example")
    assert ("wrong" in everything(), "agent 1" in everything()) == (False, False)
    assert (stored.count(host="right.example"), stored.check()) == (3, [])


def test_a_store_inside_the_loaded_folder_is_passed_over(stored, tmp_path):
    (tmp_path / "list").write_text("https://a.example/\n")
    assert [stored.load(tmp_path).read for _ in range(2)] == [1, 1]
