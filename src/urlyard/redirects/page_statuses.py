"""The new pages that the store knows to redirect or to fail."""

import logging
from collections.abc import Sequence

from urlyard.query.fields.column_values import of_latest_record
from urlyard.query.fields.kept_columns import Cell, alike_sources
from urlyard.query.fields.value import Prefix
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import among, analysis, word
from urlyard.redirects.matching.workspace import Workspace
from urlyard.store.statement import Sql, joined
from urlyard.support.wording import listed, plural

_STATUS_COLUMNS = (
    "status_code", "http_status_code", "http_status", "statuscode", "http_code", "response_code",
    "status",
)  # fmt: skip
_SOURCES_NAMED = 5

# The new source has the last word on its own pages. A 304 only says that a page has not changed.
# A page that is there, though forbidden or broken, is no target, but no rule may take it either.
_FAILING = """
    CREATE TABLE failing AS
    SELECT url, min(source) AS source,
        bool_or(status IN (404, 410) OR is_own AND status < 400) AS is_missing
    FROM (FROM status QUALIFY is_own = max(is_own) OVER (PARTITION BY url))
    WHERE status >= 300 AND status <> 304 GROUP BY url
"""


def copy_statuses(scope: Scope, space: Workspace, old_sources: Sequence[str]) -> None:
    """Make `failing`, for the scope's pages. What the old site answered says nothing about them."""
    names = scope.names
    left_out = {*names.origin(old_sources).source_ids} - {*names.selected_ids}
    space.execute("CREATE TABLE status (url TEXT, status INTEGER, source TEXT, is_own BOOLEAN)")
    wanted = (
        c for c in names.catalogue if c.name in _STATUS_COLUMNS and c.source_id not in left_out
    )
    for group in alike_sources(wanted):
        cells = [names.cell(group[name]) for name in _STATUS_COLUMNS if name in group]
        columns = {"url": str, "status": int, "source": str, "is_own": bool}
        space.insert("status", scope.stream(_latest_statuses(scope, cells), columns))
    space.execute(_FAILING)
    if counts := space.rows("SELECT source, count(*) FROM failing GROUP BY 1 ORDER BY 1"):
        logging.getLogger("urlyard").warning(
            "Left out of the targets: %s with a status of 3xx, 4xx or 5xx in %s.",
            plural(sum(count for _, count in counts), "new page"),
            listed([source for source, _ in counts], _SOURCES_NAMED),
        )


def _latest_statuses(scope: Scope, cells: list[Cell]) -> Sql:
    """Only of GET and HEAD, since a form's POST may redirect where its page does not."""
    code = "try_cast(regexp_extract({cell}, '^[2-5][0-9][0-9]\\b') AS BIGINT)"
    status = analysis(
        "coalesce({codes})", codes=joined(", ", (analysis(code, cell=c.text) for c in cells))
    )
    sources = Prefix("", tuple(sorted({n for cell in cells for n in cell.source_ids})))
    return analysis(
        """SELECT r.url, {latest}, o.name, {is_own} FROM {records} r
        JOIN {input} i ON i.id = r.input_id JOIN {source} o ON o.id = i.source_id
        WHERE {status} IS NOT NULL AND upper(coalesce({r.method}, 'GET')) IN ('GET', 'HEAD')
        GROUP BY r.url, o.id, o.name""",
        latest=of_latest_record(status),
        status=status,
        is_own=among(word("o.id"), scope.names.selected_ids),
        records=scope.records("url", prefix=sources),
    )
