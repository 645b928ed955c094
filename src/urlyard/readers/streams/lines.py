"""A plain list: one URL a line."""

from collections.abc import Iterable, Iterator

import polars as pl

from urlyard.parse.batch import MAX_LINE_BYTES
from urlyard.parse.typed import is_heading
from urlyard.parse.vectorised import PADDING
from urlyard.readers.base import Entries
from urlyard.support.escape import MAY_NEED_ESCAPE, escape

_MOST_ROWS = 250_000
# Below this, Python splits a block before polars has started to.
_FEW_BYTES = 100_000
_FILLED = rf"^[{PADDING}]*[^#{PADDING}]"


def read_lines(blocks: Iterable[bytes], *, every_row: bool = False) -> Iterator[Entries]:
    """Read blocks of UTF-8, cut anywhere."""
    started = False
    for frame in line_frames(blocks):
        skipped = 0
        if not started:  # Blank lines and comments may come before the heading.
            texts = frame["text"]
            filled = [0] if texts[0][:1].isalnum() else texts.str.contains(_FILLED).arg_true()
            started = len(filled) > 0
            skipped = filled[0] + is_heading(texts[filled[0]]) if started else frame.height
            if every_row and not (started and skipped > filled[0]):
                skipped = 0
        yield Entries(frame.slice(skipped), skipped=skipped)


def line_frames(blocks: Iterable[bytes], longest: int = MAX_LINE_BYTES) -> Iterator[pl.DataFrame]:
    """Numbered, escaped lines, in frames that are never empty."""
    number = 1
    for block in whole_lines(blocks, longest):
        texts = _split(block)
        lines = pl.int_range(number, number + texts.len(), eager=True).alias("line")
        # Very short lines cost far more to parse than their bytes suggest.
        yield from lines.to_frame().hstack([texts.alias("text")]).iter_slices(_MOST_ROWS)
        number += texts.len()


def whole_lines(blocks: Iterable[bytes], longest: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    """Blocks that end at a line's end, with every line end made LF.

    An overlong line is cut, but stays long enough for the parser to reject it.
    """
    unfinished = b""
    for block in _with_lf(blocks):
        end = block.rfind(b"\n") + 1
        if end == len(block) > 0 and not unfinished:
            yield block
        elif end:
            yield b"".join((unfinished, memoryview(block)[:end]))
            unfinished = block[end:]
        elif len(unfinished) <= longest:
            unfinished += block
    if unfinished:
        yield unfinished + b"\n"


def _with_lf(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """LF, CR LF, a lone CR, and the CR CR LF of a file converted twice each end one line."""
    held = b""
    for block in blocks:
        if held or b"\r" in block:
            block = held + block
            keep = 2 if block.endswith(b"\r\r") else int(block.endswith(b"\r"))
            block, held = block[: len(block) - keep], b"\r" * keep
            block = block.replace(b"\r\n", b"\n")
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield block
    yield b"\n" * len(held)


def _split(block: bytes) -> pl.Series:
    try:
        lines = _split_utf8(block)
    except (pl.exceptions.ComputeError, UnicodeDecodeError):  # Not UTF-8.
        return _split_utf8(escape(block.decode("utf-8", "surrogateescape")).encode())
    if b"\0" not in block and (b"\\" not in block or b"\\x" not in block):
        return lines
    rows = lines.str.contains(MAY_NEED_ESCAPE).arg_true()
    return lines.scatter(rows, [escape(line) for line in lines.gather(rows)])


def _split_utf8(block: bytes) -> pl.Series:
    if len(block) < _FEW_BYTES:
        return pl.Series(block.decode().split("\n")[:-1], dtype=pl.String)
    if not block.startswith((b"x", b"\x1f", b"(")):
        return pl.read_lines(block).to_series()
    # Polars would take the first bytes for the mark of zlib, gzip or zstd.
    return pl.read_lines(b"\n" + block).to_series().slice(1)
