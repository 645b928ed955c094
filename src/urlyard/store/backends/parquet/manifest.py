"""Which files make up a Parquet store. Replacing the manifest is what commits a change."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from urlyard.errors import StoreError
from urlyard.store.schema import (
    HOST,
    INPUT,
    META,
    REJECT,
    SIGHTING,
    SOURCE,
    URL,
    Column,
    ColumnType,
    Table,
)
from urlyard.support.commits import flush
from urlyard.support.file_modes import copy_access

MANIFEST = "manifest.json"
_VERSION = 1
_IN_EVERY_STORE = [table.name for table in (META, SOURCE, INPUT, HOST, URL, SIGHTING, REJECT)]

URL_FILE = Table(
    URL.name,
    (*URL.columns, Column("host", ColumnType.NAME), Column("reversed_name", ColumnType.NAME)),
)
"""A url file also names each row's host, so that it can be skipped, or used, without a join."""

_KEYS = {URL.name: "reversed_name", HOST.name: "reversed_name", SIGHTING.name: "url_id"}


@dataclass(frozen=True)
class Part:
    """One file. `first` and `last` bound its table's `key_of`."""

    path: str
    rows: int
    first: Any = None
    last: Any = None


Manifest = dict[str, list[Part]]
"""Every table's files. Empty until the first load commits."""


def in_files(table: Table) -> Table:
    return URL_FILE if table == URL else table


def key_of(table: Table) -> str:
    return _KEYS.get(table.name, table.columns[0].name)


def parts_under(parts: Iterable[Part], prefixes: Sequence[str]) -> list[Part]:
    """The files that may hold a reversed name with one of these prefixes."""
    return [
        part
        for part in parts
        if part.rows
        and any(part.first[: len(prefix)] <= prefix <= part.last for prefix in prefixes)
    ]


def read_manifest(folder: Path, label: str) -> Manifest:
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if content["urlyard_manifest"] > _VERSION:
            raise StoreError(
                f"{label} was written by a newer urlyard, and was left untouched. Upgrade urlyard."
            )
        listed = content["tables"]
        manifest = {name: [Part(**part) for part in listed[name]] for name in listed}
        if manifest and not all(manifest[name] for name in (*manifest, *_IN_EVERY_STORE)):
            raise ValueError("a table has no file")
        for name, parts in manifest.items():
            if not all(_is_sound(part, name) for part in parts):
                raise ValueError("a file is described wrongly")
    except (ValueError, KeyError, TypeError) as error:
        raise StoreError(
            f"The {MANIFEST} in {label} is damaged or not urlyard's, and was left untouched. "
            "Restore it from a backup, or check --db."
        ) from error
    return manifest


def _is_sound(part: Part, table: str) -> bool:
    is_by_name = part.rows and table in (URL.name, HOST.name)
    texts = (part.path, part.first, part.last) if is_by_name else (part.path,)
    return isinstance(part.rows, int) and all(isinstance(text, str) for text in texts)


def write_manifest(folder: Path, uncommitted: Path, manifest: Manifest) -> None:
    tables = {name: [asdict(part) for part in parts] for name, parts in manifest.items()}
    written = uncommitted / MANIFEST
    written.write_text(json.dumps({"urlyard_manifest": _VERSION, "tables": tables}, indent=1))
    if (folder / MANIFEST).exists():
        copy_access(folder / MANIFEST, written)
    flush(written)
    written.replace(folder / MANIFEST)
