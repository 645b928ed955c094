"""URLs in running text or Markdown."""

import re
from collections.abc import Iterator

from urlyard.parse.defanged import DOT, SCHEME, SLASHES
from urlyard.readers.base import Entries, Malformed
from urlyard.readers.batching import Found, batched, is_overlong, numbered_lines
from urlyard.readers.declaration import Evidence, Format
from urlyard.readers.streams.input_file import InputFile

# With no scheme, only `www.` or a defanged dot tells a host from a word.
_START = re.compile(
    rf"(?<![A-Za-z0-9])(?:{SCHEME}{SLASHES}|(?<![@./-])(?<![@.][\])}}])"
    rf"(?:www\.|(?a:[\w-]{{1,63}}\.){{0,9}}(?a:[\w-]{{1,63}})(?! ){DOT}(?<! ))(?=\w))",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    r"""[\s<>"`“”«»—、。，；！？「」『』（）【】()\[\]{}]|[,;|'](?=['|]?(?:https?|ftp)://)|$"""
)
_OPENER = {")": "(", "]": "[", "}": "{", "）": "（"}
_MAX_NESTING = 20
_TRAILING = ".,;:!?'*…’|\\"
_MARKDOWN_LINK = r"(?:[-*+]\s+|\d+\.\s+)?\[[^\]]*\]\(https?://"
_MARKDOWN_ESCAPE = re.compile(r"\\([_*()\[\]~#&])")


def read_prose(file: InputFile) -> Iterator[Entries]:
    return batched(_found(file))


def urls_in(line: str) -> Iterator[str]:
    position = 0
    while start := _START.search(line, position):
        # `_` and `~` may end a URL, so they go only where they close Markdown emphasis.
        before = line[max(0, start.start() - 1) : start.start()]
        position = _end_of_url(line, start.end(), closer=before if before in ("|", "'") else "")
        url = line[start.start() : position].rstrip(_TRAILING + before * (before in "_~"))
        if len(url) > len(start[0]):
            yield _MARKDOWN_ESCAPE.sub(r"\1", url).replace("&amp;", "&")


def _end_of_url(line: str, position: int, closer: str) -> int:
    """`closer` is the quote or table bar that came just before the URL."""
    opened: list[re.Match[str]] = []
    closed = line.find(closer, position) if closer else -1
    for mark in _BOUNDARY.finditer(line, position, len(line) if closed < 0 else closed):
        if mark[0] in _OPENER.values() and len(opened) < _MAX_NESTING:
            opened.append(mark)
        elif opened and opened[-1][0] == _OPENER.get(mark[0]):
            opened.pop()
        else:
            return (opened[0] if opened else mark).start()
    return len(line)


def _found(file: InputFile) -> Iterator[Found]:
    for number, line in numbered_lines(file):
        if is_overlong(line):
            yield Malformed(number, "line over 2 MiB", line)
        else:
            urls: list[Found] = [(number, url) for url in urls_in(line)]
            yield from urls or [None]


def _signature(file: InputFile) -> Evidence:
    if file.ending in ("md", "markdown"):
        return Evidence.TOLD
    links = sum(map(bool, map(re.compile(_MARKDOWN_LINK).match, file.first_lines)))
    return Evidence.HINT if links * 2 > len(file.first_lines) else Evidence.NONE


PROSE = Format(
    ("text",),
    "URLs in prose or Markdown. It needs the flag, except for `.md` files and Markdown lists",
    read_prose,
    _signature,
)
