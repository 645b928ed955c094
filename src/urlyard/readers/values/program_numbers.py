"""Numbers that a program wrote, whose point can only be a decimal point."""

from dataclasses import replace

import polars as pl

from urlyard.readers.base import Cells, Header, Text

_LIKE_THOUSANDS = r"^-?[0-9]{1,3}\.[0-9]{3}$"
_NUMBER = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?$"
_EXACT_LENGTH = 16


def typed(cells: Cells, values: pl.Series) -> Cells:
    """The text of each cell that has no value stays, as a misfit."""
    if values.null_count() == cells.values.null_count():
        return Cells(cells.header, values)
    return Cells(cells.header, values, cells.values.set(values.is_not_null(), None))


def from_json(header: Header, texts: pl.Series, unquoted: pl.Series | None) -> Cells:
    """From the text of all of a field's values, and of its numbers and booleans alone."""
    if unquoted is None:
        return Cells(header, texts, text=Text.QUOTED)
    truths = unquoted.replace_strict({"true": True, "false": False}, default=None)
    values = unquoted.cast(pl.Int64, strict=False)
    is_fraction = unquoted.str.contains("[0-9][.eE]").fill_null(False)
    if truths.count() * 2 > unquoted.count():
        values = truths
    elif is_fraction.any():
        is_exact = is_fraction | (unquoted.str.len_bytes() < _EXACT_LENGTH).fill_null(False)
        values = unquoted.set(~is_exact, None).cast(pl.Float64, strict=False)
        values = values.set(values.is_infinite().fill_null(False), None)
    return replace(typed(Cells(header, texts), values), text=Text.QUOTED)


def with_fractions(cells: Cells) -> Cells:
    """As floats, if as text some would be in doubt. Other text shows its own type."""
    return as_floats(cells) if is_like_thousands(cells.values).any() else cells


def is_like_thousands(texts: pl.Series) -> pl.Series:
    return texts.str.contains(_LIKE_THOUSANDS)


def as_floats(cells: Cells) -> Cells:
    texts = cells.values
    is_fraction = texts.str.contains(".", literal=True)
    fits = texts.str.contains(_NUMBER) & (is_fraction | (texts.str.len_bytes() < _EXACT_LENGTH))
    return typed(cells, texts.set(~fits.fill_null(False), None).cast(pl.Float64))
