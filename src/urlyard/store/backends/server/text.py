"""Frames to and from the text that servers exchange in bulk."""

import io
from datetime import date, datetime

import polars as pl

from urlyard.store.backends.server.session import has_digest
from urlyard.store.schema import Table
from urlyard.support.frames import frame_schema
from urlyard.support.stream import Columns

_TIME = "%Y-%m-%d %H:%M:%S"
_SPECIAL = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def as_stored(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """The table's columns in their order, and last the digest of any that has one."""
    if not has_digest(table):
        return frame.select(*table.types)
    return frame.select(*table.types, digest=url_digests(frame["url"]))


def url_digests(urls: pl.Series) -> pl.Series:
    """The first 128 bits of each URL's SHA-256, in hex. No server can index a whole URL."""
    import polars_hash

    digest = polars_hash.col("url").chash.sha2_256().str.head(32)
    return urls.to_frame("url").select(digest=digest).to_series()


def tab_separated(frame: pl.DataFrame) -> bytes:
    """The format that both COPY and LOAD DATA read."""
    text = io.BytesIO()
    frame.with_columns(
        pl.col(pl.String).str.replace_many(_SPECIAL), pl.col(pl.Boolean).cast(pl.Int8)
    ).write_csv(
        text,
        include_header=False,
        separator="\t",
        quote_style="never",
        null_value=r"\N",
        datetime_format=f"{_TIME}%.f",
    )
    return text.getvalue()


def cast_columns(texts: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Name and type the columns of a result that came as text."""
    schema = frame_schema(columns)

    def convert(text: pl.Expr, name: str) -> pl.Expr:
        if columns[name] is bool:
            return text.is_in(["t", "1"])
        if columns[name] in (date, datetime):
            text = text.str.to_datetime(f"{_TIME}%.f" if columns[name] is datetime else "%F")
        return text.cast(schema[name])

    return texts.select(convert(pl.nth(at), name).alias(name) for at, name in enumerate(columns))
