"""Exact deduplication of a column of strings, in first-seen order."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Distinct:
    is_first: pl.Series
    """For each row, whether no earlier row has its value."""
    repeats: pl.DataFrame
    """Each other `row`, with the `first` row that has its value."""

    def numbers(self) -> pl.Series:
        """For each row, its value's position among the distinct values."""
        numbers = self.is_first.cum_sum() - 1
        return numbers.scatter(self.repeats["row"], numbers.gather(self.repeats["first"]))


def find_distinct(values: pl.Series) -> Distinct:
    """Sorting integers is several times quicker than a hash table of strings.

    So each row's key is part of its value's hash, then its row number. The hash only proposes
    pairs: each is compared as text, and those that differ are grouped again by text.
    """
    span = 1 << values.len().bit_length()
    key, row, first = pl.col("key"), pl.col("row"), pl.col("first")
    starts_run = (key // span).ne_missing((key // span).shift())
    pairs = (
        values.to_frame()
        .lazy()
        .select(key=pl.first().hash() // span * span + pl.int_range(pl.len(), dtype=pl.UInt64))
        .sort("key")
        .select(row=(key % span).cast(pl.UInt32), starts_run=starts_run)
        .with_columns(first=pl.when("starts_run").then(row).forward_fill())
        .filter(~pl.col("starts_run"))
        .select(row, first)
        .collect()
    )
    differs = values.gather(pairs["row"]) != values.gather(pairs["first"])
    if differs.any():
        clashes = pairs.filter(differs)
        regrouped = clashes.with_columns(value=values.gather(clashes["row"])).select(
            row, first=row.min().over("value")
        )
        pairs = pl.concat([pairs.filter(~differs), regrouped.filter(row != first)])
    is_first = pl.repeat(True, values.len(), eager=True).scatter(pairs["row"], False)
    return Distinct(is_first, pairs)
