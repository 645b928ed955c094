"""Canonical URLs to their parts. An absent part is null; an empty one is ''."""

import polars as pl


def cut_urls(urls: pl.Series) -> pl.DataFrame:
    """`origin` (all before the path), `path`, `query` and `fragment`."""
    url, rest, path_at = pl.col("url"), pl.col("rest"), pl.col("path_at")
    return (
        urls.rename("url")
        .to_frame()
        .lazy()
        .with_columns(host_at=url.str.find(":", literal=True) + 3)
        .with_columns(
            path_at=url.str.slice(pl.col("host_at")).str.find("/", literal=True) + pl.col("host_at")
        )
        .select(origin=url.str.head(path_at), rest=url.str.slice(path_at))
        .pipe(_partition, rest, "#", "rest", "fragment")
        .pipe(_partition, rest, "?", "path", "query")
        .select("origin", "path", "query", "fragment")
        .collect()
    )


def split_origins(origins: pl.Series) -> pl.DataFrame:
    """`scheme`, `userinfo`, `host` and `port`. Origins repeat, so split each only once."""
    rest, at, colon = pl.col("rest"), pl.col("at"), pl.col("colon")
    return (
        origins.rename("origin")
        .to_frame()
        .lazy()
        .pipe(_partition, pl.col("origin"), "://", "scheme", "rest")
        .with_columns(at=rest.str.find("@", literal=True))
        .with_columns(
            userinfo=pl.when(at.is_not_null()).then(rest.str.head(at)),
            rest=rest.str.slice((at + 1).fill_null(0)),
        )
        .with_columns(colon=rest.str.find(":[0-9]+$"))
        .select(
            "scheme",
            "userinfo",
            host=rest.str.slice(0, colon),
            port=rest.str.slice(colon + 1).cast(pl.Int32),
        )
        .collect()
    )


def _partition(frame: pl.LazyFrame, text: pl.Expr, mark: str, head: str, tail: str) -> pl.LazyFrame:
    at = pl.col("mark_at")
    return frame.with_columns(mark_at=text.str.find(mark, literal=True)).with_columns(
        text.str.slice(0, at).alias(head), text.str.slice(at + len(mark)).alias(tail)
    )
