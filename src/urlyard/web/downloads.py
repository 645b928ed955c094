"""Whole results as files."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, BinaryIO, NamedTuple, cast

from starlette.responses import Response, StreamingResponse

from urlyard.api import Yard
from urlyard.errors import UrlyardError
from urlyard.outputs.write import LINES, write
from urlyard.redirects.rules import SERVERS
from urlyard.web.maps import AskedRules
from urlyard.web.pages import hosts, questions, rank, records, sources, urls
from urlyard.web.questions import Asked
from urlyard.web.text import last_name
from urlyard.web.view import View


class Download(NamedTuple):
    question: Callable[[View], Asked]
    label: str
    format: str = LINES
    media_type: str = "text/plain"
    group: str = "rows"
    """Those of one group stand together on their page."""


_TABLE_FORMATS = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
}
_TABLES: dict[str, Callable[[View], Asked]] = {
    "urls": urls.as_a_table,
    "records": records.every_record,
    "rank": rank.ranking,
    "hosts": hosts.every_host,
    "diff": sources.difference,
    "redirects": sources.redirect_map,
    "rejects": sources.rejected,
    **{path[1:]: partial(questions.asked_by, name) for path, name in questions.PATHS.items()},
}
# Bare lines have no guard against formulas, and only a URL is sure not to start like one.
DOWNLOADS = {
    "urls.txt": Download(urls.as_lines, "TXT"),
    **{
        f"{name}.{format}": Download(question, format.upper(), format, media_type)
        for name, question in _TABLES.items()
        for format, media_type in _TABLE_FORMATS.items()
    },
    **{
        f"redirects.{server}": Download(partial(AskedRules.of, server), server, group="rules")
        for server in SERVERS
    },
}
"""By the address of the file, which starts with that of its page."""
_CHUNK_BYTES = 256 * 1024


def offered(path: str) -> dict[str, Download]:
    return {name: each for name, each in DOWNLOADS.items() if page_of(name) == path}


def page_of(name: str) -> str:
    return "/" + name.partition(".")[0]


def download(yard: Yard, view: View, name: str) -> Response:
    declared = DOWNLOADS[name]
    question = declared.question(view)
    # Saved first, so that a slow or vanished client never keeps the store from a load.
    try:
        with ExitStack() as on_failure:
            written = cast(BinaryIO, on_failure.enter_context(tempfile.TemporaryFile()))
            with question.masked(yard) as stream:
                write(stream, written, declared.format, guarded=True)
            on_failure.pop_all()
    except OSError as error:
        raise UrlyardError(
            f"Cannot prepare the download: {error.strerror}. Check the free space in TMPDIR."
        ) from error
    headers = {
        "Content-Disposition": f'attachment; filename="{last_name(name)}"',
        "Content-Length": str(written.tell()),
    }
    return StreamingResponse(_chunks(written), headers=headers, media_type=declared.media_type)


def _chunks(written: IO[bytes]) -> Iterator[bytes]:
    with written:
        written.seek(0)
        yield from iter(lambda: written.read(_CHUNK_BYTES), b"")
