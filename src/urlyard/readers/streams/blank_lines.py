"""The limit on blank lines, of which a small compressed file can hold billions."""

from collections.abc import Iterable, Iterator

from urlyard.errors import InputError

MOST_BLANK_LINES = 5_000_000

_BLANK_FOR_EACH_FILLED = 10
# A table's empty row has its separators, and an empty comment its mark.
_NO_CONTENT = b' \t\v\f,;|"#'
_AS_LETTERS = bytes(byte if byte in b"\r\n" else ord("x") for byte in range(256))
_SAMPLE_STEP = 251
_LONG_LINE_BYTES = 32


def refusing_blank_floods(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The same blocks. Blank lines count only in those that have little else."""
    total = 0
    for block in blocks:
        total += _flood_in(block)
        if total > MOST_BLANK_LINES:
            raise InputError(
                f"{name} has over {MOST_BLANK_LINES:,} blank lines with little between them. "
                "Check that it is the right file, or take them out, as with grep '[[:alnum:]]'."
            )
        yield block


def _flood_in(block: bytes) -> int:
    sample = block[::_SAMPLE_STEP]
    end = b"\n" if b"\n" in block else b"\r"
    if sample.count(end) * _LONG_LINE_BYTES < len(sample):
        return 0
    content = block.translate(_AS_LETTERS, _NO_CONTENT + b"\r" * (end == b"\n"))
    filled = content.count(b"x" + end)
    blank = content.count(end) - filled
    return blank if blank > filled * _BLANK_FOR_EACH_FILLED else 0
