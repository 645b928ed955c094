"""Reading distinct cells as URLs, with the parser that a load uses."""

import re
from contextlib import suppress
from itertools import chain

import polars as pl

from urlyard.parse import typed
from urlyard.parse.batch import Style, parse_batch
from urlyard.parse.described import with_url_columns
from urlyard.parse.entry import Rejected, Rules, parse_entry, serialise
from urlyard.query.sql.engine import Engine
from urlyard.query.sql.templates import analysis
from urlyard.store import meta
from urlyard.store.statement import Sql
from urlyard.support.escape import unescape
from urlyard.support.forks import require_polars
from urlyard.support.frames import to_frame

_COLUMNS = {"cell": str, "base_id": int, "base": str}
_SEVERAL = r"(?i)\S\s+https?://"
_PLAINLY_RELATIVE = re.compile(r"[/?#]|\.\.?(?:/|$)")
# Such as `page.html` or `a/b`, and not `N/A`, `3.5` or `Hello.`, which are more likely words.
_BARE_PATH = re.compile(r"(?!(?i:n/a|n\.a\.?)$)(?=.*[^\W\d])[\w%~][^\s:@/?#]*(?:[/?#]\S*|\.\w+)")


def parsed_cells(engine: Engine, cells: Sql, value: Sql, parts: list[str] | None = None) -> Sql:
    """A table of each `cell` and `base_id` that is a URL, with `value`, which reads a row `u`.

    `cells` is a query for `_COLUMNS`. `parts` are the columns of `u` that are read, if not all.
    """
    require_polars()
    suffixes = meta.suffix_rules(engine.session)
    # The rows are staged, so nothing of the store's is read.
    query = analysis(
        "SELECT u.cell, u.base_id, {value} AS value FROM given u", value=Sql(value.pieces)
    )

    def rows(frame: pl.DataFrame) -> pl.DataFrame:
        urls = _canonical(frame, Rules(lambda: suffixes.top_level_domains))
        urls = urls if parts == ["url"] else with_url_columns(urls, suffixes)
        return urls if parts is None else urls.select("cell", "base_id", *parts)

    frames = engine.session_for(cells).frames(cells, _COLUMNS)
    return engine.keep_frames(map(rows, chain([to_frame([], _COLUMNS)], frames)), query)


def _canonical(cells: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """`cell`, `base_id` and `url`, for those that hold a URL."""
    cell = pl.col("cell")
    origin = pl.col("base").str.extract(r"^[a-z]+://[^/]*", 0)
    from_root = pl.when(cell.str.contains(r"^/[^/\\\s]")).then(origin + cell)
    texts = cells.filter(~cell.str.contains(_SEVERAL)).with_columns(text=from_root.fill_null(cell))
    is_absolute = pl.col("text").str.contains(r"^https?://")
    quick = parse_batch(texts.filter(is_absolute).drop("base"), rules, Style.LINK).accepted
    others = texts.filter(~is_absolute, cell.str.contains("[/.?#]"))
    urls = [_resolved(text, base, rules) for text, base in others["cell", "base"].iter_rows()]
    slow = others.with_columns(url=pl.Series(urls, dtype=pl.String)).drop_nulls("url")
    return pl.concat(each["cell", "base_id", "url"] for each in (quick, slow))


def _resolved(cell: str, base: str | None, rules: Rules) -> str | None:
    text = typed.trim(unescape(cell))
    with suppress(Rejected):
        if _PLAINLY_RELATIVE.match(text):
            return serialise(text, base)
        # As in a list, `example.com/a` starts with a host.
        return parse_entry(text, rules)[0]
    with suppress(Rejected):
        if _BARE_PATH.fullmatch(text):
            return serialise(text, base)
    return None
