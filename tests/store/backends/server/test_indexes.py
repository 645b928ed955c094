"""Look-ups on a server use its indexes."""

import re
from pathlib import Path

import polars as pl
import pytest
from support import old_stores

import urlyard
from urlyard.query.filters import select
from urlyard.query.scope.asking import open_scope
from urlyard.query.sql.templates import portable
from urlyard.store.backends.mysql import bulk


def many(numbers):
    return [f"https://www.site{number % 997}.example/{number}" for number in numbers]


def test_look_ups_use_an_index(database):
    urlyard.open(database.url).add(many(range(20_000)))
    for condition in ("host = 'www.site5.example'", "domain = 'site5.example'", "id = 5"):
        plan = f"SELECT url FROM urls WHERE {condition};"
        if database.server.kind == "postgresql":
            plan = database.client(f"EXPLAIN {plan}")
            assert "Index" in plan and "Seq Scan" not in plan
        else:
            style = "FORMAT=TRADITIONAL" if database.server.kind == "mysql" else ""
            plan = database.client(f"EXPLAIN {style} {plan}")
            ways = {*plan.split("\t")}
            assert ways & {"const", "ref"} and not ways & {"ALL", "index"}
    # PostgreSQL 13 finds a sort cheaper than the index.
    if not database.client("SELECT version();").startswith("PostgreSQL 13"):
        assert "sort" not in database.client("EXPLAIN SELECT url FROM urls ORDER BY id;").lower()


def test_the_documented_look_up_of_one_url_uses_the_whole_key(database):
    kind = database.server.kind
    page = Path(__file__).parents[4] / f"docs/{kind.replace('mariadb', 'mysql')}.md"
    query = (
        page.read_text().partition("## Looking up one URL")[2].split("```")[1].removeprefix("sql")
    )
    urlyard.open(database.url).add(f"https://www.example.com/a?b={n}" for n in range(3000))
    assert database.client(query) == "2\n"
    if kind == "postgresql":
        assert re.search(r"Index Cond: .*digest =", database.client(f"EXPLAIN {query}"))
    else:
        style = "FORMAT=TRADITIONAL" if kind == "mysql" else ""
        assert "\tconst,const\t" in database.client(f"EXPLAIN {style} {query}")


def test_mysql_counts_a_domain_from_the_index_alone(new_database):
    yard = urlyard.open(new_database("mysql").url)
    yard.add(many(range(2000)))
    with open_scope(yard._store, select({"domain": "site5.example"})) as scope:
        query = "EXPLAIN FORMAT=TRADITIONAL SELECT count(*) FROM {urls} u"
        plan = scope.rows(portable(query, urls=scope.urls()))
    assert [step[-1] for step in plan if step[2] == "u"] == ["Using index"]


@pytest.mark.parametrize(
    ("database", "is_upgraded"), [("mariadb", True), ("mysql", False)], indirect=["database"]
)
def test_one_urls_records_are_found_without_reading_the_others(database, embedded, is_upgraded):
    def rows_read():
        counters = database.admin("SHOW GLOBAL STATUS LIKE 'Handler_read%next'")
        return sum(int(value) for _, value in counters)

    def answers(yard, **one):
        return (
            list(yard.records("line,url,status", source="log", **one)),
            list(yard.export("url,hits,status:max,log.hits", where="status>0", **one)),
            list(yard.top("status", by="hits", **one)),
        )

    if is_upgraded:
        old_stores.put_on_server(2, database)
    urls = [f"https://big.example/{n % 4000}" for n in range(12_000)]
    yard = urlyard.open(database.url)
    for each in (yard, embedded):
        each.add(pl.DataFrame({"url": urls, "status": range(12_000)}), keep="all", source="log")
    ((number,),) = yard.export("id", url=urls[7])
    for one in ({"url": urls[7]}, {"id": number}):
        before = rows_read()
        assert answers(yard, **one) == answers(embedded, url=urls[7])
        assert rows_read() - before < 4000


@pytest.mark.parametrize("database", ["mariadb", "mysql"], indirect=True)
def test_rows_for_a_large_table_arrive_in_the_order_of_its_index(database, monkeypatch):
    yard = urlyard.open(database.url)
    yard.add(many(range(2000)))
    monkeypatch.setattr(bulk, "_BYTES_AN_INDEX_ENTRY", 10**9)
    yard.add(pl.DataFrame({"url": many(range(3000, 0, -1)), "n": range(3000)}), keep="all")
    sent = database.admin("SELECT url_id FROM sighting WHERE input_id = 2 ORDER BY row_id")
    assert (sent, yard.check()) == (sorted(sent), [])
    assert [row.url for row in yard.records("url")] == many(range(3000, 0, -1))
