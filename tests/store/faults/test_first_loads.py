"""A first load on a server leaves all of a store or none, wherever it is cut off."""

import time

import pytest
from support import servers
from support.kills import KILLS, content, urls

import urlyard
from urlyard.store.backends.mysql import drafts
from urlyard.store.backends.mysql.wire import Wire
from urlyard.store.schema import TABLES

KINDS = servers.KINDS if KILLS > 2 else ["mariadb"]
WITH_DRAFTS = "import urlyard.store.backends.mysql.drafts as d; d.ROWS_WORTH_DRAFTING = 100"


def rows_by_sql(database):
    """How many rows a client of the server finds in each of the store's tables that has any."""
    listed = "SHOW TABLES" if database.server.kind != "postgresql" else "TABLE pg_tables"
    names = {cell for row in database.admin(listed) for cell in row}
    counts = (f"SELECT '{t.name}', count(*) FROM {t.name}" for t in TABLES if t.name in names)
    rows = database.admin(" UNION ALL ".join(["SELECT '', 0", *counts]))
    return {name: rows for name, rows in rows if rows}


def state(database):
    """Once a statement that outlived its client has ended."""
    with urlyard.open(database.url)._store.backend.write(create=True):
        return content(database.url), rows_by_sql(database)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("victim", ["client", "server"] if KILLS > 2 else ["client"])
def test_killing_a_first_load(kind, victim, runner, new_database):
    runner.prelude = WITH_DRAFTS
    load, database = ("load", "big.txt", "--db"), new_database(kind)
    runner.run(*load, database.url)
    whole, database = state(database), new_database(kind)
    for _ in runner.rounds(KILLS if victim == "client" else max(1, KILLS // 5)):
        if victim == "client":
            runner.kill(*load, database.url)
        else:
            process = runner.start(*load, database.url)
            time.sleep(runner.rng.uniform(0, runner.seconds))
            database.server.kill()
            assert "Traceback" not in process.communicate()[1]
            database.server.start()
            assert process.returncode or state(database) == whole
            runner.landed += process.returncode != 0
        now = state(database)
        assert now in ((None, {}), whole)
        database = new_database(kind) if now == whole else database
    runner.run(*load, database.url)
    assert (state(database), runner.leftovers()) == (whole, [])


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "postgresql"])
def test_losing_a_connection_at_each_step_of_the_drafts(kind, new_database, monkeypatch):
    steps = ["LIKE sighting", "INTO urlyard_draft", "ADD INDEX (url_id)", "RENAME"]
    steps += ["INTO TABLE urlyard_draft", "DELETE FROM input"] if kind == "mariadb" else []
    database, send = new_database(kind), Wire.send
    yard = urlyard.open(database.url)

    def cut_off(wire, statement, data=b""):
        if step in statement[:200]:
            database.admin(f"KILL {wire.thread_id}")
        return send(wire, statement, data)

    monkeypatch.setattr(drafts, "ROWS_WORTH_DRAFTING", 100)
    with monkeypatch.context() as patch:
        patch.setattr(Wire, "send", cut_off)
        for step in steps:  # noqa: B007
            with pytest.raises(urlyard.StoreError, match="onnection"):
                yard.add(urls("new", 300))
            assert (content(database.url), rows_by_sql(database)) == (None, {})
    assert (yard.add(urls("new", 300)).new, yard.check()) == (300, [])
    assert not database.admin("SHOW TABLES LIKE '%draft%'")
