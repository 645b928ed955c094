"""How a file in `formats` declares an input format, and the list of those declared."""

import pkgutil
import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib import import_module
from itertools import chain, islice
from math import ceil

from urlyard.errors import UsageError
from urlyard.readers.base import Entries
from urlyard.readers.streams.input_file import InputFile

FORMAT_OPTIONS = {
    "columns": "--column",
    "url_template": "--url-template",
    "separator": "--separator",
    "header_row": "--header-row",
    "sheets": "--sheet",
    "log_format": "--log-format",
    "table": "--table",
    "query": "--query",
}
"""The `ReadOptions` that only some formats have a use for, and their flags."""
WITH_FIELDS = ("columns", "url_template")
DATABASE_OPTIONS = (*WITH_FIELDS, "table", "query")

_PACKAGE = "urlyard.readers.formats"


class Evidence(IntEnum):
    """How strongly a text shows a format. The strongest wins, and of equals the first by name."""

    NONE = 0
    HINT = 1
    LINES = 2
    """Its first lines have the shape of the format's records."""
    SYNTAX = 3
    """It is written in the format's language, such as JSON or XML."""
    MARK = 4
    """It has the format's own header or root element."""
    TOLD = 5
    """Its name or an option says so."""


@dataclass(frozen=True)
class Format:
    """Any top-level `Format` or tuple of them in `formats` is found, with no list to edit.

    All those modules are imported to recognise a file, so they import large libraries late.
    """

    names: tuple[str, ...]
    """For --format. The first is its name in the summary, unless it has a `label`."""
    entries: str
    """What it yields, for the docs."""
    read: Callable[[InputFile], Iterator[Entries]]
    signature: Callable[[InputFile], Evidence] | None = None
    """For text."""
    magic: bytes | None = None
    """For a binary format: a pattern for its first bytes."""
    in_zip: Callable[[Set[str]], bool] | None = None
    """For a format that is a zip archive: a test of its members' names, in lower case."""
    binary_noun: str | None = None
    """What to call it when --format names another, if it can never be read as text."""
    options: tuple[str, ...] = ()
    """Which of `FORMAT_OPTIONS` it heeds."""
    numbered_by: str = "line"
    label: str | None = None
    can_be_cut: bool = False
    """Whether its lines or rows stand alone, so that Spark may share a file among tasks."""


@cache
def formats() -> tuple[Format, ...]:
    names = (module.name for module in pkgutil.iter_modules(import_module(_PACKAGE).__path__))
    values = (
        value for name in names for value in vars(import_module(f"{_PACKAGE}.{name}")).values()
    )
    declared = chain.from_iterable(each if isinstance(each, tuple) else [each] for each in values)
    found = {each.names: each for each in declared if isinstance(each, Format)}
    return tuple(found[names] for names in sorted(found))


def format_names() -> tuple[str, ...]:
    return tuple(sorted(name for each in formats() for name in each.names))


def format_named(name: str) -> Format:
    for each in formats():
        if name in each.names:
            return each
    raise UsageError(f"{name!r} is not an input format. Give one of {', '.join(format_names())}.")


def lines_like(pattern: str) -> Callable[[InputFile], Evidence]:
    """The signature of a format whose lines start with `pattern`."""

    def signature(file: InputFile) -> Evidence:
        records = [line for line in file.first_lines if line[0] not in "!@"]
        enough = max(1, ceil(len(records) / 4))
        found = [*islice(filter(re.compile(pattern).match, records), enough)]
        return Evidence.LINES if len(found) == enough else Evidence.NONE

    return signature
