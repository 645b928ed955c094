"""Loads on a real cluster, held against the embedded store."""

import gzip
import json
import os
import random
import signal
import subprocess
import time
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from support import old_stores

import urlyard

pytest.importorskip("pyspark")

from urlyard.spark import entries, gathering, load, pieces, tables, tasks

AWKWARD = (
    b"\xef\xbb\xbf# before the heading\n\nURL\r\n"
    b"HTTP://Example.COM:80/a/../b?x#\r\r\n"
    b"# a comment\n\n"
    b"https://example.com/caf\xe9\rhttps://example.com/a https://example.com/b\n"
    b"https://ann:pw@example.com.:8443/x?a=1\\x80\n"
    b"http://bad\x00host/\nurl\nmailto:ann@example.com\nshop.example.org/cart\n"
    + "https://例え.jp/東京.HTML\nhttp://[2001:db8::1]/\nhttp://192.0.2.7/v1.2\n".encode()
)
# A file is cut only beyond its first MiB, which long lines fill quickly.
FILLER = "x" * 400
LOGS = {"source": "logs", "base": "https://big.example"}


def urls(seed, count):
    """Half are on one host; some repeat, and some are no URLs."""
    rng = random.Random(seed)
    for _ in range(count):
        host = "big.example" if rng.random() < 0.5 else f"www.h{rng.randrange(400)}.com"
        url = f"https://{host}/{rng.randrange(count if host == 'big.example' else 20)}"
        yield rng.choices([url, url.upper(), f"{url}.pdf?q=1", "http://"], [90, 4, 5, 1])[0]


def listed(seed, count):
    return "".join(f"{url}\n# {FILLER}\n" for url in urls(seed, count)).encode()


def log(start, stop):
    return "".join(
        f"10.0.0.{n % 9} - - [03/Nov/2026:{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02} +0000] "
        f'"GET /{n % 3000} HTTP/1.1" {200 + n % 2} {n} "-" "{FILLER}"\n'
        if n % 700
        else f"junk {n}\n\n"
        for n in range(start + 1, stop + 1)
    )


def w3c(*orders):
    def section(fields):
        rows = (
            {"cs-host": "iis.example", "cs-uri-stem": f"/{n}", "x": FILLER} for n in range(1900)
        )
        lines = (" ".join(row[name] for name in fields.split()) for row in rows)
        return "\n".join([f"#Fields: {fields}", *lines, ""])

    return "".join(map(section, orders))


def contents(yard):
    """All that a store holds. Of the ids of hosts and URLs, only their order counts."""
    queries = {
        "urls": "SELECT * EXCLUDE (id, host_id) FROM urls ORDER BY id",
        "hosts": "SELECT * EXCLUDE (id) FROM host ORDER BY id",
        "inputs": "SELECT * EXCLUDE (loaded_at) FROM input ORDER BY id",
    }
    for table in ("sighting", "record"):
        joined = f"FROM {table} t LEFT JOIN urls u ON u.id = url_id"
        queries[table] = f"SELECT t.* EXCLUDE (url_id), url {joined} ORDER BY ALL"
    for table in ("source", "reject", "kept_column", "urlyard_extent", "urlyard_trace"):
        queries[table] = f"FROM {table} ORDER BY ALL"
    with yard._store.read() as session:
        return {name: session.rows(query) for name, query in queries.items()}


def assert_alike(yard, embedded):
    ours, theirs = contents(yard), contents(embedded)
    for name in ours:
        differing = [
            pair for pair in zip(ours[name], theirs[name], strict=False) if len({*pair}) > 1
        ]
        assert (name, len(ours[name]), differing[:2]) == (name, len(theirs[name]), [])


def folder_of(yard):
    return Path(yard.name.removeprefix("parquet:"))


def files_of(yard, table):
    return json.loads((folder_of(yard) / "manifest.json").read_text())["tables"][table]


def assert_only_live_files(yard):
    manifest = json.loads((folder_of(yard) / "manifest.json").read_text())["tables"]
    live = {folder_of(yard) / part["path"] for parts in manifest.values() for part in parts}
    assert set(folder_of(yard).glob("*/*")) == live


@pytest.fixture(scope="module", autouse=True)
def small_is_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "MOST_BYTES", 600_000)
        patch.setattr(tables, "ROWS_A_FILE", 9000)
        yield


@pytest.fixture
def yard(cluster, tmp_path):
    return urlyard.open(f"parquet:{tmp_path / 'store'}", spark=cluster)


