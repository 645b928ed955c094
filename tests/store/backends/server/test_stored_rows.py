"""A store on each server, as its users and their own clients see it."""

import random
import string
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import urlyard
from urlyard.errors import TimeLimitError, UsageError

FILLER = "".join(random.Random(7).choices(string.ascii_letters, k=2_000_000))
NEARLY_ALIKE = [
    "https://example.com/Docs",
    "https://example.com/docs",
    "https://example.com/docs?",
    "https://example.com/docs?a\\b",
    *(
        f"https://example.com/{FILLER[:size]}{end}"
        for size in (1024, 3072, 70_000, 2_000_000)
        for end in "aA"
    ),
]


def many(numbers):
    return [f"https://www.site{number % 997}.example/{number}" for number in numbers]


def test_urls_that_are_nearly_alike_stay_apart_and_whole(yard):
    assert yard.add(NEARLY_ALIKE).new == len(NEARLY_ALIKE)
    assert yard.add(reversed(NEARLY_ALIKE)).new == 0
    assert list(yard.urls()) == NEARLY_ALIKE
    assert list(yard.urls(url=NEARLY_ALIKE[-3])) == [NEARLY_ALIKE[-3]]
    assert yard.check() == []


def test_ids_are_those_of_the_embedded_store(database, embedded):
    yards = (urlyard.open(database.url), embedded)
    for yard in yards:
        yard.add(many(range(2000, 0, -1)), source="a")
        yard.add(many(range(1500, 3000)), source="b")
        yard.drop("a")
        yard.add(many(range(10)), source="c")
    on_server, in_file = (list(yard.sql("SELECT * FROM urls ORDER BY id")) for yard in yards)
    assert on_server == in_file
    assert len(on_server) == 1510


def test_the_servers_own_client_reads_text_and_a_dump_restores(database, new_database):
    rows = pl.DataFrame({"url": ["https://小島丈幸.jp:8443/a?b"], "status": [200]})
    urlyard.open(database.url).add(rows, keep="all")
    shown = database.client("SELECT url, idn_name FROM urls WHERE idn_name = '小島丈幸.jp';")
    assert shown == "https://xn--dhqu55a2taf8b.jp:8443/a?b\t小島丈幸.jp\n"
    assert database.client("SELECT * FROM url;").replace("\t", "").strip().isprintable()
    other = new_database(database.server.kind)
    other.restore(database.dump())
    restored = urlyard.open(other.url)
    assert (restored.check(), list(restored.records("status", id=1))) == ([], [(200,)])
    assert restored.add(["https://小島丈幸.jp:8443/a?b"]).new == 0


def test_a_sum_is_a_column_of_integers(yard):
    yard.add(many([1, 1, 2]))
    frame = pl.DataFrame(yard.sql("SELECT sum(hits) AS hits FROM sighting"))
    assert frame.to_dicts() == [{"hits": 3}]


def test_a_fraction_after_many_integers_is_not_rounded(new_database):
    yard = urlyard.open(new_database("postgresql").url)
    yard.add(many([1]))
    with pytest.raises(UsageError, match="Cast it"):
        list(yard.sql("SELECT least(n, 5000.5) FROM generate_series(1, 6000) n"))


def test_a_query_with_no_columns_or_no_real_date(database):
    yard, kind = urlyard.open(database.url), database.server.kind
    yard.add(many([1]))
    with pytest.raises(UsageError, match="one SELECT"):
        list(yard.sql("SELECT FROM url" if kind == "postgresql" else "SELECT 1 INTO @one"))
    if kind == "mariadb":
        assert list(yard.sql("SELECT cast('0000-00-00' AS date)")) == [(None,)]


def test_several_first_loaders_at_once(database):
    def load(number):
        urls = many(range(number * 500, number * 500 + 1000))
        return urlyard.open(database.url).add([*urls, "shop.example.com"], source=str(number)).new

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(load, range(4))) == 2501
    assert urlyard.open(database.url).check() == []


def test_a_question_stops_at_its_time_limit(database):
    yard = urlyard.open(database.url, timeout=0.2)
    yard.add(many(range(2000)))
    endless = "SELECT count(*) FROM url a, url b, url c, url d WHERE a.id + b.id > c.id + d.id"
    with pytest.raises(TimeLimitError):
        list(yard.sql(endless))


@pytest.mark.parametrize("kind", ["mariadb", "mysql"])
def test_tables_are_innodb_whatever_the_default(new_database, kind):
    database = new_database(kind)
    database.admin("SET GLOBAL default_storage_engine = MyISAM")
    try:
        urlyard.open(database.url).add(many([1]))
    finally:
        database.admin("SET GLOBAL default_storage_engine = InnoDB")
    engines = (
        "SELECT DISTINCT engine FROM information_schema.tables WHERE table_schema = database()"
    )
    assert database.admin(f"{engines} AND engine IS NOT NULL") == [("InnoDB",)]


def test_a_servers_request_for_a_file_gets_none(new_database, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("1\t1\tprivate\tprivate\n")
    yard = urlyard.open(new_database("mariadb").url)
    with yard._store.write(create=True) as session:
        session.execute(f"LOAD DATA LOCAL INFILE '{private}' INTO TABLE reject")
        assert session.count("SELECT count(*) FROM reject") == 0


def test_a_row_that_a_server_would_cut_short_fails_the_load(new_database):
    database = new_database("mariadb")
    yard = urlyard.open(database.url)
    yard.add(many([1]))
    database.admin("ALTER TABLE url MODIFY path VARCHAR(5) NOT NULL")
    with pytest.raises(urlyard.StoreError, match="nothing was changed"):
        yard.add(["https://example.com/too-long"])
    assert list(yard.urls()) == many([1])


def test_a_users_query_sorts_by_the_whole_of_long_urls(database):
    urls = [f"https://example.com/{'x' * 5000}{end}" for end in "bca"]
    yard = urlyard.open(database.url)
    yard.add(urls)
    query = "SELECT id FROM urls ORDER BY userinfo, query, fragment, host, url, path, id"
    assert list(yard.sql(query)) == [(3,), (1,), (2,)]
