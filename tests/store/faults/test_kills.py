"""After a kill, a store holds all of a change or none of it."""

import shutil
import time
from pathlib import Path

import pytest
from support import servers
from support.kills import KILLS, content, urls
from support.nameservers import ScriptedServer

import urlyard


@pytest.mark.parametrize("kind", ["duckdb", "parquet", *servers.KINDS])
def test_killing_load_and_drop(kind, runner, new_database):
    local = {"duckdb": str(runner.folder / "store"), "parquet": f"parquet:{runner.folder}/store"}
    yard = urlyard.open(db := local.get(kind) or new_database(kind).url)
    yard.add(urls("old", 300), source="old")
    load, drop = ("load", "big.txt", "--db", db), ("drop", "big.txt", "--db", db)
    without = content(db)
    runner.run(*load)
    loaded = content(db)
    for command, undo, before, after in [
        (drop, lambda: yard.load(runner.folder / "big.txt", source="big.txt"), loaded, without),
        (load, lambda: yard.drop("big.txt"), without, loaded),
    ]:
        if command is load:
            yard.drop("big.txt")
        runner.run(*command)
        undo()
        for _ in runner.rounds():
            runner.kill(*command)
            now = content(db)
            assert now in (before, after)
            if now == after:
                undo()
    runner.run(*load)
    assert (content(db), runner.leftovers()) == (loaded, [])


@pytest.mark.parametrize("kind", ["duckdb", *(("parquet", *servers.KINDS) if KILLS >= 50 else ())])
def test_killing_a_drop_of_old_records(kind, embedded, runner, new_database):
    rows = (f"{url},2026-11-0{1 + n % 9},day-{1 + n % 9}" for n, url in enumerate(urls("a", 900)))
    (runner.folder / "a.csv").write_text("\n".join(["url,time,user", *rows, ""]))
    embedded.load(runner.folder / "a.csv", source="logs", keep="all")
    before = content(embedded.name)

    def new_store(number):
        path = runner.folder / f"copy-{number}"
        local = {"duckdb": str(path), "parquet": f"parquet:{path}"}
        embedded.copy(db := local.get(kind) or new_database(kind).url)
        return db

    drop = ("drop", "logs", "--until", "2026-11-05", "--db")
    runner.run(*drop, db := new_store(0))
    after = content(db)
    for number in runner.rounds():
        runner.kill(*drop, db := new_store(number))
        now = content(db)
        assert now in (before, after)
        if kind == "duckdb":
            assert (b"day-1" in Path(db).read_bytes()) == (now == before)
        urlyard.open(db).drop("logs", until="2026-11-05")
        assert (urlyard.open(db).count(), list(runner.folder.glob(".*"))) == (500, [])
        if kind == "parquet":
            assert len(list(runner.folder.glob(f"copy-{number}/record/*"))) == 1


@pytest.mark.parametrize("kind", ["duckdb", "parquet", *servers.KINDS])
def test_killing_copy(kind, embedded, runner, new_database):
    def empty_database():
        if kind == "parquet":
            shutil.rmtree(runner.folder / "copy", ignore_errors=True)
            return f"parquet:{runner.folder / 'copy'}"
        if kind != "duckdb":
            return new_database(kind).url
        for path in runner.folder.glob("copy.duckdb*"):
            path.unlink()
        return str(runner.folder / "copy.duckdb")

    embedded.load(runner.folder / "big.txt")
    whole = content(embedded.name)
    runner.run("copy", "--to", empty_database())
    target = empty_database()
    for _ in runner.rounds():
        runner.kill("copy", "--to", target)
        now = content(target)
        assert now in (None, whole)
        target = empty_database() if now else target
    runner.run("copy", "--to", target)
    assert (content(target), runner.leftovers()) == (whole, [])
    assert list(runner.folder.glob("copy/_drafts/*")) == []


def test_killing_resolve(db, yard, runner):
    yard.add(urls("old", 150))
    records = {f"h{n}.old.test": [f"A 10.0.0.{n}"] for n in range(150)}
    with ScriptedServer(records) as server:
        resolve = ("resolve", "--resolver", server.address, "--rate", 0, "--db", db)
        runner.run(*resolve)
        for round in runner.rounds():
            server.records = {name: [f"A 10.0.{round}.{n}"] for n, name in enumerate(records)}
            runner.kill(*resolve, "--refresh")
            assert yard.check() == []
            assert {len(host.addresses) for host in yard.hosts()} == {1}
        runner.run(*resolve, "--refresh")
    assert [host.addresses for host in yard.hosts()] == [[f"10.0.{round}.{n}"] for n in range(150)]
    assert runner.leftovers() == []


def test_killing_the_server(database, runner):
    yard = urlyard.open(database.url)
    yard.add(urls("old", 300), source="old")
    load = ("load", "big.txt", "--db", database.url)
    without = content(database.url)
    runner.run(*load)
    loaded = content(database.url)
    yard.drop("big.txt")
    for _ in runner.rounds(max(1, KILLS // 10)):
        process = runner.start(*load)
        time.sleep(runner.rng.uniform(0, runner.seconds))
        database.server.kill()
        assert "Traceback" not in process.communicate()[1]
        database.server.start()
        now = content(database.url)
        # A server may die between its commit and saying so.
        assert now in ((without, loaded) if process.returncode else (loaded,))
        assert runner.leftovers() == []
        runner.landed += process.returncode != 0
        if now == loaded:
            yard.drop("big.txt")
