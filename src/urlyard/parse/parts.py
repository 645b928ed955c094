"""Canonical URLs to their parts. An absent part is null; an empty one is ''."""

import polars as pl


def cut_urls(urls: pl.Series) -> pl.DataFrame:
    """`origin` (all before the path), `path`, `query` and `fragment`."""
    url, host_at, path_at, query_at, fragment_at = map(
        pl.col, ("url", "host_at", "path_at", "query_at", "fragment_at")
    )
    # A canonical URL is ASCII, and bytes are quicker to cut than characters.
    data = url.cast(pl.Binary).bin
    # Before the path, a canonical URL has `?` and `#` only escaped.
    end = fragment_at.fill_null(url.str.len_bytes())
    return (
        urls.rename("url")
        .to_frame()
        .lazy()
        .with_columns(
            host_at=url.str.find(":", literal=True) + 3,
            query_at=url.str.find("?", literal=True),
            fragment_at=url.str.find("#", literal=True),
        )
        .with_columns(
            path_at=data.slice(host_at).cast(pl.String).str.find("/", literal=True) + host_at,
            query_at=pl.when(query_at < end).then(query_at),
        )
        .select(
            origin=data.head(path_at),
            path=data.slice(path_at, query_at.fill_null(end) - path_at),
            query=data.slice(query_at + 1, end - query_at - 1),
            fragment=data.slice(fragment_at + 1),
        )
        .cast(pl.String)
        .collect()
    )


def split_origins(origins: pl.Series) -> pl.DataFrame:
    """`scheme`, `userinfo`, `host` and `port`. Origins repeat, so split each only once."""
    origin, rest, at, colon = map(pl.col, ("origin", "rest", "at", "colon"))
    return (
        origins.rename("origin")
        .to_frame()
        .lazy()
        .with_columns(colon=origin.str.find(":", literal=True))
        .with_columns(scheme=origin.str.head(colon), rest=origin.str.slice(colon + 3))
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
