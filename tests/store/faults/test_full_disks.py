"""A full disk leaves the store as it was. `make faults` fills the servers' disks too."""

import os
import random
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from support import servers
from support.kills import KILLS, content, urls

import urlyard
from urlyard.store.backends.duckdb import backend


@pytest.fixture
def small_disk():
    """Mounts a file system of a given size on a folder."""
    mounted = []

    def mount(folder, size):
        folder.mkdir(exist_ok=True)
        command = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]
        if subprocess.run(command, capture_output=True).returncode:
            pytest.skip("mounting a small file system needs root on Linux")
        mounted.append(folder)
        return folder

    yield mount
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)
        folder.rmdir()


def fill(disk, room):
    with (disk / "ballast").open("wb") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - room)


def incompressible(folder, count, length):
    rng = random.Random(2)
    lines = (f"http://example.com/{rng.randbytes(length // 2).hex()}\n" for _ in range(count))
    with (folder / "noise.txt").open("w") as file:
        file.writelines(lines)


@pytest.mark.parametrize(
    ("kind", "count"),
    [("", 30_000), ("", 250_000), ("parquet:", 30_000)],
    ids=["in the log", "in the file", "parquet"],
)
def test_a_full_disk(runner, small_disk, kind, count):
    disk = small_disk(runner.folder / "disk", "64m")
    db = f"{kind}{disk}/store"
    urlyard.open(db).add(urls("old", 300))
    before = content(db)
    incompressible(runner.folder, count, 60)
    fill(disk, room=600_000)
    words = "No space left on device. The store was left as it was" if kind else "disk is full"
    assert words in runner.run("load", "noise.txt", "--db", db, status=1)
    assert content(db) == before
    (disk / "ballast").unlink()
    runner.run("load", "noise.txt", "--db", db)
    assert urlyard.open(db).count() == 300 + count


def test_no_room_to_draft_a_parquet_file(embedded, tmp_path, small_disk, monkeypatch):
    embedded.add(f"http://example.com/{os.urandom(30).hex()}" for _ in range(5000))
    monkeypatch.setattr(tempfile, "tempdir", str(disk := small_disk(tmp_path / "disk", "16k")))
    with pytest.raises(urlyard.StoreError, match=f"in {disk}: No space left on device. Free"):
        embedded.export().save(tmp_path / "urls.parquet")


def test_a_disk_that_fills_in_the_commit(tmp_path, small_disk, monkeypatch):
    disk = small_disk(tmp_path / "disk", "16m")
    yard = urlyard.open(disk / "store.duckdb")
    yard.add(urls("old", 30))
    # As for a large load, which DuckDB commits by writing the file and not its log.
    monkeypatch.setitem(backend._CONFIG, "checkpoint_threshold", "1kB")
    monkeypatch.setitem(backend._CONFIG, "auto_checkpoint_skip_wal_threshold", 0)
    fill(disk, room=20_000)
    with pytest.raises(urlyard.StoreError, match=r"out of room during the commit.*left as it was"):
        yard.add(urls("new", 30))
    assert yard.count() == 30


@pytest.mark.parametrize("kind", ["", "parquet:"], ids=["embedded", "parquet"])
def test_a_drop_with_no_room_for_what_remains(kind, embedded, tmp_path, small_disk):
    disk = small_disk(tmp_path / "disk", "16m")
    embedded.add(urls("old", 30), source="old")
    embedded.add(urls("new", 30), source="new")
    embedded.copy(db := f"{kind}{disk / 'store'}")
    fill(disk, room=20_000)
    files = set(disk.rglob("*"))
    with pytest.raises(urlyard.StoreError, match=r"disk is full|No space left"):
        urlyard.open(db).drop("old")
    assert (urlyard.open(db).count(), set(disk.rglob("*"))) == (60, files)
    (disk / "ballast").unlink()
    assert urlyard.open(db).drop("old").urls == 30


def test_a_full_spill_folder(db, yard, runner, small_disk):
    yard.add(urls("old", 300))
    before = content(db)
    small_disk(runner.spill, "1m")
    incompressible(runner.folder, 5000, 10_000)
    assert "TMPDIR" in runner.run("load", "noise.txt", "--memory", "200MB", "--db", db, status=1)
    assert (content(db), runner.leftovers()) == (before, [])


@pytest.mark.skipif(KILLS < 50, reason="only in `make faults`")
@pytest.mark.parametrize("kind", servers.KINDS)
def test_a_servers_full_disk(kind, runner, small_disk, monkeypatch):
    # A short path, since the server's socket lies in it.
    disk = small_disk(Path(tempfile.mkdtemp()), "2g")
    monkeypatch.setattr(servers, "_home", lambda durable: disk)
    incompressible(runner.folder, 100_000, 400)
    with servers.start(kind) as server:
        db = server.new_database().url
        urlyard.open(db).add(urls("old", 300))
        before = content(db)
        fill(disk, room=2_000_000)
        process = runner.start("load", "noise.txt", "--db", db)
        # A server may wait for room rather than fail.
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        (disk / "ballast").unlink()
        assert "Traceback" not in process.communicate()[1]
        server.kill()
        server.start()
        now = content(db)
        assert now == before if process.returncode else len(now[0]) == 100_300
