"""A line as people type it: padding, quotes, comments, titles, and several URLs."""

import json
import re
from contextlib import suppress

from urlyard.parse import defanged

URL_HEADINGS = frozenset(
    ("url", "uri", "address", "link", "loc", "location", "page", "href", "website", "site")
) | {"domain", "host", "hostname"}

_PADDING = (
    " \t\n\r\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff\u200b\u200e\u200f"
    + "".join(map(chr, range(0x2000, 0x200B)))
)
_CLOSER = {'"': '"', "'": "'", "<": ">", "“": "”", "‘": "’"}
_URL_START = rf"""["'<“‘]?(?i:{defanged.SCHEME}{defanged.SLASHES})"""
_STARTS_URL = re.compile(_URL_START)
_GAP_BEFORE_URL = re.compile(rf"[,;]?\s(?={_URL_START})")
_COMMENT = re.compile(r"\s#")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
# With no quotes, \u0026 may be what a careless crawler really asked for.
_FROM_JSON = re.compile(r'"?[A-Za-z]+:\\/\\/|".*\\u[0-9A-Fa-f]{4}')
_LINE_BREAK = re.compile(r"[\r\n]+")


def trim(text: str) -> str:
    return text.strip(_PADDING)


def is_heading(line: str) -> bool:
    """Whether a list's first line only names its content."""
    word = _unwrap(trim(line)).lower().removesuffix(":")
    return word in URL_HEADINGS or word.removesuffix("s") in URL_HEADINGS


def split_line(text: str) -> list[str]:
    """The entries in a line or cell; none if it is blank or a comment."""
    lines: list[list[str]] = []
    for line in filter(None, map(trim, _LINE_BREAK.split(_COLOUR.sub("", text)))):
        if lines and line[0] in "&?":  # A long URL, wrapped before a parameter.
            lines[-1].append(line)
        else:
            lines.append([line])
    return [entry for pieces in lines for entry in _split("".join(pieces))]


def _split(line: str) -> list[str]:
    if line[0] == "#":
        return []
    if _FROM_JSON.match(line):
        line = _without_json_escapes(line)
    if line.count(_CLOSER.get(line[0], "\n"), 1) == 1:
        line = _unwrap(line)
    first, *columns = _COMMENT.split(line, maxsplit=1)[0].split("\t")
    # After a tab comes a title, unless it is plainly another URL.
    fields = [first, *(column for column in columns if _STARTS_URL.match(trim(column)))]
    pieces = (_unwrap(trim(piece)) for field in fields for piece in _GAP_BEFORE_URL.split(field))
    return [piece for piece in pieces if piece]


def _without_json_escapes(line: str) -> str:
    """The URL parser would take each of their backslashes for a slash."""
    with suppress(ValueError):
        text: str = json.loads(line.rstrip(",") if line[0] == '"' else f'"{line}"')
        # Half of a surrogate pair is no text.
        return text.encode().decode()
    return line


def _unwrap(text: str) -> str:
    # A comma may follow the quote, in a list pasted from code.
    closed = text.rstrip(",;")
    if len(closed) > 1 and _CLOSER.get(closed[0]) == closed[-1]:
        return trim(closed[1:-1])
    return text
