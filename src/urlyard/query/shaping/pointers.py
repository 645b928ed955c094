"""Columns whose cells name other URLs, which the store may lack."""

from urlyard.errors import UsageError
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import analysis, word
from urlyard.store.statement import Sql


def pointing_column(scope: Scope, name: str, flag: str) -> tuple[ColumnValue, ColumnValue]:
    """A kept column as it was read, and as the canonical URLs that it names."""
    names = scope.names
    kept = ", ".join(dict.fromkeys(column.name for column in names.columns()))
    column = names.field(name)
    if isinstance(column, ColumnValue) and column.cell.part == "url":
        column = names.field(name.rpartition(".")[0])
    elif not isinstance(column, ColumnValue):
        # A header such as `Source` or `Target` is also a built-in name, and the column is meant.
        headed = (each.name for each in names.columns() if each.header.lower() == name.lower())
        column = names.field(next(headed, name))
    if not isinstance(column, ColumnValue) or column.cell.kind != "text" or column.cell.part:
        remedy = f"Choose from {kept}." if kept else "Load the file with --keep."
        raise UsageError(f"{flag} takes a kept column of URLs, and {name!r} is none. {remedy}")
    urls = names.field(f"{column.name}.url")
    assert isinstance(urls, ColumnValue)
    return column, urls


def with_keys(scope: Scope, urls: Sql) -> Sql:
    """For a query of canonical URLs: each `url`, with the `key` that --ignore gives it."""
    found = _parsed(scope, urls, scope.sameness.key)
    return analysis("(SELECT cell AS url, value AS key FROM {found})", found=found)


def as_url_rows(scope: Scope, urls: Sql) -> Sql:
    """For a query of canonical URLs that are not stored: rows as in the urls view, with ids < 0."""
    return scope.keep(
        analysis(
            """SELECT -row_number() OVER (ORDER BY p.url) AS id, coalesce(h.id, 0) AS host_id, p.*
            FROM (SELECT unnest(value) FROM {found}) p LEFT JOIN {host} h ON h.name = p.host""",
            found=_parsed(scope, urls, word("u")),
        )
    )


def _parsed(scope: Scope, urls: Sql, value: Sql) -> Sql:
    from urlyard.query.fields.parts.parsing import parsed_cells

    query = "SELECT DISTINCT url AS cell, 0::BIGINT AS base_id, NULL::VARCHAR AS base FROM ({urls})"
    return parsed_cells(scope, analysis(query, urls=urls), value)
