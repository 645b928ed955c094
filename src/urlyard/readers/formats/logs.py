"""A format for each layout in `readers/logs/layouts`."""

import re
from collections.abc import Iterator
from functools import cache, partial

from urlyard.readers.base import Entries
from urlyard.readers.declaration import WITH_FIELDS, Evidence, Format, lines_like
from urlyard.readers.guess.grep_output import require_bare_lines
from urlyard.readers.logs.headers import declared_sections
from urlyard.readers.logs.layout import LogLayout, pattern_layout
from urlyard.readers.logs.layout_file import LayoutFile, layout_file, layout_outlines
from urlyard.readers.logs.reading import read_log, read_sections
from urlyard.readers.streams.input_file import InputFile

_LINES_AMONG_NOTICES = 2000
_LINE_START = 1000


def _read(file: InputFile, outline: LayoutFile) -> Iterator[Entries]:
    if outline.takes_log_format and file.options.log_format is not None:
        from urlyard.readers.logs.log_format import layout_of

        return read_log(file, layout_of(file.options.log_format, file.first_lines))
    require_bare_lines(file)
    declared = layout_file(outline.name)
    if declared.header:
        return read_sections(file, declared_sections(file, declared))
    return read_log(file, _pattern_layout(outline.name))


@cache
def _pattern_layout(name: str) -> LogLayout:
    return pattern_layout(layout_file(name))


def _signature(file: InputFile, outline: LayoutFile) -> Evidence:
    if outline.takes_log_format and file.options.log_format is not None:
        return Evidence.TOLD
    # All but a header shows in the first lines.
    text = file.first_bytes if b"#" in file.first_bytes else file.first_lines_joined
    if outline.clue and not any(clue.search(text) for clue in outline.clues):
        return Evidence.NONE
    declared = layout_file(outline.name)
    if declared.header:
        mark = re.compile(declared.header["recognise"].encode())
        if any(map(mark.match, file.first_bytes.splitlines())):
            return Evidence.MARK
    if not (declared.recognise or declared.line):
        return Evidence.NONE
    pattern = declared.record_start
    if declared.notices and any(re.search(declared.notices, line) for line in file.first_lines):
        lines = file.head_lines()[:_LINES_AMONG_NOTICES]
        if not any(re.match(pattern, line[:_LINE_START]) for line in lines):
            return Evidence.NONE
        # Its skipped lines may look like another layout's, as an app's own access log does.
        skip = declared.expanded(declared.skip)
        starts = (line[:_LINE_START] for line in file.first_lines)
        is_all = all(re.match(pattern, line) or re.match(skip, line) for line in starts)
        return Evidence.SYNTAX if is_all else Evidence.LINES
    return lines_like(pattern)(file)


LOGS = tuple(
    Format(
        outline.format_names,
        f"Each request in {outline.about}",
        partial(_read, outline=outline),
        partial(_signature, outline=outline),
        options=(*WITH_FIELDS, "log_format") if outline.takes_log_format else WITH_FIELDS,
        label=outline.label or f"{outline.name} log",
        can_be_cut=True,
    )
    for outline in layout_outlines()
    if outline.format_names
)
