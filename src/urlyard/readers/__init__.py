"""Bytes in, batches of (line, text) out. One file a format."""

FORMATS: tuple[str, ...] = (
    "list",
    "csv",
    "tsv",
    "xlsx",
    "xls",
    "ods",
    "parquet",
    "json",
    "jsonl",
    "sitemap",
    "squid",
    "apache",
    "nginx",
    "cdx",
    "cdxj",
    "warc",
    "har",
    "html",
    "text",
)
