"""Each host's URLs and hits, kept on servers, which are slow to count them afresh.

`kept_up` watches the rows that a change appends, so a load need not know of the counts. A stamp
names the state of the inputs that they describe, so counts that are out of date are never read.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from urlyard.store import meta
from urlyard.store.backend import Session
from urlyard.store.schema import HOST_COUNT, INPUT, SIGHTING, URL, Column, ColumnType, Table

if TYPE_CHECKING:
    import polars as pl

    from urlyard.support.spill_file import SpillFile

_URLS = "SELECT host_id, count(*) AS urls FROM url GROUP BY host_id"
COUNTED_AFRESH = f"""
    SELECT u.host_id, u.urls, s.hits
    FROM ({_URLS}) u
    JOIN (SELECT host_id, sum(hits) AS hits FROM sighting JOIN url ON url.id = url_id
          GROUP BY host_id) s ON s.host_id = u.host_id
"""
STAMP = "hosts_counted_at"
_HOST_GAINS = Table("host_gain", HOST_COUNT.columns)
_URL_GAINS = Table(
    "url_gain", (Column("url_id", ColumnType.BIGINT), Column("hits", ColumnType.BIGINT))
)
_URLS_REMEMBERED = _GAINS_IN_MEMORY = 2_000_000
_HOSTS_A_BUCKET = 250_000


def are_current(session: Session) -> bool:
    is_readable = session.keeps_host_counts and HOST_COUNT.name in session.table_names()
    # A store with no inputs has no counts and no stamp.
    return is_readable and (meta.get(session, STAMP) or "0 0 0") == _state(session)


@contextmanager
def kept_up(session: Session) -> Iterator[None]:
    """Around any change. One that moved hits in a way that was not seen ends in a new count."""
    tally = _Tally(session) if are_current(session) else None
    session.watcher = tally
    yield
    session.watcher = None
    if tally:
        tally.write_gains()
    if session.keeps_host_counts and not are_current(session):
        if not tally or session.count("SELECT sum(hits) FROM host_count") != _accepted(session):
            _count_afresh(session)
        meta.put(session, STAMP, _state(session))


def copy(source: Session, target: Session) -> None:
    """After the other tables were copied. DuckDB counts far quicker than a server would."""
    if target.keeps_host_counts:
        counts = "SELECT * FROM host_count" if are_current(source) else COUNTED_AFRESH
        for frame in source.frames(f"{counts} ORDER BY 1", HOST_COUNT.types):
            target.append(HOST_COUNT, frame)
        meta.put(target, STAMP, _state(target))


class _Tally:
    """A `Watcher` that adds up a change, and then writes each host's part of it once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._recent_urls: deque[pl.DataFrame] = deque()
        """The `url_id` and `host_id` of those that the next sightings are likely to name."""
        self._gains: list[pl.DataFrame] = []
        self._spilled: SpillFile[tuple[int, ...]] | None = None

    def found(self, urls: pl.DataFrame) -> None:
        self._recent_urls.append(urls.select("host_id", url_id="id"))

    def appended(self, table: Table, rows: pl.DataFrame) -> None:
        import polars as pl

        if table is URL:
            self.found(rows)
            self._gain(rows.group_by("host_id").agg(urls=pl.len(), hits=0))
        elif table is SIGHTING:
            self._add_hits(rows.select("url_id", "hits"))
            while sum(each.height for each in self._recent_urls) > _URLS_REMEMBERED:
                self._recent_urls.popleft()

    def deleting(self, sightings: str) -> None:
        losses = f"""
            SELECT host_id, 0 AS urls, -sum(hits) AS hits FROM sighting JOIN url ON url.id = url_id
            WHERE {sightings} GROUP BY host_id
        """
        self._session.add_up(HOST_COUNT, losses)

    def deleted_urls(self) -> None:
        self.write_gains()
        self._session.execute("DELETE FROM host_count WHERE hits = 0")
        # This reads only an index.
        losses = f"""
            SELECT c.host_id, u.urls - c.urls AS urls, 0 AS hits
            FROM ({_URLS}) u JOIN host_count c ON c.host_id = u.host_id WHERE u.urls <> c.urls
        """
        self._session.add_up(HOST_COUNT, losses)

    def _add_hits(self, hits: pl.DataFrame) -> None:
        import polars as pl

        if self._recent_urls:
            hosts = pl.concat(self._recent_urls)
            hosts = hosts.unique("url_id") if len(self._recent_urls) > 1 else hosts
            hits = hits.join(hosts, on="url_id", how="left")
            self._gain(hits.drop_nulls().group_by("host_id").agg(urls=0, hits=pl.sum("hits")))
            hits = hits.filter(pl.col("host_id").is_null())
        if hits.height:
            # The server knows the hosts of the other URLs.
            gains = """
                SELECT host_id, 0 AS urls, sum(hits) AS hits
                FROM url_gain JOIN url ON url.id = url_id GROUP BY host_id
            """
            with self._session.stage(_URL_GAINS, hits.sort("url_id")):
                for counts in self._session.frames(gains, HOST_COUNT.types):
                    self._gain(counts)

    def _gain(self, counts: pl.DataFrame) -> None:
        import polars as pl

        self._gains.append(counts.cast(pl.Int64))
        if sum(map(len, self._gains)) > _GAINS_IN_MEMORY:
            self._spill()

    def _spill(self) -> None:
        import polars as pl

        from urlyard.support.spill_file import SpillFile

        self._spilled = self._spilled or SpillFile()
        for counts in self._gains:
            buckets = counts.with_columns(bucket=pl.col("host_id") // _HOSTS_A_BUCKET)
            for key, part in buckets.partition_by("bucket", as_dict=True).items():
                self._spilled.put(key, part.drop("bucket"))
        self._gains.clear()

    def write_gains(self) -> None:
        if self._spilled:
            self._spill()
            with closing(self._spilled) as spilled:
                for key in sorted(spilled):
                    self._write(spilled.take(key))
        elif self._gains:
            self._write(self._gains)
        self._gains, self._spilled = [], None

    def _write(self, gains: Iterable[pl.DataFrame]) -> None:
        import polars as pl

        counts = pl.concat(gains).group_by("host_id").sum().sort("host_id")
        is_old = counts["host_id"] <= self._session.count("SELECT max(host_id) FROM host_count")
        self._session.append(HOST_COUNT, counts.filter(~is_old))
        if is_old.any():
            with self._session.stage(_HOST_GAINS, counts.filter(is_old)):
                self._session.add_up(HOST_COUNT, f"SELECT {_HOST_GAINS.column_list} FROM host_gain")


def _count_afresh(session: Session) -> None:
    session.execute("DELETE FROM host_count")
    session.execute(f"INSERT INTO host_count (host_id, urls, hits) {COUNTED_AFRESH}")


def _state(session: Session) -> str:
    inputs = session.count("SELECT count(*) FROM input")
    return f"{meta.last_id(session, INPUT)} {inputs} {_accepted(session)}"


def _accepted(session: Session) -> int:
    return session.count("SELECT sum(accepted) FROM input")
