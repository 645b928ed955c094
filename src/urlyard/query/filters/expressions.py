"""Regular expressions, as --match and --where take them."""

import math
import re
from collections.abc import Iterable, Sequence

from urlyard.errors import UsageError
from urlyard.query.sql.templates import analysis, any_of
from urlyard.store.statement import Sql
from urlyard.support.escape import escape

# RE2 is slow once an expression outgrows its memory.
_JOINED_AT_MOST = 200
# A group's name may not come twice, and \Q runs to the end.
_STANDS_ALONE = re.compile(r"\(\?P?<|\\Q")
_COUNT = re.compile(r"[{,]([0-9]{1,4}),?}")
_MOST_REPEATS = 1000
# Bytes of text times the size of an expression. At worst, 2,048 times this takes half a second.
_WORK_A_VALUE = 50_000


def regular_expressions(terms: Iterable[str]) -> list[str]:
    """As they meet stored text. One that RE2 refuses is a `UsageError`."""
    import duckdb

    patterns = [term if term.isprintable() else escape(term) for term in terms]
    with duckdb.connect() as checker:
        for pattern in patterns:
            try:
                checker.execute("SELECT regexp_matches('', ?)", [pattern]).fetchall()
            except duckdb.Error as error:
                cause = str(error).partition("Error: ")[2].partition("\n")[0]
                raise UsageError(
                    f"{pattern!r} is not a regular expression ({cause}). "
                    "Use RE2 syntax, which has no look-around or back-references."
                ) from None
    return patterns


def matches_any(text: Sql, patterns: Sequence[str]) -> Sql:
    """Many are joined, so that a text is read once for them all."""
    alone = [each for each in patterns if len(patterns) == 1 or _STANDS_ALONE.search(each)]
    others = [f"(?:{each})" for each in patterns if each not in alone]
    groups = [others[n : n + _JOINED_AT_MOST] for n in range(0, len(others), _JOINED_AT_MOST)]
    return any_of(_search(text, group) for group in [*([each] for each in alone), *groups])


def _search(text: Sql, patterns: Sequence[str]) -> Sql:
    """DuckDB can be stopped only between batches of 2,048 values, whatever each one costs.

    So a text whose search might be slow is padded with NULLs, until few of them fill a batch.
    """
    return analysis(
        """CASE WHEN strlen({text}) < {step} THEN regexp_matches({text}, {pattern})
        ELSE list_transform(list_resize([{text}], least(2048, 1 + strlen({text}) // {step})),
                            lambda searched: regexp_matches(searched, {pattern}))[1] END""",
        text=text,
        pattern="|".join(patterns),
        step=1 + _WORK_A_VALUE // (1 + sum(map(_size, patterns))),
    )


def _size(pattern: str) -> int:
    """At least its length with each counted repeat written out. RE2 may do as much for a byte."""
    counts = (max(1, int(count)) for count in _COUNT.findall(pattern))
    return len(pattern) * min(_MOST_REPEATS, math.prod(counts))
