"""Rows in; a table, lines, CSV, TSV, JSON Lines or Parquet out."""

FORMATS = ("table", "csv", "tsv", "jsonl", "parquet")
