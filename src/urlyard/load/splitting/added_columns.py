"""The columns that are added to a user's rows: one row of them for each."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import polars as pl

from urlyard.errors import UsageError
from urlyard.parse.batch import clip, parse_batch
from urlyard.parse.described import with_url_columns
from urlyard.parse.entry import Rules
from urlyard.parse.suffixes import SuffixRules
from urlyard.query.fields.names import Names
from urlyard.query.fields.url_values import URL_VALUES, UrlValue
from urlyard.readers.base import Entries
from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.schema import Column, ColumnType, Table
from urlyard.store.statement import joined, sql
from urlyard.support.arguments import Texts, quoted_list
from urlyard.support.private_database import private_database
from urlyard.support.settings import DEFAULT_MEMORY, parse_memory
from urlyard.support.stream import Columns, ValueType
from urlyard.support.unescaping import unescaped_series

PLACE: Columns = {"line": int, "input": str}
_PARTS: Columns = {
    "url": str, "scheme": str, "userinfo": str, "host": str, "port": int, "path": str,
    "query": str, "fragment": str, "idn_flag": bool, "idn_name": str, "suffix": str,
    "domain": str, "site": str, "reason": str,
}  # fmt: skip
_SEVERAL = "several"


class AddedColumns:
    def __init__(self, fields: Texts) -> None:
        self.suffixes = SuffixRules.bundled()
        names = dict.fromkeys(filter(None, quoted_list(fields)))
        self.are_chosen = bool(names)
        plain = {"file": str, **PLACE, **_PARTS}
        self._derived = {name: _url_value(name) for name in names if name not in plain}
        self.columns: dict[str, ValueType] = {
            name: plain.get(name) or self._derived[name].type for name in names or _PARTS
        }

    def of(self, rows: pl.DataFrame) -> pl.DataFrame:
        """For rows that `parsed_rows` gave, with `file` added."""
        urls = rows.select("file", *PLACE, "url", "reason")
        if not self.columns.keys() <= {*urls.columns}:
            urls = with_url_columns(urls, self.suffixes)
        if self._derived:
            urls = urls.with_columns(self._worked_out(urls))
        return urls.select(urls[name] for name in self.columns)

    def _worked_out(self, urls: pl.DataFrame) -> list[pl.Series]:
        """By the SQL that a store would use."""
        values = (
            sql("CASE WHEN u.url IS NOT NULL THEN {value} END", value=each.sql)
            for each in self._derived.values()
        )
        query = sql("SELECT {values} FROM u ORDER BY u.n", values=joined(", ", values))
        urls = urls.with_row_index("n")
        table = Table("u", tuple(Column(name, ColumnType.TEXT) for name in urls.columns))
        types = {name: each.type for name, each in self._derived.items()}
        with closing(private_database(parse_memory(DEFAULT_MEMORY))) as database:
            session = DuckDBSession(database, "The URLs")
            with session.stage(table, urls):
                return pl.concat(session.frames(query, types)).get_columns()


def _url_value(name: str) -> UrlValue:
    try:
        value = Names(None, {}).field(name)
    except UsageError:
        value = None
    if not isinstance(value, UrlValue) or value.name == "id":
        choices = [*(each for each in URL_VALUES if each != "id"), "param.NAME", "reason", *PLACE]
        raise UsageError(f"{name!r} is no field of a URL. Choose from {', '.join(choices)}.")
    return value


def parsed_rows(entries: Entries, rules: Rules, *, by_line: bool) -> pl.DataFrame:
    """`row` (of the entry, if the reader gave one), `line`, `input`, `url` and `reason`.

    With `by_line`, the entries of one line make one row.
    """
    frame = entries.frame.with_row_index("row")
    parsed = parse_batch(
        frame.with_columns(input=unescaped_series(frame["text"])),
        replace(rules, base=entries.base or rules.base),
        entries.style,
    )
    is_comment = pl.col("input").str.contains(r"^\s*#")
    reason = pl.when(is_comment).then(pl.lit("comment")).otherwise(pl.lit("empty"))
    malformed = pl.DataFrame(
        [(each.line, clip(each.text), each.reason) for each in entries.malformed],
        {"line": pl.Int64, "input": pl.String, "reason": pl.String},
        orient="row",
    )
    outcomes = [
        parsed.accepted.drop("spelling"),
        parsed.rejected.drop("text"),
        parsed.skipped.with_columns(reason=reason),
    ]
    rows = pl.concat(outcomes, how="diagonal").sort("row", maintain_order=True)
    if malformed.height:
        rows = pl.concat([rows, malformed], how="diagonal").sort("line", maintain_order=True)
    return one_row_each(rows, "line") if by_line else rows


def one_row_each(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Where a row has several URLs, it gets none of them."""
    if rows[key].rle_id().max() == rows.height - 1 or not rows.height:
        return rows
    url, reason = pl.col("url"), pl.col("reason")
    has_several = (url.drop_nulls().n_unique() > 1) | (reason == _SEVERAL).any()
    merged = rows.group_by(key, maintain_order=True).agg(
        pl.exclude("input", "url", "reason").first(),
        input=pl.col("input").unique(maintain_order=True).str.join(" "),
        url=pl.when(~has_several).then(url.drop_nulls().first()),
        reason=pl.when(has_several)
        .then(pl.lit(_SEVERAL))
        .when(url.count() == 0)
        .then(reason.first()),
    )
    return merged.select(rows.columns)


def free_names(wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
    """A name that is taken gets a number. Case is ignored, as databases ignore it."""
    used = {name.lower() for name in taken}
    names = []
    for stem in wanted:
        name, number = stem, 1
        while name.lower() in used:
            number += 1
            name = f"{stem}_{number}"
        used.add(name.lower())
        names.append(name)
    return names
