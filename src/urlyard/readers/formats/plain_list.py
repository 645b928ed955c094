"""One URL a line."""

from collections.abc import Iterator
from dataclasses import replace

from urlyard.parse.batch import Style
from urlyard.readers.base import Entries
from urlyard.readers.declaration import Format
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.lines import read_lines


def read_list(file: InputFile) -> Iterator[Entries]:
    style = Style.TYPED_CELL if file.ending in ("csv", "tsv") else Style.TYPED
    for entries in read_lines(file.blocks(), every_row=file.options.every_row):
        yield replace(entries, style=style)


LIST = Format(("list",), "One URL a line, as people type it", read_list, can_be_cut=True)
