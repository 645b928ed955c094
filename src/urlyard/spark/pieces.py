"""Dividing a load's files among tasks, each of which reads its piece with the ordinary readers.

A large text is cut at line ends. Every piece of it is read with the file's head in front, so each
task makes the guesses that one machine would, and then leaves out the head's entries.
"""

import io
import math
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import IO

from urlyard.errors import InputError
from urlyard.load.files.finding import File
from urlyard.load.files.new_lines import NewLines
from urlyard.readers.base import Document, Entries, ReadOptions
from urlyard.readers.digest import Digested
from urlyard.readers.documents import read_documents, single_document
from urlyard.readers.formats.parquet import PARQUET
from urlyard.readers.guess.signatures import binary_format
from urlyard.readers.streams.input_file import HEAD_BYTES, InputFile
from urlyard.readers.streams.lines import whole_lines
from urlyard.readers.streams.unpack import Bytes

_LEAST_BYTES = 16 * 2**20
MOST_BYTES = 128 * 2**20
_NOT_CUT_AT_A_BYTE = re.compile("UTF-16|UTF-32|ISO-2022")

Documents = Iterator[tuple[str, Document]]


@dataclass
class Piece:
    """Some whole files. A subclass is part of one."""

    files: Sequence[File]
    head_lines = 0
    """How many lines stand in front of its own."""
    lines = 0
    """Once it is read: how many the next piece's numbers must be raised by."""

    def documents(self, new_lines: NewLines, reading: ReadOptions) -> Documents:
        return new_lines.documents(list(self.files), reading, None)


@dataclass(frozen=True)
class _Head:
    size: int
    checksum: int
    totals: tuple[int, int]
    """Skipped and schemeless, which readers give without the numbers of their lines."""


@dataclass
class _Lines(Piece):
    span: range
    """Its bytes after the head. The first piece has the head's lines for its own too."""
    head: _Head

    def documents(self, new_lines: NewLines, reading: ReadOptions) -> Documents:
        (file,) = self.files
        with file.open() as stream:
            head = stream.read(self.head.size)
            stream.seek(self.span.start)
            text = head + stream.read(len(self.span))
            if (zlib.crc32(head), len(text) - len(head)) != (self.head.checksum, len(self.span)):
                raise _changed(file)
            self.head_lines = _count_lines(head) if self.span.start > len(head) else 0
            self.lines = _count_lines(text) - self.head_lines
            copy = replace(file, copy=io.BytesIO(text), bytes_not_copied=self.span.stop - len(text))
            for source, document in new_lines.documents([copy], reading, None):
                own = replace(document, batches=self._past_the_head(document.batches))
                is_last = self.span.stop == file.size
                yield source, _with_digest(own, file, stream, reading) if is_last else own

    def _past_the_head(self, batches: Iterator[Entries]) -> Iterator[Entries]:
        skipped, schemeless = self.head.totals if self.head_lines else (0, 0)
        for entries in batches:
            rows = (entries.frame["line"] > self.head_lines).arg_true()
            if rows.len() < entries.frame.height:
                cells = [each.gather(rows) for each in entries.cells]
                entries = replace(entries, frame=entries.frame[rows], cells=cells)
            yield replace(
                entries,
                malformed=[each for each in entries.malformed if each.line > self.head_lines],
                skipped=max(entries.skipped - skipped, 0),
                schemeless=max(entries.schemeless - schemeless, 0),
            )
            skipped = max(skipped - entries.skipped, 0)
            schemeless = max(schemeless - entries.schemeless, 0)


@dataclass
class _Rows(Piece):
    """Of a Parquet file."""

    number: int
    count: int

    def documents(self, new_lines: NewLines, reading: ReadOptions) -> Documents:
        (file,) = self.files
        options = replace(reading, share_of_rows=(self.number, self.count))
        with file.open() as stream:
            # The reader would take a file's name for a pattern.
            nameless = os.fdopen(stream.fileno(), "rb", buffering=0, closefd=False)
            document = single_document(InputFile(Bytes(nameless, file.name), options, nameless))
            with file.open() as again:
                if self.number + 1 == self.count:
                    document = _with_digest(document, file, again, reading)
                yield file.source, document


def divide(files: Sequence[File], reading: ReadOptions, cores: int) -> list[list[Piece]]:
    """In order. Each list has the pieces of one file, or else one piece of whole files."""
    total = sum(file.size or 0 for file in files)
    size = min(max(math.ceil(total / cores), _LEAST_BYTES), MOST_BYTES)
    found: list[list[Piece]] = []
    whole: list[File] = []
    room = 0
    for file in files:
        count = math.ceil((file.size or 0) / size)
        if count > 1 and not file.database and (pieces := _cut(file, reading, count)):
            found.append(pieces)
            room = 0
            continue
        if room <= 0:
            whole, room = [], size
            found.append([Piece(whole)])
        whole.append(file)
        room -= file.size or 0
    return found


def _cut(file: File, reading: ReadOptions, count: int) -> list[Piece]:
    """No pieces if its head shows that it must be read whole, as a compressed file must."""
    assert file.size is not None
    with suppress(InputError), file.open() as stream:
        text = stream.read(HEAD_BYTES) + stream.readline(HEAD_BYTES)
        if binary_format(InputFile(Bytes(io.BytesIO(text), file.name), reading)) is PARQUET:
            return [_Rows([file], number, count) for number in range(count)]
        if text.endswith(b"\n") and (head := _read_head(text, file, reading)):
            ends = (_line_end(stream, file.size * n // count) for n in range(1, count))
            cuts = sorted({end for end in ends if head.size < end < file.size})
            spans = (range(*pair) for pair in pairwise([head.size, *cuts, file.size]))
            return [_Lines([file], span, head) for span in spans if cuts]
    return []


def _read_head(text: bytes, file: File, reading: ReadOptions) -> _Head | None:
    for document in read_documents(io.BytesIO(text), file.name, reading):
        batches = list(document.batches)
        is_plain = document.digested is not None and document.digested.length == len(text)
        if is_plain and document.can_be_cut() and not _NOT_CUT_AT_A_BYTE.search(document.read_as()):
            skipped = sum(each.skipped for each in batches)
            schemeless = sum(each.schemeless for each in batches)
            return _Head(len(text), zlib.crc32(text), (skipped, schemeless))
        break
    return None


def _line_end(stream: IO[bytes], after: int) -> int:
    """0 if none is near."""
    stream.seek(after)
    return stream.tell() if stream.readline(HEAD_BYTES).endswith(b"\n") else 0


def _count_lines(text: bytes) -> int:
    return sum(block.count(b"\n") for block in (whole_lines([text]) if b"\r" in text else [text]))


def _with_digest(
    document: Document, file: File, stream: IO[bytes], reading: ReadOptions
) -> Document:
    """That of the whole file, by which any later load knows it. The file may have grown since."""

    def read(size: int) -> bytes:
        wanted = min(size, (file.size or 0) - stream.tell())
        if len(data := stream.read(wanted)) < wanted:
            raise _changed(file)
        return data

    stream.seek(0)
    digested = Digested(read, reading.lengths_by_anchor)
    return replace(document, digested=digested, digest=digested.hexdigest)


def _changed(file: File) -> InputError:
    return InputError(f"{file.name} was truncated or overwritten while it was read.")
