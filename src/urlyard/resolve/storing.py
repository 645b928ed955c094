"""Keeping what DNS said. Each function takes one batch, and may be repeated without harm."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import polars as pl

from urlyard.store import meta
from urlyard.store.backend import Session
from urlyard.store.schema import (
    ADDRESS,
    HOST,
    HOST_ADDRESS,
    HOST_LOOKUP,
    REVERSE_NAME,
    Column,
    ColumnType,
    Table,
)
from urlyard.support.frames import frame_schema, to_frame
from urlyard.support.stream import Columns

LOOKUPS = {
    "host_id": int,
    "status": str,
    "cnames": str,
    "ipv4_failed": bool,
    "ipv6_failed": bool,
}
FOUND = {"host_id": int, "ip": str, "sort_key": str, "network": str, "scope": str}
REVERSE_LOOKUPS = {"id": int, "status": str, "failed": bool}
SYSTEMS = {"id": int, "asn": int, "as_name": str}

_BATCH_IDS = Table("batch_id", (Column("id", ColumnType.BIGINT),), key=("id",))
_BATCH_IPS = Table("batch_ip", (Column("ip", ColumnType.NAME),), key=("ip",))


class _Batch:
    """The rows of any table that belong to some staged ids."""

    def __init__(self, session: Session, ids: pl.Series) -> None:
        self._session = session
        self._range = f"BETWEEN {ids.min()!r} AND {ids.max()!r}"

    def read(self, table: Table, column: str, names: Columns | None = None) -> pl.DataFrame:
        names = names or table.types
        sql = f"SELECT {', '.join(names)} FROM {table.name} WHERE {self._holds(column)}"
        return _frame(self._session, sql, names)

    def replace(self, table: Table, column: str, old: pl.DataFrame, new: pl.DataFrame) -> None:
        if not old.is_empty():
            self._session.delete(table, self._holds(column))
        if not new.is_empty():
            self._session.append(table, new.select(list(table.types)))

    def _holds(self, column: str) -> str:
        # The range spares a scan where the database cannot make a join of the subquery.
        return f"{column} {self._range} AND {column} IN (SELECT id FROM batch_id)"


def save_hosts(session: Session, lookups: pl.DataFrame, found: pl.DataFrame, now: datetime) -> None:
    """Record LOOKUPS and the addresses FOUND. New addresses are numbered in the order given."""
    with _batch(session, lookups["host_id"]) as batch:
        # A host may have been dropped since it was picked.
        stored = batch.read(HOST, "id", {"id": int})["id"].implode()
        lookups, found = (rows.filter(pl.col("host_id").is_in(stored)) for rows in (lookups, found))

        old = batch.read(HOST_LOOKUP, "host_id")
        new = lookups.join(old, on="host_id", how="left", suffix="_old").with_columns(
            checked_at=now,
            cnames=pl.when(pl.col("ipv4_failed") & pl.col("ipv6_failed"))
            .then(pl.coalesce("cnames_old", "cnames"))
            .otherwise("cnames"),
        )
        batch.replace(HOST_LOOKUP, "host_id", old, new)

        old = batch.read(HOST_ADDRESS, "host_id")
        seen = found.join(_address_ids(session, found), on="ip").select(
            "host_id", "address_id", is_current=True, first_seen=now, last_seen=now
        )
        links = (
            pl.concat([_outdated(session, old, lookups), seen])
            .group_by("host_id", "address_id")
            .agg(pl.col("is_current").any(), pl.min("first_seen"), pl.max("last_seen"))
            .sort("host_id", "address_id")
        )
        batch.replace(HOST_ADDRESS, "host_id", old, links)


def save_reverse_names(
    session: Session, lookups: pl.DataFrame, names: pl.DataFrame, now: datetime
) -> None:
    """Record REVERSE_LOOKUPS and their rows of `reverse_name`. A failure keeps the old names."""
    with _batch(session, lookups["id"]) as batch:
        addresses = _update_addresses(batch, lookups.select("id", "status", checked_at=now))
        address_id = pl.col("address_id")
        old = batch.read(REVERSE_NAME, "address_id")
        kept = old.filter(address_id.is_in(lookups.filter("failed")["id"].implode()))
        new = names.filter(address_id.is_in(addresses.implode()))
        batch.replace(REVERSE_NAME, "address_id", old, pl.concat([kept, new]))


def save_systems(session: Session, systems: pl.DataFrame) -> None:
    """Record the autonomous SYSTEMS of addresses."""
    with _batch(session, systems["id"]) as batch:
        _update_addresses(batch, systems)


@contextmanager
def _batch(session: Session, ids: pl.Series) -> Iterator[_Batch]:
    with session.stage(_BATCH_IDS, ids.rename("id").to_frame()):
        yield _Batch(session, ids)


def _frame(session: Session, sql: str, columns: Columns) -> pl.DataFrame:
    return pl.concat([to_frame([], columns), *session.frames(sql, columns)])


def _update_addresses(batch: _Batch, changes: pl.DataFrame) -> pl.Series:
    """Gives the ids that are still stored. The databases share no UPDATE with a join."""
    old = batch.read(ADDRESS, "id")
    new = old.drop(set(changes.columns) - {"id"}).join(changes, on="id").sort("id")
    batch.replace(ADDRESS, "id", old, new)
    return old["id"]


def _address_ids(session: Session, found: pl.DataFrame) -> pl.DataFrame:
    """`ip` and `address_id` for each, adding the addresses that are new."""
    addresses = found.drop("host_id").unique("ip", maintain_order=True)
    with session.stage(_BATCH_IPS, addresses.select("ip")):
        sql = "SELECT a.ip, a.id FROM address a JOIN batch_ip b ON b.ip = a.ip"
        known = _frame(session, sql, {"ip": str, "id": int})
    new = addresses.join(known, on="ip", how="anti", maintain_order="left")
    new = new.with_columns(
        id=pl.Series(meta.take_ids(session, ADDRESS, new.height), dtype=pl.Int64)
    )
    if not new.is_empty():
        blank = pl.DataFrame(schema=frame_schema(ADDRESS.types))
        session.append(ADDRESS, pl.concat([blank, new], how="diagonal"))
    return pl.concat([known, new.select("ip", "id")]).rename({"id": "address_id"})


def _outdated(session: Session, links: pl.DataFrame, lookups: pl.DataFrame) -> pl.DataFrame:
    """Old links, which stay current only where the query for their IP version failed."""
    failed = lookups.filter(pl.col("ipv4_failed") | pl.col("ipv6_failed"))
    doubted = links.filter("is_current").join(failed, on="host_id")
    if doubted.is_empty():
        return links.with_columns(is_current=False)
    sql = """
        SELECT id FROM address
        WHERE ip LIKE '%:%' AND id IN (
            SELECT address_id FROM host_address WHERE host_id IN (SELECT id FROM batch_id))
    """
    ipv6 = _frame(session, sql, {"id": int})["id"].implode()
    standing = (
        pl.when(pl.col("address_id").is_in(ipv6)).then("ipv6_failed").otherwise("ipv4_failed")
    )
    return (
        links.join(lookups, on="host_id")
        .with_columns(is_current=pl.col("is_current") & standing)
        .select(links.columns)
    )
