"""The options for reading a text file."""

import re
from dataclasses import replace

from urlyard.readers.base import ReadOptions
from urlyard.readers.guess.separator import MARKS, SAMPLE_BYTES, SAMPLE_LINES, find_separator
from urlyard.readers.streams.input_file import InputFile

_BARE_URL_LINE = re.compile(rb"(?:https?|ftp)://[^\x00-\x20;,|]+[\r\n]")


def guess_options(file: InputFile) -> ReadOptions:
    """The user's options, with a format and a table's separator filled in."""
    from urlyard.readers.guess.later_tables import require_one_table
    from urlyard.readers.guess.signatures import text_format

    options = file.options
    if not (options.format or options.separator) and (found := text_format(file)):
        return replace(options, format=found.names[0])
    if options.format not in (None, "csv", "tsv"):
        return options
    require_one_table(file)
    separator = find_separator(file)
    return replace(options, format="csv" if separator else "list", separator=separator)


def is_plain_list(file: InputFile) -> bool:
    """A shortcut that most lists take, so that their load imports no other format."""
    options = file.options
    is_told = options.format or options.separator or options.log_format or options.expects_table
    if is_told or file.ending in ("csv", "tsv", "md", "markdown"):
        return False
    if not _BARE_URL_LINE.match(file.raw_head):
        return False
    top = [line for line in file.raw_head[:SAMPLE_BYTES].splitlines()[:SAMPLE_LINES] if line]
    present = filter(b"".join(top).__contains__, f"{MARKS} ".encode())
    return all(sum(mark in line for line in top) * 4 < len(top) for mark in present)
