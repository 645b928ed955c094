"""A large first load on MySQL and MariaDB fills drafts of the tables, and swaps them in."""

import re
from contextlib import closing

import polars as pl
import pytest

import urlyard
from urlyard.load import run
from urlyard.store import host_counts
from urlyard.store.backends.mysql import drafts
from urlyard.store.schema import REJECT

URLS = [f"http://h{n % 70}.example/{n % 900}" for n in range(1500)]
ROWS = pl.DataFrame({"url": [*URLS, "http://["], "status": range(1501)})
DOCUMENTED = "SELECT, INSERT, UPDATE, DELETE, CREATE, CREATE VIEW, CREATE TEMPORARY TABLES"
TRIGGER = "CREATE TRIGGER noted AFTER INSERT ON source FOR EACH ROW SET @n = 1"
on_mysql = pytest.mark.parametrize("database", ["mariadb", "mysql"], indirect=True)
on_mariadb = pytest.mark.parametrize("database", ["mariadb"], indirect=True)


@pytest.fixture(autouse=True)
def swaps(monkeypatch):
    """Has a few rows count as many, and lists whether each swap took place."""
    done, swap_in = [], drafts.Drafts.swap_in

    def noted(self):
        done.append(swap_in(self))
        return done[-1]

    monkeypatch.setattr(drafts, "ROWS_WORTH_DRAFTING", 100)
    monkeypatch.setattr(drafts.Drafts, "swap_in", noted)
    return done


def definitions(database):
    names = [name for (name,) in database.admin("SHOW TABLES")]
    texts = (database.admin(f"SHOW CREATE TABLE {name}")[0][1] for name in names)
    lines = (re.sub(r"(?m),$| AUTO_INCREMENT=\d+", "", text).split("\n") for text in texts)
    return dict(zip(names, map(set, lines), strict=True))


def drafts_in(database):
    return database.admin("SHOW TABLES LIKE '%draft%'")


def fail_a_first_load(database):
    with pytest.raises(ZeroDivisionError):
        urlyard.open(database.url).add(URLS, on_new=lambda _: 1 / 0)
    assert not drafts_in(database)


@on_mysql
def test_the_store_is_the_same_and_shows_nothing_early(database, embedded, swaps, monkeypatch):
    def count_rows(*_):
        for table in ("host", "url", "sighting", "record", "input", "urlyard_meta"):
            seen.update(*database.admin(f"SELECT count(*) FROM {table}"))

    fail_a_first_load(database)
    made = definitions(database)
    yard, seen, finish = urlyard.open(database.url), set(), drafts.Drafts.finish
    monkeypatch.setattr(drafts.Drafts, "finish", lambda self: count_rows(finish(self)))
    monkeypatch.setattr(run, "SEGMENTS_IN_MEMORY", 20_000)
    monkeypatch.setattr(host_counts, "_GAINS_IN_MEMORY", 50)
    monkeypatch.setattr(host_counts, "_HOSTS_A_BUCKET", 30)
    monkeypatch.delattr(host_counts, "_count_afresh")
    for each in (yard, embedded):
        each.add(ROWS, keep="all")
        each.add([*URLS[:5], "http://new.example/"], source="more")
    assert (swaps, seen, yard.check(), definitions(database)) == ([True], {0}, [], made)
    assert list(yard.records("id,url,status,hits")) == list(embedded.records("id,url,status,hits"))


@pytest.mark.parametrize(
    ("database", "more", "swapped"),
    [("mysql", "ALTER", []), ("mariadb", "DROP", []), ("mariadb", "ALTER, DROP", [True])],
    indirect=["database"],
)
def test_a_user_who_lacks_a_right_for_drafts_loads_without_them(database, swaps, more, swapped):
    yard = urlyard.open(database.new_user("loader", f"{DOCUMENTED}, {more}"))
    assert (yard.add(URLS).new, swaps, drafts_in(database)) == (len({*URLS}), swapped, [])


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_a_trigger_that_the_user_cannot_see_survives(database, swaps):
    fail_a_first_load(database)
    database.admin(TRIGGER)
    urlyard.open(database.new_user("loader", f"{DOCUMENTED}, ALTER, DROP")).add(URLS)
    assert (len(database.admin("SHOW TRIGGERS")), swaps) == (1, [])


@on_mariadb
def test_a_transaction_that_has_read_a_table_does_not_end_the_load(database, swaps, monkeypatch):
    def look(_):
        reader.begin()
        reader.cursor().execute("SELECT count(*) FROM url")

    monkeypatch.setattr(drafts, "_SECONDS_FOR_THE_SWAP", 0)
    yard = urlyard.open(database.url, wait=0)
    with closing(database.server.connect(database.name)) as reader:
        yard.add(ROWS, keep="all", on_new=look)
    assert (swaps, yard.count(), yard.check()) == ([False], len({*URLS}), [])
    assert not drafts_in(database)


@on_mariadb
@pytest.mark.parametrize(
    ("own", "swapped"),
    [
        ("CREATE TABLE note (id BIGINT, FOREIGN KEY (id) REFERENCES url (id))", 0),
        (TRIGGER, 0),
        ("CREATE INDEX mine ON url (port)", 1),
    ],
)
def test_what_a_user_has_added_to_the_empty_tables_survives(database, swaps, own, swapped):
    def own_things():
        return definitions(database), database.admin("SHOW TRIGGERS")

    fail_a_first_load(database)
    database.new_user("reader", "USAGE")
    grant = f"GRANT SELECT ON url TO {database.name}_reader"
    database.admin(own, grant, "CREATE VIEW mine AS SELECT count(*) FROM url")
    before = own_things()
    urlyard.open(database.url).add(URLS)
    assert (own_things(), len(swaps)) == (before, swapped)
    assert database.admin("SELECT * FROM mine") == [(len({*URLS}),)]
    assert "`url`" in str(database.admin(f"SHOW GRANTS FOR {database.name}_reader"))


@on_mariadb
def test_a_statement_that_changes_drafted_rows_finds_them(database, swaps):
    rejects = pl.DataFrame({"line": range(300)}).with_columns(
        input_id=1, reason=pl.lit("odd"), text=pl.lit("x")
    )
    database.admin("CREATE TABLE urlyard_draft_0123abcd_url (left_by_a_kill INT)")
    with urlyard.open(database.url)._store.write(create=True) as session:
        session.append(REJECT, rejects)
        session.execute("DELETE FROM reject WHERE line < 100")
        session.append(REJECT, rejects)
        assert session.count("SELECT count(*) FROM reject") == 500
    assert (database.admin("SELECT count(*) FROM reject"), swaps) == ([(500,)], [])
    assert not drafts_in(database)
