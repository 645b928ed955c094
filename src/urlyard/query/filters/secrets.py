"""The search for secrets in stored URLs and kept cells, and the condition that it makes."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from urlyard.outputs.redacting import suspects
from urlyard.parse.secrets.finding import find_secrets, parameter_name
from urlyard.parse.secrets.redacting import redact, without
from urlyard.parse.secrets.rules import COLUMNS_OF_PUBLIC_EMAILS
from urlyard.query.fields.kept_columns import alike_sources, read_together
from urlyard.query.fields.names import Names
from urlyard.query.scope.conditions import Context, OnUrl, SomeHits
from urlyard.query.scope.hit_rows import from_sources
from urlyard.query.sql.engine import Engine
from urlyard.query.sql.templates import any_of, portable
from urlyard.store.statement import Sql, joined
from urlyard.support.frames import frames_of
from urlyard.support.stream import Stream
from urlyard.support.unescaping import unescaped

# Even a name may be a secret, as in `?ann@example.com=...`.
_safe_name = lru_cache(4096)(redact)


class Found(NamedTuple):
    """A URL or a cell that holds secrets."""

    url_id: int
    record_id: int | None
    column: str
    redacted: str
    secrets: set[tuple[str, str | None]]
    """Each one's kind, and the name of its parameter."""


def in_urls(engine: Engine, urls: Sql) -> Iterator[list[Found]]:
    """In batches. `urls` has `id` and `url`."""
    query = portable("SELECT u.id, u.url FROM {urls} u", urls=urls)
    return _search(engine.stream(query, {"_url": int, "url": str}))


def in_cells(engine: Engine, names: Names, records: Sql) -> Iterator[list[Found]]:
    for group in alike_sources(column for column in names.columns() if column.filled):
        cells = [
            cell for cell in map(names.cell, group.values()) if cell.kind == "text" or cell.misfit
        ]
        if not cells:
            continue
        own = from_sources(sorted({n for cell in cells for n in cell.source_ids}))
        cells, rows = read_together(
            cells, portable("(SELECT r.* FROM {records} r WHERE {own})", records=records, own=own)
        )
        query = portable(
            "SELECT {r.url_id}, {r.id}, {texts} FROM {rows} r",
            texts=joined(", ", (cell.text for cell in cells)),
            rows=rows,
        )
        # No kept column has a name that starts with _.
        columns = {"_url": int, "_record": int, **{cell.name: str for cell in cells}}
        yield from _search(unescaped(engine.stream(query, columns), columns))


def _search(stream: Stream) -> Iterator[list[Found]]:
    for frame in frames_of(stream):
        for column in (name for name, kind in stream.columns.items() if kind is str):
            rows = frame.filter(suspects(frame[column], column))
            # A log repeats its cells many times over.
            judged = {text: _judged(text, column) for text in rows[column].unique()}
            records = rows.get_column("_record", default=[None] * len(rows))
            yield [
                Found(url_id, record_id, column, *judged[text])
                for url_id, record_id, text in zip(rows["_url"], records, rows[column], strict=True)
                if judged[text][1]
            ]


def _judged(text: str, column: str) -> tuple[str, set[tuple[str, str | None]]]:
    secrets = find_secrets(text, column)
    return without(text, secrets), {
        (secret.kind, (name := parameter_name(text, secret)) and _safe_name(name))
        for secret in secrets
        if not (secret.kind == "email" and column in COLUMNS_OF_PUBLIC_EMAILS)
    }


def has_secret(context: Context) -> list[OnUrl]:
    """Every hit of a URL that holds one, and each other record that has one in a cell."""
    engine = context.engine
    whole = {each.url_id for batch in in_urls(engine, portable("{every_url}")) for each in batch}
    records = {
        each.record_id or 0: each.url_id
        for batch in in_cells(engine, context.names, portable("record"))
        for each in batch
        if each.url_id not in whole
    }
    selected = engine.among(portable("{u.id}"), sorted({*whole, *records.values()}))
    if not records:
        return [OnUrl(selected)]
    others = engine.among(portable("{r.id}"), sorted(records))
    hits = SomeHits(
        sightings=engine.among(portable("{s.url_id}"), sorted(whole)),
        other_records=others,
        records=any_of([engine.among(portable("{r.url_id}"), sorted(whole)), others]),
    )
    return [OnUrl(selected, some_hits=hits)]
