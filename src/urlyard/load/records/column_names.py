"""Telling a file's columns apart, and giving each a name that no other has."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from urlyard.readers.base import Header
from urlyard.store.catalogue import BUILT_IN_NAMES, column_name
from urlyard.support.escape import escape, unescape

_LONGEST_HEADER = 1000

ColumnKey = tuple[Header, int]
"""A header, and how many of the file's earlier columns have the same."""


def column_keys(headers: Iterable[Header]) -> list[ColumnKey]:
    seen: Counter[Header] = Counter()
    keys = []
    for header in headers:
        keys.append((header, seen[header]))
        seen[header] += 1
    return keys


def name_columns(
    headers: Sequence[Header], renamed: dict[ColumnKey, str] | None = None
) -> dict[ColumnKey, str]:
    """A name goes to a rename first, then to the first header to have it. The rest get numbers."""
    bases = {key: base_name(key[0]) for key in column_keys(headers)} | (renamed or {})
    names: dict[ColumnKey, str] = {}
    taken = set(BUILT_IN_NAMES)
    for key in (*(renamed or ()), *bases):
        if key not in names and bases[key] not in taken:
            names[key] = bases[key]
            taken.add(names[key])
    last_number: Counter[str] = Counter()
    for key, base in bases.items():
        while key not in names:
            last_number[base] += 1
            if (name := f"{base}_{last_number[base] + 1}") not in taken:
                names[key] = name
                taken.add(name)
    return {key: names[key] for key in bases}


def find_column(
    text: str, names: dict[ColumnKey, str], *, loosely: bool = True
) -> ColumnKey | None:
    """By its name, by its header or position as written, or by the name that its header gives."""
    base = base_name(text) if loosely else None
    found = (
        *(key for key, name in names.items() if name == text),
        *(key for key in names if header_text(key[0]) == text or str(key[0]) == text),
        *(key for key, name in names.items() if base in (name, base_name(key[0]))),
    )
    return found[0] if found else None


@lru_cache(4096)
def header_text(header: Header) -> str:
    if isinstance(header, int):
        return column_name(header)
    return escape(unescape(header[:_LONGEST_HEADER]))


def base_name(header: Header) -> str:
    return column_name(header) or "column"
