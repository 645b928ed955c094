"""A large first load on MySQL and MariaDB fills drafts of the tables, and swaps them in."""

import re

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
on_mysql = pytest.mark.parametrize("database", ["mariadb", "mysql"], indirect=True)
on_mariadb = pytest.mark.parametrize("database", ["mariadb"], indirect=True)


@pytest.fixture(autouse=True)
def swaps(monkeypatch):
    """Has a few rows count as many, and lists each swap."""
    done, swap_in = [], drafts.Drafts.swap_in
    monkeypatch.setattr(drafts, "ROWS_WORTH_DRAFTING", 100)
    monkeypatch.setattr(drafts.Drafts, "swap_in", lambda self: done.append(swap_in(self)))
    return done


def definitions(database):
    names = [name for (name,) in database.admin("SHOW TABLES") if "draft" not in name]
    texts = (database.admin(f"SHOW CREATE TABLE {name}")[0][1] for name in names)
    lines = (re.sub(r"(?m),$| AUTO_INCREMENT=\d+", "", text).split("\n") for text in texts)
    return dict(zip(names, map(set, lines), strict=True))


def fail_a_first_load(db):
    with pytest.raises(ZeroDivisionError):
        urlyard.open(db).add(URLS, on_new=lambda _: 1 / 0)


@on_mysql
def test_the_store_is_the_same_and_shows_nothing_early(database, embedded, swaps, monkeypatch):
    def count_rows(*_):
        for table in ("host", "url", "sighting", "record", "input", "urlyard_meta"):
            seen.update(*database.admin(f"SELECT count(*) FROM {table}"))

    fail_a_first_load(database.url)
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
    assert (len(swaps), seen, yard.check(), definitions(database)) == (1, {0}, [], made)
    assert not database.admin("SHOW TABLES LIKE '%draft%'")
    assert list(yard.records("id,url,status,hits")) == list(embedded.records("id,url,status,hits"))


@pytest.mark.parametrize(
    ("database", "more"), [("mysql", ", ALTER"), ("mariadb", ", DROP")], indirect=["database"]
)
def test_a_user_who_may_not_swap_tables_loads_without_drafts(database, swaps, more):
    yard = urlyard.open(database.new_user("loader", DOCUMENTED + more))
    assert (yard.add(URLS).new, swaps) == (len({*URLS}), [])
    assert not database.admin("SHOW TABLES LIKE '%draft%'")


@on_mariadb
@pytest.mark.parametrize(
    ("own", "swapped"),
    [
        ("CREATE TABLE note (id BIGINT, FOREIGN KEY (id) REFERENCES url (id))", 0),
        ("CREATE TRIGGER noted AFTER INSERT ON source FOR EACH ROW SET @n = 1", 0),
        ("CREATE INDEX mine ON url (port)", 1),
    ],
)
def test_what_a_user_has_added_to_the_empty_tables_survives(database, swaps, own, swapped):
    def own_things():
        return definitions(database), database.admin("SHOW TRIGGERS")

    fail_a_first_load(database.url)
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
    with urlyard.open(database.url)._store.write(create=True) as session:
        session.append(REJECT, rejects)
        session.execute("DELETE FROM reject WHERE line < 100")
        session.append(REJECT, rejects)
        assert session.count("SELECT count(*) FROM reject") == 500
    assert (database.admin("SELECT count(*) FROM reject"), swaps) == ([(500,)], [])
