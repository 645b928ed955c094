"""What `--keep` asks for: which columns, under which names, and how their cells are read."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache

from urlyard.errors import InputError, UsageError
from urlyard.load.records.column_names import (
    ColumnKey,
    base_name,
    find_column,
    header_text,
    name_columns,
)
from urlyard.load.summary import IdleFlag
from urlyard.readers.base import Header
from urlyard.store.catalogue import column_name
from urlyard.support.arguments import Texts, require_text, require_texts
from urlyard.support.escape import escape
from urlyard.support.wording import listed
from urlyard.support.zones import zone_named

MOST_COLUMNS = 1000
_ALL = "all"


@dataclass(frozen=True)
class CellOptions:
    decimal: str | None = None
    time_format: str | None = None
    timezone: str | None = None

    @classmethod
    def checked(
        cls, decimal: str | None, time_format: str | None, zone: str | None
    ) -> "CellOptions":
        from urlyard.readers.values.times import day_comes_first

        mark = decimal and {"point": ".", "dot": ".", "comma": ","}.get(decimal, decimal)
        if mark not in (None, ".", ","):
            raise UsageError(f"{decimal!r} is no decimal mark. Give --decimal . or --decimal ,")
        if time_format is not None:
            day_comes_first(require_text(time_format))
        return cls(mark, time_format, None if zone is None else zone_named(str(zone)))

    @classmethod
    @lru_cache
    def parse(cls, text: str) -> "CellOptions":
        stored = json.loads(text)
        return cls(*(stored.get(each.name) for each in fields(cls)))

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value}

    @property
    def flags(self) -> dict[str, str]:
        return {f"--{name.replace('_', '-')}": value for name, value in self.given.items()}


@dataclass(frozen=True)
class AllColumns:
    """As `all`, but only some columns' cells are read. The others are there, and empty."""

    is_read: Callable[[Header], bool]


@dataclass
class Keeping:
    """False if nothing is to be kept."""

    asked: Sequence[str] = ()
    """Each is a header, or a comma list of names and headers with or without `NAME=`."""
    options: CellOptions = field(default_factory=CellOptions)
    _sought: set[str] = field(default_factory=set)
    _wanted: dict[Header, bool] = field(default_factory=dict)
    _wanted_count: int = 0
    _is_read: Callable[[Header], bool] | None = None

    @classmethod
    def of(
        cls,
        keep: Texts | AllColumns,
        decimal: str | None,
        time_format: str | None,
        zone: str | None,
    ) -> "Keeping":
        if isinstance(keep, AllColumns):
            options = CellOptions.checked(decimal, time_format, zone)
            return cls([_ALL], options, _is_read=keep.is_read)
        asked = [escape(text) for text in require_texts(keep)]
        if not asked and (decimal, time_format, zone) == (None, None, None):
            return cls()
        if not all(map(_items, asked)):
            raise UsageError("--keep names no column. Give `all`, or a comma list of columns.")
        keeping = cls(asked, CellOptions.checked(decimal, time_format, zone))
        keeping.seek(asked)
        keeping.seek(item for text in asked for item in _items(text))
        keeping.seek(
            item.partition("=")[2] for text in asked for item in _items(text) if "=" in item
        )
        return keeping

    def __bool__(self) -> bool:
        return bool(self.asked)

    @property
    def needs_cells(self) -> bool:
        """Also with no `--keep`, where records of an earlier load may have to be written anew."""
        return bool(self.asked or self._sought)

    @property
    def keeps_all(self) -> bool:
        return any(item.lower() == _ALL for text in self.asked for item in _items(text))

    def warnings_if_idle(self) -> tuple[str, ...]:
        """For a load that kept nothing."""
        if self:
            return (IdleFlag.of("--keep", "there are no columns beside these URLs"),)
        return tuple(
            IdleFlag.of(flag, "it is for the cells that --keep stores")
            for flag in self.options.flags
        )

    def seek(self, names: Iterable[str]) -> None:
        """Have readers hand over every column that one of these may mean."""
        self._wanted.clear()
        self._wanted_count = 0
        for name in map(base_name, names):
            self._sought |= {name, re.sub(r"_\d+$", "", name), f"column_{name}"}

    def wants(self, header: Header) -> bool:
        if header not in self._wanted:
            is_kept = self.keeps_all or base_name(header) in self._sought
            self._wanted[header] = is_kept and (not self._is_read or self._is_read(header))
            self._wanted_count += self._wanted[header]
            require_few_columns(self._wanted_count)
        return self._wanted[header]

    def choose(self, headers: Sequence[Header]) -> tuple[dict[ColumnKey, str], set[str]]:
        """The names of a file's kept columns, in its order; and what was asked for in vain."""
        default_names = name_columns(headers)
        chosen: dict[ColumnKey, str | None] = dict.fromkeys(default_names if self.keeps_all else ())
        missing = set()
        for text in self.asked:
            is_header = any(header == text for header, _ in default_names)
            for item in [text] if is_header else _items(text):
                name, renames, header = item.partition("=")
                if item.lower() == _ALL:
                    continue
                if key := find_column(item, default_names, loosely=not renames):
                    chosen.setdefault(key)
                elif (
                    renames
                    and column_name(name)
                    and (key := find_column(header.strip(), default_names))
                ):
                    if chosen.get(key) not in (None, base_name(name)):
                        raise UsageError(
                            f"--keep names {header.strip()!r} twice. Give it one name."
                        )
                    chosen[key] = base_name(name)
                else:
                    missing.add(header.strip() if column_name(name) and header.strip() else item)
        renamed = {key: name for key, name in chosen.items() if name}
        names = name_columns(headers, renamed) if renamed else default_names
        return {key: name for key, name in names.items() if key in chosen}, missing


def require_few_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(
            f"A load keeps at most {MOST_COLUMNS:,} columns, and this has more. "
            "Give --keep the names of those that you need."
        )


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def choose_columns(
    files: Sequence[tuple[Header, ...]], keeping: Keeping
) -> list[dict[ColumnKey, str]]:
    """Each file's kept columns, from its headers. Raises if a named one is in none of the files."""
    choices = {
        headers: keeping.choose(headers) if keeping else ({}, set()) for headers in set(files)
    }
    if missing := set.intersection(*(missing for _, missing in choices.values())):
        there = left_out(files, [{}] * len(files), ())
        known = (
            f"Beside the URL there are: {listed(there, 100)}" if there else "There are only URLs"
        )
        raise UsageError(f"--keep names {min(missing)!r}, which is no column here. {known}.")
    return [choices[headers][0] for headers in files]


def left_out(
    files: Sequence[tuple[Header, ...]],
    chosen: Sequence[Collection[ColumnKey]],
    kept_before: Collection[str],
) -> tuple[str, ...]:
    """The names of the columns that were not kept."""
    names = (
        name
        for headers, kept in dict(zip(files, chosen, strict=True)).items()
        for key, name in name_columns(headers).items()
        if key not in kept and header_text(key[0]) not in kept_before
    )
    return tuple(dict.fromkeys(names))
