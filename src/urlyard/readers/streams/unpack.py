"""Compressed bytes to plain ones, told by content."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable
from typing import IO, Any, Protocol, cast

from urlyard.errors import InputError

_MAX_LAYERS = 3
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_MAX_DICTIONARY_BYTES = 32 * 1024 * 1024
# Text in UTF-32 may start with three.
_SHORTEST_HOLE = bytes(4)
_HOLE_BLOCK = bytes(1024 * 1024)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Bytes:
    """A forward-only stream that can be peeked, and that reports faults as `InputError`."""

    def __init__(
        self, stream: Readable, name: str, faults: tuple[type[Exception], ...] = ()
    ) -> None:
        self.name = name
        self._faults: tuple[type[Exception], ...] = (OSError, zlib.error, lzma.LZMAError, *faults)
        self._stream = stream
        self._ahead = b""
        self.hole = 0
        """How many NUL bytes were passed over at its start."""

    def peek(self, size: int) -> bytes:
        while len(self._ahead) < size and (more := self._pull(size - len(self._ahead))):
            self._ahead += more
        return self._ahead[:size]

    def read(self, size: int, /) -> bytes:
        """At most `size` bytes, and none only at the end."""
        if self._ahead:
            data, self._ahead = self._ahead[:size], self._ahead[size:]
            return data
        return self._pull(size)

    def pass_over_hole(self) -> None:
        """A file that is truncated under its writer goes on at the old place, after NUL bytes."""
        if self.peek(len(_SHORTEST_HOLE)) != _SHORTEST_HOLE:
            return
        while self.peek(len(_HOLE_BLOCK)) == _HOLE_BLOCK:
            self.hole += len(self.read(len(_HOLE_BLOCK)))
        rest = self._ahead.lstrip(b"\0")
        self.hole, self._ahead = self.hole + len(self._ahead) - len(rest), rest
        if not self.peek(1):
            raise InputError(f"{self.name} holds only NUL bytes. Get a whole copy.")

    def _pull(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except EOFError as error:
            raise InputError(
                f"{self.name} is cut off before the end of its compressed data. "
                "Download or copy it again."
            ) from error
        except self._faults as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.name}: {cause}. Check the file.") from error


def _open_zstandard(data: Bytes) -> Readable:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    dictionary = None
    try:
        if (head := data.peek(8)).startswith(_DICTIONARY_FRAME):
            # A `.warc.zst` may start with its dictionary, itself packed, in a skippable frame.
            size = min(int.from_bytes(head[4:], "little"), _MAX_DICTIONARY_BYTES)
            stored = _decompressed(io.BytesIO(data.peek(8 + size)[8:]), data.name, layers=1)
            dictionary = zstd.ZstdDict(stored.peek(_MAX_DICTIONARY_BYTES))
        options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
        opened = zstd.ZstdFile(cast(Any, data), options=options, zstd_dict=dictionary)
    except (zstd.ZstdError, ValueError) as error:
        raise InputError(f"{data.name} has a corrupt dictionary. Get a whole copy.") from error
    return Bytes(opened, data.name, faults=(zstd.ZstdError,))


_OPENERS: dict[tuple[bytes, ...], Callable[[Any], Readable | IO[bytes]]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(
        b"BZh%d%s" % (n, mark) for n in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P\x90")
    ): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18", _DICTIONARY_FRAME): _open_zstandard,
}


def unpack(stream: Readable, name: str) -> Bytes:
    data = _decompressed(stream, name, _MAX_LAYERS)
    data.pass_over_hole()
    return data


def _decompressed(stream: Readable, name: str, layers: int) -> Bytes:
    data = Bytes(stream, name)
    for _ in range(layers):
        head = data.peek(10)
        opener = next(
            (opener for magic, opener in _OPENERS.items() if head.startswith(magic)), None
        )
        if opener is None:
            break
        data = Bytes(opener(data), name)
    return data
