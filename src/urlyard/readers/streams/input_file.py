"""One unpacked file, as a format's reader sees it."""

import codecs
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain, islice
from typing import IO

import polars as pl

from urlyard.errors import InputError
from urlyard.parse.typed import trim
from urlyard.readers.base import Header, ReadOptions
from urlyard.readers.streams.blank_lines import refusing_blank_floods
from urlyard.readers.streams.unpack import Bytes
from urlyard.support.decoding import Decoder

HEAD_BYTES = 1024 * 1024
MAX_VALUE_BYTES = 64 * 1024 * 1024
"""The longest single string, tag or comment in JSON or HTML."""
MAX_DEPTH = 200
MAX_PATHS = 10_000
"""How many different fields JSON records may have."""

_SNIFF_BYTES = 32 * 1024
_SNIFF_LINES = 20
_PACKED = (".gz", ".bz2", ".xz", ".zst")


class InputFile:
    def __init__(self, data: Bytes, options: ReadOptions, on_disk: IO[bytes] | None = None) -> None:
        """`on_disk` has the same bytes and can seek, which spares a copy."""
        self.name = data.name
        self.data = data
        self.options = options
        self.raw_head = data.peek(HEAD_BYTES)
        self.decoder: Decoder | None = None
        self.choices: list[str] = []
        """What the reader chose, such as a column, for the summary."""
        self.warnings: list[str] = []
        self.format_name = ""
        self.format_label = ""
        self.is_database_table = False
        """The format's name in the summary, which its reader may make more exact."""
        self.heeded_options: Sequence[str] = ()
        self.can_be_cut = False
        """A reader clears it on meeting a line that bears on how later ones are read."""
        self.headers: list[Header] = []
        self.renamed_fields: set[tuple[str, str]] = set()
        self.url_headers: Sequence[Header] = ()
        self.samples_left_out: Sequence[Sequence[str]] = ()
        self._copy = on_disk
        self.always_kept: Sequence[Header] = ()
        self.left_last_line = False
        self.held_bytes = 0

    def wanted(self, headers: Sequence[Header]) -> list[int]:
        """Note the headers of the cells beside the URL, and give the indexes of the wanted ones."""
        known = Counter(self.headers)
        for header in headers:
            known[header] -= 1
            if known[header] < 0:
                self.headers.append(header)
        wants = self.options.wants_cell
        return [at for at, header in enumerate(headers) if wants and wants(header)]

    def wanted_by_name(self, common_names: Mapping[str, str]) -> dict[str, str]:
        """The header of each wanted field."""
        headers = {name: self.options.header_of(name, each) for name, each in common_names.items()}
        self.renamed_fields.update(pair for pair in headers.items() if pair[0] != pair[1])
        names = list(headers)
        return {names[at]: headers[names[at]] for at in self.wanted(list(headers.values()))}

    def log_lines(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Those to read. A reader passes all of a log's lines through this, and no other file's."""
        watcher = self.options.log_watcher
        return watcher.lines_to_read(lines) if watcher else lines

    @property
    def is_small(self) -> bool:
        """Whether all of it is in `raw_head`."""
        return len(self.raw_head) < HEAD_BYTES

    @property
    def ending(self) -> str:
        name = self.name.lower()
        while name.endswith(_PACKED):
            name = name.rpartition(".")[0]
        return name.rpartition(".")[2] if "." in name else ""

    @property
    def head(self) -> bytes:
        """The start of the text, in UTF-8."""
        return self._text[0]

    @cached_property
    def first_bytes(self) -> bytes:
        """As much of `head` as a format's signature needs."""
        return self.head[:_SNIFF_BYTES]

    @cached_property
    def first_lines(self) -> list[str]:
        """For a format's signature: a few lines, trimmed, without blank ones and comments."""
        lines = (line for line in map(trim, self._head_lines(_SNIFF_BYTES)) if line[:1] not in "#")
        return list(islice(lines, _SNIFF_LINES))

    @cached_property
    def first_lines_joined(self) -> bytes:
        return "\n".join(self.first_lines).encode("utf-8", "surrogateescape")

    def head_lines(self, size: int = HEAD_BYTES) -> list[str]:
        """The lines in the first `size` bytes, without one that is cut short."""
        return list(self._head_lines(size))

    def blocks(self, size: int | None = None) -> Iterator[bytes]:
        """The whole text, in UTF-8, cut anywhere. It can be read once."""
        head, rest = self._text
        size = size or self.options.block_bytes
        for block in refusing_blank_floods(chain([head], rest), self.name):
            for start in range(0, len(block), size):
                yield block[start : start + size]

    @contextmanager
    def on_disk(self) -> Iterator[IO[bytes]]:
        """A copy that can seek, for formats that keep their index at the end."""
        if self._copy:
            self._copy.seek(0)
            yield self._copy
            return
        with tempfile.TemporaryFile() as copy:
            self._copy = copy
            try:
                copy.writelines(self.raw_blocks())
                copy.seek(0)
            except OSError as error:
                raise no_room(self.name, error) from error
            yield copy

    def broken(self, fault: str, remedy: str = "Mend it, or get a whole copy.") -> InputError:
        return InputError(f"Cannot read {self.name}: {fault}. {remedy}")

    def _head_lines(self, size: int) -> Iterator[str]:
        head = self.head[:size]
        lines = (head.replace(b"\r\r\n", b"\n") if b"\r" in head else head).splitlines()
        if size < len(self.head) or not self.is_small:
            lines = lines[:-1] or lines
        return (line.decode("utf-8", "surrogateescape") for line in lines)

    @cached_property
    def _text(self) -> tuple[bytes, Iterator[bytes]]:
        self.decoder = Decoder(self.name, self.raw_head, self.options.encoding)
        rest = self.decoder.to_utf8(self.raw_blocks())
        head = b""
        while len(head) < HEAD_BYTES // 4 and (more := next(rest, b"")):
            head += more
        return head.removeprefix(codecs.BOM_UTF8), rest

    def raw_blocks(self) -> Iterator[bytes]:
        yield self.data.read(HEAD_BYTES)
        yield from iter(partial(self.data.read, self.options.block_bytes), b"")


def no_room(name: str, error: OSError) -> InputError:
    return InputError(
        f"Cannot copy {name} to {tempfile.gettempdir()}: {error.strerror}. "
        "Free some space there, or set TMPDIR to a folder that has room."
    )
