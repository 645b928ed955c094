"""Logs that name their own fields in a header, which may change in mid-file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from urlyard.readers.logs.layout import LogLayout, is_skipped, layout_with
from urlyard.readers.logs.layout_file import LayoutFile, listed
from urlyard.readers.logs.reading import Section
from urlyard.readers.logs.splitters import FirstThatFits, Separated, Splitter, Words
from urlyard.readers.streams.finished_lines import finished_blocks
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.lines import line_frames


def declared_sections(file: InputFile, declared: LayoutFile) -> Iterator[Section]:
    """For a layout with a `[header]`."""
    assert declared.header is not None
    header = declared.header
    separator, empty = header.get("separator"), header.get("empty", ())
    said = {each["set_by"]: each["default"] for each in filter(None, [separator, *empty])}

    def layout_after(directive: str) -> LogLayout | None:
        for setting in said:
            if found := re.match(setting, directive):
                said[setting] = re.sub(r"\\x([0-9a-f]{2})", lambda x: chr(int(x[1], 16)), found[1])
        if not (fields := re.match(header["fields"], directive)):
            return None
        splitter = _splitter(fields[1], said[separator["set_by"]] if separator else None)
        layout = layout_with(declared, splitter, file.first_bytes.decode("utf-8", "replace"))
        if not (layout.meanings.has_urls or file.options.columns or file.options.url_template):
            lacking = " and ".join(listed(each)[0] for each in declared.needs)
            raise file.broken(
                f"its {header['noun']} has no {lacking or listed(declared.url['target'])[0]}",
                f"Give --column or --url-template, which can name: "
                f"{', '.join(splitter.names)[:500]}.",
            )
        return replace(layout, empty=[said[each["set_by"]] for each in empty] or layout.empty)

    directives = "|".join(f"^(?:{each})" for each in (header["fields"], *said))
    return headed_sections(file, directives, layout_after, header["noun"])


def headed_sections(
    file: InputFile,
    directive: str,
    layout_after: Callable[[str], LogLayout | None],
    noun: str,
    layout: LogLayout | None = None,
) -> Iterator[Section]:
    """Each line that matches `directive` may give the lines below it another layout."""
    for frame in line_frames(finished_blocks(file)):
        start = 0
        for end in [*frame["text"].str.contains(directive).arg_true(), frame.height]:
            lines = frame[start:end]
            if layout is None and (stray := lines.filter(~is_skipped("#")).head(1)).height:
                raise file.broken(
                    f"line {stray['line'][0]:,} comes before any {noun}",
                    "Put the log's own header above it.",
                )
            if lines.height:
                yield layout, lines
            if end < frame.height:
                above, layout = layout, layout_after(frame["text"][end]) or layout
                file.can_be_cut &= above in (None, layout)
                yield None, frame[end : end + 1]
            start = end + 1


def _splitter(fields: str, separator: str | None) -> Splitter:
    """With no separator named, any white space parts the fields, which may be in quotes."""
    names: Sequence[str] = fields.split(separator)
    if separator:
        return Separated(names, separator)
    return FirstThatFits(
        Separated(names, "\t", has_quotes=True),
        FirstThatFits(Separated(names, " ", has_quotes=True), Words(names)),
    )
