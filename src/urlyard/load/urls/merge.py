"""Adding parsed entries to the store, one segment at a time.

The client deduplicates a segment, the database says which of its hosts and URLs it has, and the
rest are numbered and bulk-copied. Ids are given here, so they are the same on every database.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from urlyard.load.urls.distinct import Distinct, find_distinct, find_few_distinct
from urlyard.load.urls.hashes import SegmentHashes
from urlyard.load.urls.repeats import Repeats
from urlyard.load.urls.sightings import count_sightings
from urlyard.load.urls.stored import stored_urls_by_segment
from urlyard.parse.hosts import describe_hosts
from urlyard.parse.parts import cut_urls, split_origins
from urlyard.store import meta
from urlyard.store.backend import Session
from urlyard.store.schema import HOST, URL, Column, ColumnType, Table

_SOUGHT_HOST = Table(
    "sought_host", (Column("n", ColumnType.BIGINT), Column("name", ColumnType.NAME))
)
# Some can be written while the next are described. Four of DuckDB's row groups.
_HOSTS_AT_ONCE = 491_520
# With fewer, a scan of the store for each segment costs less.
_SEGMENTS_WORTH_TWO_SCANS = 6


@dataclass(frozen=True)
class Merged:
    new_urls: pl.Series
    new_hosts: int
    url_ids: pl.Series
    """For each entry."""
    sightings: pl.DataFrame
    shared_ids: pl.Series
    """The URLs that another segment may have too."""


class Merger:
    def __init__(self, session: Session, hashes: SegmentHashes) -> None:
        self._session = session
        self._repeats = Repeats(hashes)
        self._last_old_host = meta.last_id(session, HOST)
        self._last_old_url = meta.last_id(session, URL)
        self._rules = meta.suffix_rules(session)
        is_long = hashes.segments >= _SEGMENTS_WORTH_TWO_SCANS
        self._knows_stored_urls = is_long and session.scans_to_find_urls
        if self._knows_stored_urls and self._last_old_url:
            self._repeats.add_stored(stored_urls_by_segment(session, hashes, self._last_old_url))
        hashes.close()

    def close(self) -> None:
        self._repeats.close()

    def merge(self, entries: pl.DataFrame, distinct: Distinct) -> Merged:
        """Store the new hosts and URLs of `entries` (`input_id`, `line`, `url`, `spelling`).

        Takes the `url` column out of the frame, to free it early. `distinct` is of those URLs.
        """
        urls = entries.drop_in_place("url").filter(distinct.is_first).to_frame()
        ids = filled_in(no_ids(urls.height), [self._repeats.receive(urls["url"])])
        needs_parts = ids.is_null()
        parts, new_hosts = self._split(_rows_where(urls, needs_parts)["url"])

        # While this thread talks to the database, the other works out the remaining rows.
        with ThreadPoolExecutor(1) as other:
            hosts = other.map(self._describe, new_hosts.iter_slices(_HOSTS_AT_ONCE))
            own_ids, new_urls = self._store_urls(parts, ids.filter(needs_parts))
            ids = own_ids if needs_parts.all() else ids.scatter(needs_parts.arg_true(), own_ids)
            shared_ids = self._repeats.pass_on(urls["url"], ids)
            del urls, parts
            url_ids = ids.gather(distinct.numbers())
            sightings = other.submit(count_sightings, entries, distinct, url_ids)
            for described in hosts:
                self._session.append(HOST, described)
            return Merged(new_urls, new_hosts.height, url_ids, sightings.result(), shared_ids)

    def _describe(self, hosts: pl.DataFrame) -> pl.DataFrame:
        return describe_hosts(hosts["name"], self._rules).with_columns(hosts["id"])

    def _store_urls(self, urls: pl.DataFrame, known_ids: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Returns each URL's id, and the URLs that were new."""
        ids, is_new = self._number(URL, filled_in(known_ids, self._find_urls(urls)))
        new_urls = _rows_where(urls.with_columns(id=ids), is_new)
        self._session.append(URL, new_urls)
        return ids, new_urls["url"]

    def _split(self, urls: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The url table's columns but `id`; and the `id` and `name` of each new host."""
        # Several of the steps use one core, so two halves are quicker than the whole.
        with ThreadPoolExecutor(2) as pool:
            middle = urls.len() // 2
            (cut, origins), (second_cut, more) = pool.map(_cut, (urls[:middle], urls[middle:]))
        cut = pl.concat([cut, second_cut.with_columns(pl.col("origin") + origins.height)])
        origins = pl.concat([origins, more])
        places = cut.drop_in_place("origin")
        distinct_hosts = find_distinct(origins["host"])
        names = origins.drop_in_place("host").filter(distinct_hosts.is_first)
        found = filled_in(no_ids(names.len()), self._find_hosts(names))
        ids, is_new = self._number(HOST, found)
        origins = origins.with_columns(host_id=ids.gather(distinct_hosts.numbers()))
        return (
            cut.with_columns(*origins[places], url=urls),
            _rows_where(pl.DataFrame({"id": ids, "name": names}), is_new),
        )

    def _find_urls(self, urls: pl.DataFrame) -> Iterator[pl.DataFrame]:
        # An earlier load cannot have stored a URL on a host that is newer.
        may_be_stored = urls["host_id"] <= self._last_old_host
        if not self._knows_stored_urls and may_be_stored.any():
            sought = _rows_where(urls.with_row_index("n"), may_be_stored)
            yield from self._session.find_urls(sought, self._last_old_url)

    def _find_hosts(self, names: pl.Series) -> Iterator[pl.DataFrame]:
        if names.len() and meta.last_id(self._session, HOST):
            yield from find_hosts(self._session, names)

    def _number(self, table: Table, ids: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The ids with a new one for each that is missing, and which those are."""
        is_new = ids.is_null()
        taken = meta.take_ids(self._session, table, int(is_new.sum()))
        if len(taken) == ids.len():
            return pl.int_range(taken.start, taken.stop, eager=True), is_new
        fresh = is_new.cum_sum().cast(pl.Int64) + (taken.start - 1)
        return fresh.zip_with(is_new, ids), is_new


def find_hosts(session: Session, names: pl.Series) -> Iterator[pl.DataFrame]:
    """The place `n` and the `id` of those that are stored."""
    with session.stage(_SOUGHT_HOST, names.to_frame("name").with_row_index("n")):
        query = "SELECT s.n, h.id FROM host h JOIN sought_host s ON s.name = h.name"
        yield from session.frames(query, {"n": int, "id": int})


def _cut(urls: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Their parts, in which `origin` is a row of the second frame; and their origins' parts."""
    cut = cut_urls(urls)
    distinct = find_few_distinct(cut["origin"].rechunk())
    origins = split_origins(cut["origin"].filter(distinct.is_first))
    return cut.with_columns(origin=distinct.numbers()), origins


def no_ids(count: int) -> pl.Series:
    return pl.repeat(None, count, dtype=pl.Int64, eager=True)


def filled_in(ids: pl.Series, found: Iterable[pl.DataFrame]) -> pl.Series:
    for part in found:
        ids.scatter(part["n"], part["id"])
    return ids


def _rows_where(frame: pl.DataFrame, keep: pl.Series) -> pl.DataFrame:
    return frame if keep.all() else frame.filter(keep)
