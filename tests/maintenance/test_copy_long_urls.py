"""Copies of stores whose URLs are too long for DuckDB to sort."""

import random

import polars as pl

import urlyard
from urlyard.store.backends.duckdb import long_rows


def test_long_urls_are_copied_whole_and_in_order(embedded, tmp_path, monkeypatch, new_database):
    monkeypatch.setattr(long_rows, "_MOST_LONG_BYTES", 20_000)
    monkeypatch.setattr(long_rows, "_RUN_BYTES", 40_000)
    rng = random.Random(4)
    urls = [f"http://h{n % 7}.example/{rng.randbytes(n * 9).hex()}" for n in range(120)]
    embedded.add([*urls, *(f"http://[{url}" for url in urls)])
    folder = tmp_path / "folder"
    copies = [f"parquet:{folder}", tmp_path / "back.duckdb", new_database("postgresql").url]
    source = embedded
    for db in copies:
        source.copy(db)
        source = urlyard.open(db)
        assert (list(source.urls()), source.check()) == (urls, [])
        assert list(source.rejects()) == list(embedded.rejects())
    files = sorted((folder / "url").iterdir())
    keys = pl.read_parquet(files).select("reversed_name", "id")
    assert keys.equals(keys.sort(keys.columns))
