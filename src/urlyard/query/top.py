"""The commonest, or rarest, values of one dimension."""

from dataclasses import dataclass
from typing import Any

from urlyard.query import expressions
from urlyard.query.filters import UNRESOLVED, Selection, one_of, whole_number
from urlyard.query.scope import Scope, ask
from urlyard.result import Result, Stream
from urlyard.store.store import Store

MEASURES = ("urls", "hits", "hosts")

_CURRENT = "host_address l JOIN address a ON a.id = l.address_id WHERE l.is_current"
# Each gives the distinct (host_id, value) pairs.
_OF_HOSTS = {
    "host": "SELECT id AS host_id, name AS value FROM host",
    **{
        part: f"SELECT id AS host_id, coalesce({part}, name) AS value FROM host"
        for part in ("domain", "site", "suffix")
    },
    "ip": f"SELECT l.host_id, a.ip AS value FROM {_CURRENT}",
    "network": f"SELECT DISTINCT l.host_id, a.network AS value FROM {_CURRENT}",
    "ptr": """SELECT DISTINCT l.host_id, r.name AS value FROM host_address l
        JOIN reverse_name r ON r.address_id = l.address_id WHERE l.is_current""",
    "dns": f"""SELECT h.id AS host_id, coalesce(k.status, '{UNRESOLVED}') AS value
        FROM host h LEFT JOIN host_lookup k ON k.host_id = h.id""",
    "asn": f"""SELECT DISTINCT l.host_id,
               rtrim(concat('AS', a.asn, ' ', coalesce(a.as_name, ''))) AS value
        FROM {_CURRENT} AND a.asn IS NOT NULL""",
}
_OF_URLS = {
    "scheme": "u.scheme",
    "port": expressions.PORT,
    "ext": expressions.EXTENSION,
    "depth": expressions.DEPTH,
}
DIMENSIONS = (*_OF_HOSTS, *_OF_URLS, "source")


@dataclass(frozen=True)
class Ranking:
    dimension: str
    n: int = 10
    """How many values; 0 for all."""
    by: str = "urls"
    rarest: bool = False

    def __post_init__(self) -> None:
        one_of("dimension", self.dimension, DIMENSIONS)
        one_of("measure", self.by, MEASURES)
        whole_number("n", self.n)

    @property
    def portable(self) -> bool:
        return self.dimension != "ext"


def top(store: Store, selection: Selection, ranking: Ranking) -> Result[Any]:
    return ask(store, selection, lambda scope: top_in(scope, ranking), portable=ranking.portable)


def top_in(scope: Scope, ranking: Ranking) -> Stream:
    total = scope.count(_total(scope, ranking.by))
    columns = {
        "value": int if ranking.dimension in ("port", "depth") else str,
        **dict.fromkeys(MEASURES, int),
    }
    ranked = scope.stream(
        f"""
        SELECT t.value, t.urls, t.hits, t.hosts FROM ({_counts(scope, ranking.dimension)}) t
        ORDER BY t.{ranking.by} {"ASC" if ranking.rarest else "DESC"}, t.value
        {scope.limit(ranking.n)}
        """,
        columns,
    )
    measure = 1 + MEASURES.index(ranking.by)
    batches = ([(*row, round(row[measure] / total, 6)) for row in rows] for rows in ranked.batches)
    return Stream(columns | {"share": float}, batches)


def _total(scope: Scope, measure: str) -> str:
    if measure == "hits":
        return f"SELECT sum(s.hits) FROM {scope.url_rows} u JOIN {scope.sightings} s ON s.id = u.id"
    counted = "*" if measure == "urls" else "DISTINCT u.host_id"
    return f"SELECT count({counted}) FROM {scope.url_rows} u"


def _counts(scope: Scope, dimension: str) -> str:
    seen = f"{scope.url_rows} u JOIN {scope.sightings} s ON s.id = u.id"
    if dimension == "source":
        return f"""
            SELECT o.name AS value, c.urls, c.hits, c.hosts
            FROM (SELECT i.source_id, count(DISTINCT u.id) AS urls, sum(s.hits) AS hits,
                         count(DISTINCT u.host_id) AS hosts
                  FROM {seen} JOIN input i ON i.id = s.input_id GROUP BY i.source_id) c
            JOIN source o ON o.id = c.source_id
        """
    # URLs and hits are counted apart, which spares adding up each URL's sightings.
    if dimension in _OF_URLS:
        value = _OF_URLS[dimension]
        return f"""
            SELECT c.value, c.urls, w.hits, c.hosts
            FROM (SELECT {value} AS value, count(*) AS urls, count(DISTINCT u.host_id) AS hosts
                  FROM {scope.url_rows} u GROUP BY 1) c
            JOIN (SELECT {value} AS value, sum(s.hits) AS hits FROM {seen} GROUP BY 1) w
              ON w.value = c.value
        """
    return f"""
        SELECT v.value, sum(c.urls) AS urls, sum(w.hits) AS hits, count(*) AS hosts
        FROM (SELECT u.host_id, count(*) AS urls FROM {scope.url_rows} u GROUP BY u.host_id) c
        JOIN (SELECT u.host_id, sum(s.hits) AS hits FROM {seen} GROUP BY u.host_id) w
          ON w.host_id = c.host_id
        JOIN ({_OF_HOSTS[dimension]}) v ON v.host_id = c.host_id
        GROUP BY v.value
    """
