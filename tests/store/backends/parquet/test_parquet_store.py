"""The Parquet store with no Spark: filled by `copy`, and read through DuckDB."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest

import urlyard
from urlyard.store import meta
from urlyard.store.backends.parquet import files as parquet_files
from urlyard.store.backends.parquet.backend import ParquetStore
from urlyard.store.backends.parquet.locks import unsafe_mount
from urlyard.store.schema import TABLES
from urlyard.support.settings import Settings

AWKWARD_NAME = "it's [a]=*"
URLS = [f"https://{sub}h{n % 20}.example/{n}?a={n}" for n in range(100) for sub in ("", "www.")]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """An embedded store, and its copy in many files."""
    made = tmp_path_factory.mktemp("originals")
    yard = urlyard.open(made / "store.duckdb")
    yard.add([*URLS, "HTTP://例え.jp:81/a#", "http://192.0.2.7/", "junk\0"], source="one")
    yard.add([*URLS[:30], "https://h1-a.example/"], source="two")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parquet_files, "ROWS_A_FILE", 25)
        yard.copy(f"parquet:{made / AWKWARD_NAME}")
    return made


@pytest.fixture
def folder(originals, embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_files, "ROWS_A_FILE", 25)
    shutil.copy(originals / "store.duckdb", embedded.name)
    return shutil.copytree(originals / AWKWARD_NAME, tmp_path / AWKWARD_NAME)


def backend(folder, wait=0):
    return ParquetStore(str(folder), Settings(500_000_000, wait))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tables(yard):
    return {table.name: sorted(yard.sql(f"FROM {table.name}"), key=repr) for table in TABLES}


def test_a_copy_there_and_back_loses_nothing(embedded, folder, tmp_path):
    stored = urlyard.open(f"parquet:{folder}")
    stored.copy(tmp_path / "back.duckdb")
    assert tables(embedded) == tables(stored) == tables(urlyard.open(tmp_path / "back.duckdb"))
    assert stored.check() == []
    with pytest.raises(urlyard.StoreError, match="already holds"):
        embedded.copy(stored.name)


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"domain": "h1.example"},
        {"domain": ["example", "h1.example"]},
        {"domain": ["h9.example", "例え.jp", "192.0.2.7"], "not_source": "two"},
        {"host": "www.h3.example"},
        {"domain": "absent.test"},
    ],
)
def test_questions_get_the_embedded_stores_answers(embedded, folder, filters):
    stored = urlyard.open(f"parquet:{folder}")
    for question in ("urls", "sources", *(() if filters else ("hosts", "stats", "tree", "params"))):
        answers = [list(getattr(yard, question)(**filters)) for yard in (stored, embedded)]
        assert answers[0] == answers[1], question
    assert list(stored.top("site", **filters)) == list(embedded.top("site", **filters))


def test_a_domain_look_up_needs_only_its_own_files(folder):
    parts = json.loads((folder / "manifest.json").read_text())["tables"]["url"]
    others = [part for part in parts[1:] if not part["first"] <= "example.h5." <= part["last"]]
    assert len(others) >= len(parts) - 3 > 4
    for part in others:
        (folder / part["path"]).write_bytes(b"not Parquet")
    stored = urlyard.open(f"parquet:{folder}")
    assert stored.count(domain="h5.example") == 10
    with pytest.raises(urlyard.StoreError):
        list(stored.urls())


def test_other_engines_read_the_folders(embedded, tmp_path):
    embedded.add(URLS)
    embedded.copy(f"parquet:{tmp_path / 'store'}")
    found = duckdb.sql(f"SELECT host, path FROM '{tmp_path}/store/url/*.parquet' ORDER BY id")
    assert found.fetchall()[0] == ("h0.example", "/0")


def test_drop_leaves_what_the_embedded_store_would_and_no_other_file(embedded, tmp_path):
    (tmp_path / "a.csv").write_text(
        f"url,time,user\nhttps://old.example/,2026-11-01,ann\n{URLS[0]},2026-11-09,bob\n"
    )
    embedded.add(URLS, source="one")
    embedded.load(tmp_path / "a.csv", source="logs", keep="all")
    embedded.copy(f"parquet:{tmp_path / 'store'}")
    stored = urlyard.open(f"parquet:{tmp_path / 'store'}")
    for name, until in (("logs", "2026-11-05"), ("o*", None)):
        assert stored.drop(name, until=until) == embedded.drop(name, until=until)
    assert (tables(stored), stored.check()) == (tables(embedded), [])
    every_file = duckdb.sql(f"FROM read_parquet('{tmp_path}/store/*/*', union_by_name = true)")
    text = repr(every_file.fetchall()) + (tmp_path / "store" / "manifest.json").read_text()
    assert ("'bob'" in text, "'ann'" in text, "old.example" in text) == (True, False, False)


def test_the_last_reader_deletes_what_a_drop_had_to_leave(folder, caplog):
    old = set(folder.glob("url/*"))
    with backend(folder).read() as reader:
        urlyard.open(f"parquet:{folder}", wait=0).drop("one")
        assert "a reader still uses the old files" in caplog.text
        assert reader.count("SELECT count(path) FROM url") == len(URLS) + 3
    assert not old & set(folder.glob("url/*"))


def test_a_second_writer_waits_or_is_refused(folder):
    def write(wait):
        with backend(folder, wait).write(create=True) as session:
            meta.put(session, "second", meta.get(session, "first"))

    with backend(folder).write(create=True) as session:
        meta.put(session, "first", "seen")
        with pytest.raises(urlyard.BusyError, match="--wait"):
            write(0)
        waiting = threading.Thread(target=write, args=[60])
        waiting.start()
    waiting.join()
    with backend(folder).read() as session:
        assert meta.get(session, "second") == "seen"


def test_a_reader_keeps_its_state_through_a_commit(folder):
    with backend(folder).read() as reader:
        with backend(folder).write(create=False) as writer:
            writer.execute("UPDATE source SET name = upper(name)")
        assert reader.rows("SELECT min(name) FROM source") == [("one",)]
    with backend(folder).write(create=False) as writer:
        assert writer.rows("SELECT min(name) FROM source") == [("ONE",)]
    assert len(list(folder.glob("source/*"))) == 1


KILLED_BEFORE_THE_MANIFEST = """
import os, sys
from urlyard.support.settings import Settings
from urlyard.store.backends.parquet import backend as parquet
parquet.write_manifest = lambda *_: os.kill(os.getpid(), 9)
with parquet.ParquetStore(sys.argv[1], Settings(500_000_000, 0)).write(create=True) as session:
    session.execute("DELETE FROM source")
