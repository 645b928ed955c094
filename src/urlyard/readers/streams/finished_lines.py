"""The text of a log, without a last line that is still being written."""

from collections.abc import Iterable, Iterator

import polars as pl

from urlyard.parse.batch import MAX_LINE_BYTES
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.lines import line_frames

_BYTES_ABOVE = 16 * 1024


def log_frames(file: InputFile) -> Iterator[pl.DataFrame]:
    """The numbered lines of a log that has no headers. Unwanted ones may be missing or garbled."""
    watcher, left_out = file.options.log_watcher, 0

    def wanted_blocks() -> Iterator[bytes]:
        nonlocal left_out
        blocks, seen = file.blocks(), 0
        # Counting a block's lines is much quicker than splitting it, if only LF ends them.
        for block in blocks:
            count = block.count(b"\n")
            is_wanted = not watcher or seen + count >= watcher.unwanted_lines() or b"\r" in block
            if is_wanted:
                yield block
                if seen or b"\r" in block:
                    break
            else:
                left_out += count
            seen += count
        yield from blocks

    for frame in line_frames(finished_blocks(file, wanted_blocks())):
        yield frame.with_columns(pl.col("line") + left_out) if left_out else frame


def finished_blocks(file: InputFile, blocks: Iterable[bytes] | None = None) -> Iterator[bytes]:
    """Like `file.blocks()`. `ReadOptions.leaves_last_line` decides."""
    above = last = b""
    for block in blocks or file.blocks():
        end = block.rfind(b"\n") + 1
        end = max(end, block.rfind(b"\r", end) + 1)
        if not end and len(last) > MAX_LINE_BYTES:
            end = len(block)
        if end:
            above = (above + last + block[max(end - _BYTES_ABOVE, 0) : end])[-_BYTES_ABOVE:]
            yield b"".join((last, memoryview(block)[:end]))
            last = b""
        last += block[end:]
    if len(above) == _BYTES_ABOVE:
        above = above.partition(b"\n")[2]
    leaves = file.options.leaves_last_line
    file.left_last_line = bool(last and leaves and leaves(last, above))
    if not file.left_last_line:
        yield last
