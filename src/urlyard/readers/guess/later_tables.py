"""Noticing a second table below the URLs, as Google Analytics writes one for each chart."""

from itertools import groupby

from urlyard.parse.secrets import excerpt
from urlyard.parse.typed import trim
from urlyard.readers.guess.doubt import DoubtError
from urlyard.readers.guess.likeness import fold, likeness
from urlyard.readers.guess.separator import MARKS
from urlyard.readers.streams.csv_records import records_in
from urlyard.readers.streams.input_file import InputFile

_ROWS_TRIED = 20


def require_one_table(file: InputFile) -> None:
    """Of a file in which each table has comments above it. Its rows would pass for the URLs'."""
    if not file.first_bytes.startswith(b"#"):
        return
    lines = ((number, line) for number, line in enumerate(file.head_lines(), 1) if trim(line))
    first: list[str] = []
    for is_comment, run in groupby(lines, lambda each: each[1].startswith("#")):
        numbers, texts = zip(*run, strict=True)
        if is_comment or len(texts) < 2:
            continue
        mark = max(MARKS, key=texts[0].count)
        names, *rows = (each.cells or [] for each in records_in(texts[:_ROWS_TRIED], mark))
        if not (_are_names(names) and rows and len(rows[0]) == len(names)):
            continue
        if not first:
            first = names if any(likeness(cell) for row in rows for cell in row) else []
        elif [*map(fold, names)] != [*map(fold, first)]:
            raise DoubtError(
                f"{file.name} has a second table at line {numbers[0]:,}, "
                f"headed {excerpt(texts[0], 60)!r}",
                "Split the file there, and load the piece that has the URLs.",
            )


def _are_names(cells: list[str]) -> bool:
    return len(cells) > 1 and all(trim(each)[:1].isalpha() and not likeness(each) for each in cells)
