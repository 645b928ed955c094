"""The values of JSON Lines. Each line is parsed alone, so that a bad one costs only itself."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import polars as pl

from urlyard.parse.batch import BLANK, MAX_ROW_BYTES
from urlyard.parse.typed import trim
from urlyard.readers.base import Malformed
from urlyard.readers.batching import is_overlong
from urlyard.readers.json.values import (
    END,
    MAX_ROW_CELLS,
    START,
    Rows,
    Unquoted,
    Value,
    key_path,
    scalar_text,
    step,
)
from urlyard.readers.streams.input_file import MAX_DEPTH
from urlyard.support.escape import unescape

_decode = json.JSONDecoder(parse_int=Unquoted, parse_float=Unquoted, strict=False).decode


def line_values(frames: Iterable[pl.DataFrame]) -> Iterator[Value | Malformed | None]:
    rows = Rows()
    for frame in frames:
        filled = frame.filter(~frame["text"].str.contains(BLANK))
        yield from _values_in(filled, rows)
        yield from repeat(None, frame.height - filled.height)


def _values_in(lines: pl.DataFrame, rows: Rows) -> Iterator[Value | Malformed | None]:
    for number, text in lines.iter_rows():
        line = unescape(text)
        record = trim(line)
        values: list[Value | None] = []
        if is_overlong(line, MAX_ROW_BYTES):
            yield Malformed(number, "line over 16 MiB", line)
        elif not record or record[0] == "#":
            yield None
        else:
            try:
                _flatten(_decode(record), number, "", 0, values, rows)
            except ValueError:
                yield Malformed(number, "not valid JSON", line)
            except RecursionError:
                yield Malformed(number, f"JSON nests over {MAX_DEPTH} deep", line)
            else:
                yield from values or [None]


def _flatten(
    value: object,
    number: int,
    path: str,
    depth: int,
    values: list[Value | None],
    rows: Rows,
    may_be_row: bool = True,
) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, dict):
        values.append((number, path, START))
        for key, member in value.items():
            inner, is_url = step(path, key)
            if is_url:
                values.append((number, key_path(path), key))
            if isinstance(member, str):
                values.append((number, inner, member))
            else:
                _flatten(member, number, inner, depth + 1, values, rows, may_be_row=False)
        values.append((number, path, END))
    elif isinstance(value, list) and may_be_row and _is_row(value):
        values += rows.values(number, path, list(map(scalar_text, value)), START)
    elif isinstance(value, list):
        for item in value:
            _flatten(item, number, path, depth + 1, values, rows)
    else:
        values.append((number, path, scalar_text(value)))


def _is_row(items: Sequence[object]) -> bool:
    return len(items) <= MAX_ROW_CELLS and not any(isinstance(item, dict | list) for item in items)
