"""From the paths that a user names to the documents in them."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import IO

from urlyard.errors import InputError
from urlyard.load.files.last_line import files_open_for_writing, is_unfinished
from urlyard.load.files.truncation import read_whole
from urlyard.readers.base import Document, ReadOptions
from urlyard.readers.documents import read_documents
from urlyard.readers.faults import Faults
from urlyard.readers.streams.input_file import no_room
from urlyard.readers.streams.unpack import Readable
from urlyard.readers.together import opened_ahead
from urlyard.store.backends import BY_SCHEME
from urlyard.support.paths import expand_home
from urlyard.support.progress import OnProgress, Progress
from urlyard.support.user_files import DATABASE_LOGS, holds_tables, open_input

STDIN = "stdin"
_LAST_BYTES = 32
_HAS_A_PASSWORD = r"(?i):.*@|(?:password|pwd)\s*="


@dataclass(frozen=True)
class File:
    name: str
    source: str
    path: Path | None
    size: int | None
    """None for a pipe, which can be read only once."""
    copy: IO[bytes] | None = None
    database: Path | str | None = field(default=None, repr=False)
    """For a database: its file, or a server's address, which may hold a password."""
    bytes_not_copied: int = 0
    """Where `copy` is only a piece: how many of the bytes before its end it lacks."""

    @property
    def last_written(self) -> date | None:
        with suppress(OSError):
            return date.fromtimestamp(self.path.stat().st_mtime) if self.path else None
        return None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if isinstance(self.database, str):
            raise InputError(f"{self.name} is a database, which only `load` and -i read.")
        if self.copy:
            self.copy.seek(0)
            return nullcontext(self.copy)
        try:
            return open_input(self.path) if self.path else nullcontext(sys.stdin.buffer)
        except OSError as error:
            raise _unreadable(self.name, error) from error


def find_files(paths: Iterable[str], source: str | None, ignored: Collection[Path]) -> list[File]:
    """Expand folders, in name order, and fail now if anything is missing."""
    files = []
    for typed in paths:
        if typed == "-":
            files.append(File(STDIN, source or STDIN, None, None))
            continue
        if is_server_address(typed):
            name = shown_name(typed)
            files.append(File(name, source or name, None, 0, database=typed))
            continue
        try:
            place = Path(expand_home(typed))
            found = _walk(place, ignored) if place.is_dir() else None
            for name in [typed] if found is None else map(str, found):
                path = place if found is None else Path(name)
                size = path.stat().st_size
                file = File(name, source or typed, path, size if path.is_file() else None)
                files.append(replace(file, database=path) if holds_tables(path) else file)
        except OSError as error:
            raise _unreadable(error.filename or typed, error) from error
    return files


def is_server_address(typed: str) -> bool:
    scheme, slashes, _ = typed.partition("://")
    return bool(slashes) and scheme.lower() in BY_SCHEME


def shown_name(typed: str) -> str:
    """A path as it was typed, or a server's address without its password and options."""
    if not is_server_address(typed):
        return typed
    from urlyard.store.backends.server.address import parse_address

    return parse_address(typed).label


def copy_if_pipe(file: File, stack: ExitStack) -> File:
    """A file that can be read again. The copy lasts as long as `stack`."""
    if file.size is not None:
        return file
    try:
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with file.open() as stream:
            shutil.copyfileobj(stream, copy)
        copy.flush()
    except OSError as error:
        raise no_room(file.name, error) from error
    return replace(file, size=copy.tell(), copy=copy)


def documents_in(
    files: list[File],
    options: ReadOptions,
    progress: OnProgress | None,
    finished_sizes: Container[int] | None = None,
) -> Iterator[tuple[str, Document]]:
    """Each document with the name of its source.

    With `finished_sizes`, a log of any other size may have a last line that is left for later.
    """
    sizes = [file.size for file in files]
    total = None if None in sizes else sum(filter(None, sizes))
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(Progress("Reading", "bytes", done, total))

    faults, being_written = Faults(), cache(files_open_for_writing)
    options = replace(options, line_readers=[])

    def documents_of(file: File) -> Iterator[Document]:
        if file.database:
            from urlyard.load.files.databases import database_documents

            yield from faults.watch(database_documents(file.name, file.database, options))
            advance(file.size or 0)
            return
        with file.open() as opened, read_whole(opened, file.name):
            stream = _Stream(opened, advance)
            last_line = _LastLine(file, stream, finished_sizes or (), being_written)
            leaves = None if finished_sizes is None else last_line.leave
            own_options = replace(options, leaves_last_line=leaves, last_written=file.last_written)
            yield from faults.watch(read_documents(stream, file.name, own_options))

    yield from opened_ahead((file.source, each) for file in files for each in documents_of(file))
    faults.raise_any()


class _Stream:
    """A file's own bytes, before any unpacking."""

    def __init__(self, stream: Readable, advance: Callable[[int], None]) -> None:
        self._stream, self._advance = stream, advance
        self.size, self.last_bytes = 0, b""

    def read(self, size: int, /) -> bytes:
        data = self._stream.read(size)
        self.size += len(data)
        self.last_bytes = (self.last_bytes + data[-_LAST_BYTES:])[-_LAST_BYTES:]
        self._advance(len(data))
        return data


@dataclass
class _LastLine:
    file: File
    stream: _Stream
    finished_sizes: Container[int]
    being_written: Callable[[], Container[str]]

    def leave(self, line: bytes, above: bytes) -> bool:
        # A compressed file or an archive ends in other bytes, and nobody is adding to it.
        is_plain = self.stream.last_bytes.endswith((above + line)[-_LAST_BYTES:])
        size = self.stream.size + self.file.bytes_not_copied
        is_stored = is_plain and size in self.finished_sizes
        return not is_stored and is_unfinished(line, above, lambda: is_plain and self._has_writer())

    def _has_writer(self) -> bool:
        return bool(self.file.path and os.path.realpath(self.file.path) in self.being_written())


def _walk(folder: Path, ignored: Collection[Path], above: tuple[str, ...] = ()) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in above:
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.resolve() in ignored or _is_beside_a_database(path):
            continue
        if path.is_dir():
            yield from _walk(path, ignored, (*above, real))
        elif path.is_file() or not path.exists():
            yield path


def _is_beside_a_database(path: Path) -> bool:
    """Its logs are read with it."""
    endings = (each for each in (*DATABASE_LOGS, "-shm") if path.name.endswith(each))
    return any(holds_tables(Path(str(path).removesuffix(each))) for each in endings)


def _unreadable(name: str, error: OSError) -> InputError:
    remedy = "Check the path."
    if re.search(_HAS_A_PASSWORD, name):
        name = "that address"
        remedy = f"A server's starts with {', '.join(f'{each}://' for each in BY_SCHEME)}."
    elif "://" in name or ":/" in name:
        remedy = "To load a URL itself, pipe it in: echo URL | urlyard load -"
    return InputError(f"Cannot read {name}: {error.strerror}. {remedy}")
