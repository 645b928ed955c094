"""Answers from the cluster are those that DuckDB gives on the same store."""

import os
from types import SimpleNamespace

import polars as pl
import pytest

import urlyard

pytest.importorskip("pyspark")

from urlyard.spark import cluster as starting
from urlyard.spark import session, tables

FIRST = [f"https://{'www.' * (n % 2)}h{n % 7}.example/{'d/' * (n % 3)}{n}.pdf" for n in range(40)]
SECOND = [
    *FIRST[:9],
    *FIRST[:3],
    "HTTPS://H0.example/0.pdf",
    "https://例え.jp/東京.HTML?a=1&b=it's",
    "http://ann:pw@h1.example:8080/v1.2?=1+1\\x80",
    "http://192.0.2.7/a.tar.gz#top",
    "http://h1-a.example./x.verylongending",
]


@pytest.fixture(scope="module")
def store(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    name = f"parquet:{folder / 'store'}"
    with urlyard.open(folder / "store.duckdb") as embedded:
        embedded.add(FIRST, source="first")
        embedded.add(SECOND, source="second")
        embedded.copy(name)
    return SimpleNamespace(spark=urlyard.open(name, spark=cluster), local=urlyard.open(name))


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"domain": "h1.example", "not_source": "second", "path_prefix": "/d", "min_depth": 2},
        {"host": "例え.jp", "param": "b", "contains": "it's", "ext": "html", "idn": True},
        {"match": r"\d\.(?P<kind>pdf|2)", "ext": ["", "pdf"], "source": "second", "port": 443},
        {"domain": ["h1-a.example", "jp", *(f"h{n}.example" for n in range(3, 60))]},
        {"dns": "unresolved", "not_domain": "example", "limit": 1},
    ],
    ids=lambda filters: "+".join(filters) or "all",
)
def test_count(store, filters):
    assert store.spark.count(**filters) == store.local.count(**filters) > 0


@pytest.mark.skipif(not os.environ.get("URLYARD_EVERY_CASE"), reason="only in `make faults`")
def test_exclusions_gather_nothing_on_the_driver(store, monkeypatch):
    plans, plan = [], session.SparkReader.frame

    def recorded(reader, *args):
        reader.spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
        frame = plan(reader, *args)
        plans.append(frame._jdf.queryExecution().executedPlan().toString())
        return frame

    monkeypatch.setattr(session.SparkReader, "frame", recorded)
    filters = {"not_source": "second", "not_domain": [f"h{n}.example" for n in range(3, 60)]}
    filters["dns"] = "unresolved"
    assert store.spark.count(**filters) == store.local.count(**filters) > 0
    assert "Join" in plans[-1]
    assert "Broadcast" not in plans[-1]


def test_a_quote_is_text_whatever_the_callers_settings(store, cluster):
    cluster.conf.set("spark.sql.parser.escapedStringLiterals", "true")
    try:
        assert store.spark.count(contains="it's") == store.local.count(contains="it's") > 0
    finally:
        cluster.conf.unset("spark.sql.parser.escapedStringLiterals")


def test_newer_options_are_refused_by_name(store, tmp_path):
    for words, ask in {
        "--not-where": lambda: store.spark.count(not_where="depth>1"),
        "first_seen": lambda: store.spark.top("host", by="first_seen"),
        "first.hits": lambda: store.spark.export_folder(tmp_path, "url,first.hits"),
        "--sort depth": lambda: store.spark.export_folder(tmp_path, sort="depth"),
    }.items():
        with pytest.raises(urlyard.UsageError, match=f"{words}.*--spark"):
            ask()


def test_count_of_nothing(store):
    assert store.spark.count(domain="absent.test", ip="192.0.2.0/24", ptr="a.example") == 0


@pytest.mark.parametrize(
    ("dimension", "options"),
    [
        ("domain", {"n": 4, "by": "hits"}),
        ("ext", {"rarest": True}),
        ("source", {"scheme": "https"}),
    ],
)
def test_top(store, dimension, options):
    expected = list(store.local.top(dimension, **options))
    assert list(store.spark.top(dimension, **options)) == expected != []


def test_sql(store, cluster):
    query = """SELECT host, count(*) AS n, max(url) AS last, max(port) AS port,
        bool_or(idn_flag) AS idn FROM urls GROUP BY host ORDER BY host;"""
    assert pl.DataFrame(store.spark.sql(query)).equals(pl.DataFrame(store.local.sql(query)))
    assert "url" in [row[0] for row in store.spark.sql("DESCRIBE urls")]
    assert not cluster.catalog.tableExists("urls")


@pytest.mark.parametrize(
    ("query", "error", "words"),
    [
        ("DROP VIEW urls", urlyard.UsageError, "read-only"),
        ("WITH a AS (SELECT 1) INSERT INTO source SELECT 1, 'x'", urlyard.UsageError, "read-only"),
        ("SELEC 1", urlyard.StoreError, "Syntax error"),
        ("SELECT nothing FROM urls", urlyard.StoreError, "`nothing` cannot be resolved"),
        ("SELECT CAST(name AS INT) FROM source", urlyard.StoreError, "cannot be cast"),
    ],
)
def test_bad_sql_gets_one_sentence(store, query, error, words):
    with pytest.raises(error, match=words) as raised:
        list(store.spark.sql(query))
    assert "\n" not in str(raised.value)
    assert "org.apache" not in str(raised.value)


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("jsonl", {"fields": "id,url,port,ext,hits,sources,file,line", "source": "second"}),
        (None, {"sort": "host", "unicode": True, "redact": True}),
        (None, {"original": True, "sort": "hits", "limit": 45, "template": "{hits} {url}"}),
        ("csv", {"fields": "url,query", "domain": "absent.test"}),
    ],
)
def test_export(store, tmp_path, monkeypatch, format, options):
    monkeypatch.setattr(tables, "ROWS_A_FILE", 10)
    for name, yard in vars(store).items():
        yard.export_folder(tmp_path / name, format=format, **options)
    (expected,) = (tmp_path / "local").iterdir()
    shards = sorted((tmp_path / "spark").iterdir())
    assert b"".join(path.read_bytes() for path in shards) == expected.read_bytes() != b""
    assert {path.suffix for path in shards} == {expected.suffix}
    assert len(shards) > 1 or "domain" in options


def test_a_cluster_with_executors_is_not_waited_for(store, cluster, monkeypatch):
    assert store.spark.count() > 0
    starting._await_executors(cluster.sparkContext, "the cluster", wait=0)
    monkeypatch.setattr(starting, "_DRIVER_AND_ONE_EXECUTOR", 99)
    with pytest.raises(urlyard.StoreError, match="gave no executor"):
        starting._await_executors(cluster.sparkContext, "the cluster", wait=0)
