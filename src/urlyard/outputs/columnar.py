"""Whole columns as text. Polars spells the plain cells, and Python each distinct other one."""

import io
from collections.abc import Callable
from datetime import datetime
from functools import reduce
from itertools import chain
from operator import or_
from typing import Any

import polars as pl

from urlyard.outputs.cells import cell_text
from urlyard.outputs.text import LineFormat
from urlyard.support.stream import Columns, ValueType, ZonedTime


def frame_lines(frame: pl.DataFrame, columns: Columns, format: LineFormat) -> bytes:
    """The same bytes as `format.lines` gives."""
    cells = [_cells(*column, format) for column in zip(frame, columns.values(), strict=True)]
    first, *between, last = format.around
    # Joining is slower than letting the writer put a separator between the cells.
    if first or last:
        pieces = chain([first], *zip(cells, [*between, last], strict=True))
        cells, between = [pl.select(pl.concat_str(map(pl.lit, pieces))).to_series()], []
    # Not straight to the file, whose errors (a closed pipe, a full disk) polars would blur.
    out = io.BytesIO()
    pl.DataFrame({str(place): each for place, each in enumerate(cells)}).write_csv(
        out, include_header=False, separator=[*between, ","][0], quote_style="never"
    )
    return out.getvalue()


def _cells(values: pl.Series, declared: ValueType, format: LineFormat) -> pl.Series:
    if declared in (int, float, bool, list):
        cells = _typed_text(values, declared, format.cell)
    else:
        texts = column_text(values, declared)
        plain = format.quote + texts + format.quote if format.quote else texts
        cells = _mended(
            plain, texts, reduce(or_, map(texts.str.contains, format.special)), format.cell
        )
    # The writer leaves a null empty.
    return cells.fill_null(null) if (null := format.cell(None)) else cells


def column_text(values: pl.Series, declared: ValueType) -> pl.Series:
    """As `cell_text` gives them, but null stays null."""
    if declared is datetime:
        return _iso(values)
    if isinstance(declared, ZonedTime):
        in_utc = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        if declared.is_utc:
            return _iso(in_utc) + "Z"
        # Polars has zone rules of its own, which may be older or newer than the machine's.
        return _mended(_iso(in_utc), in_utc, in_utc.is_not_null(), declared.text)
    return _typed_text(values, declared, cell_text)


def _typed_text(values: pl.Series, declared: ValueType, text_of: Callable[[Any], str]) -> pl.Series:
    if declared is list:
        blanks = pl.repeat(None, len(values), dtype=pl.String, eager=True)
        return _mended(blanks, values, values.is_not_null(), text_of)
    if declared is float:
        has_exponent = ~values.abs().is_between(1e-4, 1e15) & (values != 0)
        return _mended(values.cast(pl.String), values, has_exponent, text_of)
    return values.cast(pl.String)


def _iso(times: pl.Series) -> pl.Series:
    return times.dt.to_string("%Y-%m-%dT%H:%M:%S%.6f").str.strip_suffix(".000000")


def _mended(
    texts: pl.Series, values: pl.Series, is_wrong: pl.Series, text_of: Callable[[Any], str]
) -> pl.Series:
    places = is_wrong.arg_true()
    if places.is_empty():
        return texts
    wrong = values.gather(places).to_frame("value")
    distinct = wrong.unique()
    spelled = distinct.with_columns(text=pl.Series(map(text_of, distinct["value"].to_list())))
    mended = wrong.join(spelled, on="value", how="left", maintain_order="left")["text"]
    return texts.clone().scatter(places, mended)