@pytest.fixture(scope="module")
def mixed(cluster, tmp_path_factory):
    """One load of many kinds of file, into both kinds of store."""
    top = tmp_path_factory.mktemp("odd [name]=1 %41")
    (folder := top / "files").mkdir()
    (folder / "cut.txt").write_bytes(AWKWARD + listed(1, 2700) + AWKWARD[24:] + listed(2, 2700))
    # Only the last row shows which mark is the decimal one.
    rows = (f"{url};1.{n % 900 + 100};{FILLER}\r\n" for n, url in enumerate(urls(3, 4000)))
    (folder / "cut.csv").write_text(f"url;price;note\r\n{''.join(rows)}http://a.example/;2,5;\r\n")
    objects = [{"url": url, "note": FILLER} for url in urls(4, 4000)]
    objects[-1]["late"] = 7
    (folder / "cut.jsonl").write_text("\n".join(map(json.dumps, objects)))
    notes = [random.Random(n).randbytes(200).hex() for n in range(2002)]
    table = pl.DataFrame({"url": [*urls(5, 2000), None, " "], "n": range(2002), "note": notes})
    table.write_parquet(folder / "cut.parquet", compression="uncompressed")
    (folder / "cut-w3c.log").write_text(w3c(*["cs-host cs-uri-stem x"] * 2))
    (folder / "whole-w3c.log").write_text(
        w3c(*["x cs-host cs-uri-stem"] * 2, "cs-uri-stem cs-host x").replace("iis", "other")
    )
    long_cell = "\n".join(f"http://inside.example/{n},{FILLER}" for n in range(1400))
    rows = "".join(f"{url},{FILLER}\n" for url in urls(6, 2500))
    (folder / "whole.csv").write_text(f'url,note\n{rows}http://a.example/,"{long_cell}"\n')
    (folder / "whole.txt.gz").write_bytes(gzip.compress(listed(7, 3000), compresslevel=0))
    with zipfile.ZipFile(folder / "small.zip", "w") as archive:
        for name in ("a.txt", "twin.txt"):
            archive.writestr(name, AWKWARD)
    (folder / "zero").touch()
    spark = urlyard.open(f"parquet:{top / 'store'}", spark=cluster)
    embedded = urlyard.open(top / "store.duckdb")
    cut, new, absorb = set(), ([], []), gathering.GatheredOnSpark.absorb

    def watched(gathered, staged):
        cut.update(Path(each.documents[0].file.name).name for each in staged[1:])
        absorb(gathered, staged)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gathering.GatheredOnSpark, "absorb", watched)
        summaries = [
            each.load(folder, source="files", keep="all", add=True, on_new=seen.extend)
            for each, seen in zip((spark, embedded), new, strict=True)
        ]
    return SimpleNamespace(**locals())


def test_a_load_of_many_formats_matches_the_embedded_store(mixed):
    on_spark, embedded = mixed.summaries
    assert on_spark == embedded
    assert min(on_spark.new, on_spark.duplicate, on_spark.rejected, on_spark.skipped) > 0
    assert mixed.new[0] == mixed.new[1]
    assert_alike(mixed.spark, mixed.embedded)
    assert mixed.spark.check() == []


def test_a_large_file_is_cut_unless_a_piece_depends_on_another(mixed):
    assert mixed.cut == {path.name for path in mixed.folder.glob("cut*")}


def test_a_host_with_many_urls_is_shared_among_tasks(mixed):
    parts = files_of(mixed.spark, "url")
    assert sum(part["first"] <= "example.big." <= part["last"] for part in parts) > 1


def test_a_bad_load_changes_nothing(mixed, tmp_path):
    before = sorted(folder_of(mixed.spark).rglob("*"))
    rows = "".join(f"https://a.example/{n},Title {n},200\n" for n in range(50))
    (tmp_path / "joined").write_bytes(listed(10, 4000) + rows.encode())
    (tmp_path / "cut.gz").write_bytes(gzip.compress(listed(8, 100))[:-20])
    messages = []
    for each in (mixed.spark, mixed.embedded):
        with pytest.raises(urlyard.InputError, match=r"(?s)2 files.*cut off.*line 8,00") as raised:
            each.load(tmp_path)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]
    (tmp_path / "mixed").write_text("http://a.example/\nhttp://\n")
    with pytest.raises(urlyard.RejectedError, match="--strict"):
        mixed.spark.load(tmp_path / "mixed", strict=True)
    (tmp_path / "blank").write_text("\n# nothing\n")
    assert mixed.spark.load(tmp_path / "blank", source="files", replace=True).skipped == 2
    with pytest.raises(urlyard.InputError, match="finds no file"):
        mixed.spark.load(f"file://{tmp_path}/missing")
    assert sorted(folder_of(mixed.spark).rglob("*")) == before


