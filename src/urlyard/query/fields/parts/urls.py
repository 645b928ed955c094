"""The parts of text that holds a URL: the canonical URL, and each field that a URL has."""

import re
from functools import partial

from urlyard.query.fields.kept_columns import Cell
from urlyard.query.fields.parts.part import CellKind, Part, Surroundings, looked_up, records_with
from urlyard.query.fields.url_values import URL_VALUES, UrlValue
from urlyard.query.sql.engine import Engine
from urlyard.query.sql.templates import analysis, portable
from urlyard.store.statement import Sql, render

_HAS_A_BASE = analysis(
    """CASE WHEN starts_with(cell, 'https://') OR starts_with(cell, 'http://') THEN false
    ELSE regexp_matches(cell, '[/.?#]') END"""
)
"""Whether what a `cell` means may depend on its record's URL."""


def part_for(field: UrlValue) -> Part:
    def read(around: Surroundings, cell: Cell) -> Sql:
        find = partial(_find, field, cell)
        return looked_up(around, field.name, find, cell, portable("{r.id}"))

    return Part(field.name, field.help, read, "number" if field.type is int else "text")


def _find(field: UrlValue, cell: Cell, engine: Engine) -> Sql:
    from urlyard.query.fields.parts.parsing import parsed_cells

    records = records_with(cell, id=portable("{r.id}"), url_id=portable("{r.url_id}"))
    cells = engine.keep(
        analysis(
            "SELECT DISTINCT cell, if({has_base}, url_id, 0) AS base_id FROM {records} r",
            has_base=_HAS_A_BASE,
            records=records,
        )
    )
    has_bases = engine.count(analysis("SELECT max(base_id) FROM {cells}", cells=cells)) > 0
    query = "SELECT cell, base_id, NULL::VARCHAR AS base FROM {cells}"
    if has_bases:
        query = """SELECT c.cell, c.base_id, {u.url} AS base
            FROM {cells} c LEFT JOIN {every_url} u ON u.id = c.base_id"""
    value = field.compared
    if field.type is not int:
        value = analysis("nullif(({value})::VARCHAR, '')", value=value)
    parts = sorted({*re.findall(r"\bu\.(\w+)", render(value, lambda _: ""))})
    found = parsed_cells(engine, analysis(query, cells=cells), value, parts)
    engine.execute(analysis("DROP TABLE {cells}", cells=cells))
    by_cell = analysis(
        "(SELECT found.value FROM {found} found WHERE found.cell = its_cell AND found.base_id = 0)",
        found=found,
    )
    if not has_bases:
        return by_cell
    # By the record's id, since under --ignore a record's `url_id` is that of its group.
    relative = analysis(
        """SELECT r.id, f.value FROM {records} r
        JOIN {found} f ON f.cell = r.cell AND f.base_id = r.url_id""",
        records=records,
        found=found,
    )
    return analysis(
        "coalesce({by_cell}, (SELECT own.value FROM {relative} own WHERE own.id = its_other))",
        by_cell=by_cell,
        relative=engine.keep(relative),
    )


KIND = CellKind(
    "A URL",
    "referrer",
    lambda cell: cell.kind == "text",
    [part_for(field) for field in URL_VALUES.values() if field.name != "id"],
    summary={
        "url": "The canonical URL. A relative one is resolved against the record's URL.",
        "domain": "Its domain. So too host, path, dir:2, param.q and a URL's other fields.",
    },
)
