"""Making the embedded store's file, and refusing one that is foreign or damaged."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import urlyard
from urlyard.support.temporary_paths import temporary_folder


def run_sql(path, sql):
    with duckdb.connect(path) as connection:
        return connection.execute(sql).fetchall()


def newer_store(path):
    urlyard.open(path).add(["a.example"])
    run_sql(path, "UPDATE urlyard_meta SET value = '99' WHERE name = 'format_version'")


def sqlite_file(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE t (x)")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer_store, "format version 99"),
        (sqlite_file, "not a urlyard store"),
        (lambda path: path.write_text("url\nhttp://a.example/\n"), "not a urlyard store"),
        (lambda path: run_sql(path, "CREATE TABLE URL (x INT)"), "'url' that urlyard did not make"),
        (
            lambda path: run_sql(path, "CREATE TABLE host (x INT)"),
            "'host' that urlyard did not make",
        ),
    ],
)
def test_what_is_not_ours_is_refused_untouched(tmp_path, make, message):
    path = tmp_path / "other.db"
    make(path)
    before = path.read_bytes()
    yard = urlyard.open(path)
    with pytest.raises(urlyard.StoreError, match=message):
        yard.add(["http://a.example/"])
    for use in (yard.count, lambda: yard.drop("x")):
        with pytest.raises(urlyard.StoreError, match=f"{message}|holds no store"):
            use()
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_only_a_load_that_succeeds_creates_a_store(embedded, tmp_path):
    with pytest.raises(urlyard.NoStoreError):
        embedded.count()
    with pytest.raises(ZeroDivisionError):
        embedded.add(["a.example"], on_new=lambda urls: 1 / 0)
    assert list(tmp_path.iterdir()) == []


def test_what_a_dead_process_left_is_swept(tmp_path):
    script = (
        "import os, sys, pathlib, urlyard.support.temporary_paths as paths; "
        "paths.folder_for(os, pathlib.Path(sys.argv[1])); os._exit(0)"
    )
    with temporary_folder(tmp_path) as ours:
        subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
        assert len(list(tmp_path.iterdir())) == 2
        with temporary_folder(tmp_path) as later:
            assert set(tmp_path.iterdir()) == {ours, later}


def test_a_kill_as_the_file_is_made_leaves_it_no_second_name(tmp_path):
    script = (
        "import os, sys, urlyard, urlyard.store.backends.duckdb.backend as backend; "
        "backend.DuckDBFile._remove_logs = lambda _: os._exit(0); "
        "urlyard.open(sys.argv[1]).add(['a.example'])"
    )
    subprocess.run([sys.executable, "-c", script, path := tmp_path / "store"], check=True)
    assert path.stat().st_nlink == 2
    urlyard.open(path).add(["a.example"])
    assert (path.stat().st_nlink, list(tmp_path.iterdir())) == (1, [path])


@pytest.mark.parametrize("kind", ["duckdb", "parquet"])
@pytest.mark.parametrize("is_cut", [False, True])
def test_a_damaged_file_is_named_as_such(embedded, tmp_path, kind, is_cut):
    embedded.add(["a.example"])
    db = file = Path(embedded.name)
    if kind == "parquet":
        embedded.copy(db := f"parquet:{tmp_path / 'copy'}")
        [file] = (tmp_path / "copy/host").iterdir()
    content = file.read_bytes()
    half = len(content) // 2
    file.write_bytes(content[:half] if is_cut else content[:30] + b"\xff" * half * 2 + content[-8:])
    with pytest.raises(urlyard.StoreError, match=r"is damaged .* Restore it"):
        list(urlyard.open(db).urls())


def test_the_log_of_another_store_is_named(embedded, tmp_path):
    embedded.add(["a.example"])
    with duckdb.connect(tmp_path / "other.db") as other:
        other.execute("CREATE TABLE url (n INT)")
        shutil.copy(tmp_path / "other.db.wal", f"{embedded.name}.wal")
    with pytest.raises(urlyard.StoreError, match=r"wal is damaged, or is the log of another"):
        embedded.count()