def test_a_line_counts_once_whoever_loaded_it(yard, embedded, tmp_path):
    local = urlyard.open(yard.name)

    def both(stored, keep, **logs):
        for name, text in logs.items():
            (tmp_path / name).write_text(text)
        paths = [tmp_path / name for name in logs]
        ours, theirs = (each.load(*paths, keep=keep, **LOGS) for each in (stored, embedded))
        # One machine may leave a log's start unread, and so name another file as its overlap.
        assert replace(ours, inputs=()) == replace(theirs, inputs=())
        return ours.already_there

    assert both(local, "status", live=log(0, 500), pages="https://a.example/\nhttps://b.exa") == 0
    # The log has grown, gains columns and ends in half a line. The list's last line was a half.
    grown = log(0, 5000) + log(5000, 5001)[:60]
    pages = "https://a.example/\nhttps://b.example/\n"
    assert both(yard, "all", live=grown, middle=log(4000, 4500), pages=pages) > 1000
    stored_urls = files_of(yard, "url")
    assert both(local, "all", later=log(4900, 5200)) == 100
    assert both(yard, "all", live=log(0, 5300)) > 5200
    assert files_of(yard, "url")[: len(stored_urls)] == stored_urls
    assert_alike(yard, embedded)
    assert sum(row.hits for row in local.export("hits")) == 5300 - 7 + 2


def test_an_older_store_takes_addresses_a_column_and_replacements(cluster, tmp_path, new_database):
    yard = urlyard.open(old_stores.put(1, "parquet", tmp_path, new_database), spark=cluster)
    local = urlyard.open(yard.name)
    local.copy(tmp_path / "copy.duckdb")
    embedded = urlyard.open(tmp_path / "copy.duckdb")
    (folder := tmp_path / "in put").mkdir()
    (folder / "_SUCCESS").touch()
    (folder / "a.deflate").write_bytes(zlib.compress(b"host|page\nhxxp://a[.]example|/1\n"))
    options = {"separator": "|", "header_row": 1, "url_template": "{host}{page}", "refang": True}
    assert yard.load(f"file://{folder}", source="s", **options).new == 1
    embedded.add(["http://a.example/1"], source="s")
    values = ["http://a.example/kept", None, "b.example/\\x80\0 http://c.example/", "http://"]
    frame = cluster.sparkContext.parallelize([(each,) for each in values], 2).toDF("`a.b` string")
    summary = yard.add_spark(frame, "a.b", source="s", replace=True)
    assert (summary, summary.removed) == (embedded.add(values, source="s", replace=True), 1)
    assert_alike(yard, embedded)
    assert_only_live_files(yard)
    with pytest.raises(urlyard.UsageError, match=r"This one has: a\.b"):
        yard.add_spark(frame, "url")
    with pytest.raises(urlyard.UsageError, match="holds bigint"):
        yard.add_spark(cluster.range(1), "id")


def executors(cluster):
    """The processes that this test's own driver started."""
    driver = cluster._jvm.ProcessHandle.current()
    children = driver.children().toArray()
    pid = cluster._jvm.java.lang.Class.forName("java.lang.ProcessHandle").getMethod("pid", None)
    return {
        number
        for number in (pid.invoke(child, None) for child in children)
        if "ExecutorBackend" in subprocess.getoutput(f"ps -ww -o args= -p {number}")
    }


@pytest.mark.parametrize("step", ["merge", "stage_files", "write_records"])
def test_killing_an_executor_changes_nothing(cluster, yard, embedded, tmp_path, monkeypatch, step):
    """A task of each step is lost once it has written its files; in one step, with its executor."""
    (tmp_path / "access.log").write_text(log(0, 10_000))
    (lost := tmp_path / "lost").mkdir()
    cluster.sparkContext.parallelize([0]).count()  # Waits for an executor.
    ours = executors(cluster)

    def losing_a_task(spark, task, items):
        def run(item):
            report, attempt = task(item), tasks.context()
            if attempt.partitionId() or attempt.attemptNumber():
                return report
            (lost / task.__name__).touch()
            if task.__name__ == step:
                # The executor starts a Python that forks the workers.
                above = int(subprocess.getoutput(f"ps -o ppid= -p {os.getppid()}"))
                (victim,) = ours & {above}
                os.kill(victim, signal.SIGKILL)
                time.sleep(1)
            raise RuntimeError("lost after its files were written")

        return tasks.for_each(spark, run, items)

    for module in (load, entries):
        monkeypatch.setattr(module, "for_each", losing_a_task)
    on_spark, local = (
        e.load(tmp_path / "access.log", keep="all", **LOGS) for e in (yard, embedded)
    )
    assert on_spark == local
    assert (len(list(lost.iterdir())), len(ours - executors(cluster))) == (4, 1)
    assert_alike(yard, embedded)
    assert_only_live_files(yard)