"""


def test_a_killed_writer_leaves_the_old_store(embedded, folder):
    before = files(folder)
    done = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_MANIFEST, folder])
    assert done.returncode == -9
    assert files(folder).keys() > before.keys()
    assert tables(urlyard.open(f"parquet:{folder}")) == tables(embedded)
    with pytest.raises(ZeroDivisionError), backend(folder).write(create=True):
        raise ZeroDivisionError
    assert files(folder) == before


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("url/mine.parquet", "mine", "no manifest.json"),
        ("manifest.json", '{"name": "an app"}', "damaged or not urlyard's"),
        ("manifest.json", '{"urlyard_manifest": 99}', "Upgrade"),
    ],
)
def test_a_strangers_folder_is_left_untouched(embedded, tmp_path, name, content, words):
    embedded.add(URLS)
    path = tmp_path / "theirs" / name
    path.parent.mkdir(parents=True)
    path.write_text(content)
    with pytest.raises(urlyard.StoreError, match=words):
        embedded.copy(f"parquet:{tmp_path / 'theirs'}")
    assert files(tmp_path / "theirs") == {path: content.encode()}


def test_reading_creates_nothing(tmp_path):
    with pytest.raises(urlyard.NoStoreError):
        urlyard.open(f"parquet:{tmp_path / 'absent'}").count()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("address", ["s3a://key:secret@bucket/urls", "hdfs:///urls"])
def test_object_stores_are_refused(address):
    with pytest.raises(urlyard.StoreError, match="atomic renames") as raised:
        urlyard.open(f"parquet:{address}")
    assert "secret" not in str(raised.value)


MOUNTS = r"""/dev/sda1 / ext4 rw 0 0
bucket /mnt/my\040bucket fuse.s3fs rw 0 0
/dev/sdb1 /mnt/my\040bucket/disk xfs rw 0 0
filer:/a /mnt/good nfs4 rw,local_lock=none 0 0
filer:/b /mnt/bad nfs rw,nolock 0 0
"""


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        ("/mnt/my bucket/urls", "a fuse.s3fs mount"),
        ("/mnt/my bucket/disk/urls", None),
        ("/mnt/good/urls", None),
        ("/mnt/bad/urls", "a nfs mount with nolock"),
        ("/mnt/badge", None),
    ],
)
def test_mounts_without_the_guarantee_are_known(path, verdict):
    assert unsafe_mount(Path(path), MOUNTS) == verdict


def test_a_home_folder_of_no_user_is_a_missing_store():
    with pytest.raises(urlyard.StoreError, match="no store at parquet:~nouser/x"):
        urlyard.open("parquet:~nouser/x").count()


@pytest.mark.parametrize("field", ["path", "rows", "first", "last"])
def test_a_wrong_value_in_the_manifest_is_named_as_damage(folder, field):
    content = json.loads((folder / "manifest.json").read_text())
    content["tables"]["url"][0][field] = None
    (folder / "manifest.json").write_text(json.dumps(content))
    with pytest.raises(urlyard.StoreError, match="is damaged"):
        urlyard.open(f"parquet:{folder}").count(domain="h1.example")


def test_a_store_that_lacks_a_file_is_refused_and_not_tidied(folder):
    min(folder.glob("url/*")).rename(folder / "url" / "newer.parquet")
    store = ParquetStore(str(folder), Settings(memory=10**9, wait=0))
    for opening in (store.read(), store.write(create=True)):
        with pytest.raises(urlyard.StoreError, match=r"has lost url/.*backup"), opening:
            pass
    assert (folder / "url" / "newer.parquet").exists()
