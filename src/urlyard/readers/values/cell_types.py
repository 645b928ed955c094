"""Whether a column holds numbers, times, dates, booleans or text, and how its file spells them.

A column comes as typed values, as text, or as both. Each batch adds to its evidence, which is
judged once the file has been read, since the last row may be the one that settles it.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import polars as pl

from urlyard.readers.base import Text
from urlyard.readers.values import numbers, times
from urlyard.readers.values.clocks import CLOCKS, Clock
from urlyard.readers.values.times import TimeStyle

CellType = Literal["number", "time", "date", "boolean", "text"]
Evidence = Counter[str]
"""How many cells show each sign."""

TIME_TEXT = "%Y-%m-%d %H:%M:%S%.6f"
_LONGEST_VALUE = 80
_NO_VALUE = (
    r"(?i)^\s*(?:[-\u2013\u2014?.]*|n/?a|n\.a\.|nan|-?inf|nat|null|none|nil|\\N|#[a-z/0]+[!?]?)\s*$"
)
_CODE = rf"^\s*[-+]?(?:0[0-9]+|[0-9]{{{numbers.MOST_WHOLE_DIGITS + 1},}})\s*$"
# With three digits after it, the point may mark thousands.
_PLAIN_FRACTION = rf"^{numbers.WHOLE}\.(?:[0-9]{{1,2}}|[0-9]{{4,}})$"
_ISO_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}:[0-9]{2})?$"
_IPV4 = r"^(?:[12][0-9]{2}|[0-9]{1,2})(?:\.[0-2][0-9]{2}){3}$"
# A version, a part's number or a telephone number: `1.10`, `12E3`, `+15550100`.
_LIKE_A_NAME = r"^\+?[0-9]+(?:[.eE][0-9]+)?$"
# A few cells that disagree are slips. More show that the column is not of one kind.
_SLIPS = 0.02


@dataclass(frozen=True)
class Spelling:
    """None where the file leaves it open. Cells that depend on it are then not read."""

    decimal: str | None
    time: TimeStyle


def weigh(
    values: pl.Series, files: pl.Series, time_format: str | None, text: Text = Text.UNTYPED
) -> dict[int, Evidence]:
    """The evidence of one batch of a column, for each number in `files`."""
    cell = pl.col("cell")
    cells = pl.DataFrame({"file": files, "cell": values}).drop_nulls()
    every = cell.is_not_null()
    signs = {"filled": every}
    if clock := CLOCKS.get(time_format or ""):
        return _with_counts(cells, clock, text)
    if values.dtype != pl.String:
        return _count(cells, signs | _typed_signs(values.dtype))
    found = _count(cells, signs | ({"declared": every} if text is Text.DECLARED else {}))
    short = cells.filter(cell.str.len_bytes() <= _LONGEST_VALUE)
    short = short.with_columns(cell=numbers.half_width(short["cell"]))
    if time_format:
        is_told = times.as_spelled(short["cell"], TimeStyle(format=time_format)).is_not_null()
        told = ["times", "formatted", *(["zoneless"] * ("z" not in time_format.lower()))]
        _add(found, _count(short.filter(is_told), dict.fromkeys(told, every)))
        short = short.filter(~is_told)
    kinds: tuple[tuple[str, Callable[[], dict[str, pl.Expr]]], ...] = (
        # The usual spellings come first, since they need few of the tests below.
        (f"^{numbers.WHOLE}$", lambda: {"numbers": every, "stamps": times.is_stamp(cell)}),
        (_PLAIN_FRACTION, partial(_fraction_signs, text)),
        (_ISO_TIME, lambda: {"times": every, "zoneless": every}),
        (
            f"{numbers.number_pattern('.')}|{numbers.number_pattern(',')}|{_CODE}",
            partial(_number_signs, text),
        ),
        (times.time_pattern(), lambda: times.time_signs(cell)),
        (_NO_VALUE, lambda: {"blanks": every}),
    )
    for pattern, meaning in kinds:
        if short.height and (matches := short["cell"].str.contains(pattern)).any():
            _add(found, _count(short.filter(matches), meaning()))
            short = short.filter(~matches)
    return found


def _with_counts(cells: pl.DataFrame, clock: Clock, text: Text) -> dict[int, Evidence]:
    """Any count is a time in the column of that name, but only a likely one is in another."""
    every = pl.col("cell").is_not_null()
    is_likely = clock.is_likely(cells["cell"])
    found = _count(cells.filter(is_likely), dict.fromkeys(("filled", "times", "formatted"), every))
    others = cells.filter(~is_likely)
    for file, evidence in weigh(others["cell"], others["file"], None, text).items():
        evidence["stamps"] = evidence["formatted"] = evidence["numbers"] + evidence["codes"]
        found.setdefault(file, Evidence()).update(evidence)
    return found


def weigh_texts(texts: Sequence[str]) -> Evidence:
    """The evidence of a few cells."""
    cells = pl.Series([text or None for text in texts], dtype=pl.String)
    return weigh(cells, pl.zeros(len(cells), pl.UInt32, eager=True), None).get(0, Evidence())


def can_be_read_two_ways(evidence: Evidence) -> bool:
    return any(evidence[sign] for sign in ("open_points", "open_commas", "open_dates"))


def judge(evidence: Evidence, *, digits_are_times: bool, codes_are_text: bool) -> CellType:
    """The kind of most cells, leaving aside those such as `n/a`."""
    half = (evidence["filled"] - evidence["blanks"]) / 2
    if evidence["booleans"] > half:
        return "boolean"
    if evidence["times"] + evidence["stamps"] * digits_are_times > half:
        return "date" if evidence["dates"] == evidence["times"] and not digits_are_times else "time"
    if codes_are_text and evidence["codes"] > _SLIPS * evidence["numbers"]:
        return "text"
    if sum(bool(evidence[sign]) for sign in numbers.CURRENCIES) > 1:
        return "text"
    return "number" if evidence["numbers"] + evidence["codes"] > half > 0 else "text"


def is_meant_as_text(evidence: Evidence, cell_type: CellType) -> bool:
    """Whether a typed file says that cells which look like numbers or times are text."""
    is_declared = evidence["declared"] * 2 > evidence["filled"]
    return is_declared or (cell_type == "number" and evidence["respelled"] > 0)


def number_range(evidence: Evidence) -> dict[str, object]:
    """What a typed file's numbers need, beyond what numbers in text do."""
    needs = ("floats", "long_integers", "vast_floats")
    return {need: True for need in needs if evidence[need]}


def decimal_mark(own: Evidence, file: Evidence) -> str | None:
    """By the column's own cells, else by the file's other columns of numbers."""
    for evidence in (own, file):
        if evidence["point"] or evidence["comma"]:
            return {True: ".", False: ",", None: None}[_vote(evidence["point"], evidence["comma"])]
    return None if own["open_points"] or own["open_commas"] else "."


def day_is_first(own: Evidence, file: Evidence) -> bool | None:
    for evidence in (own, file):
        if evidence["day_first"] or evidence["month_first"]:
            return _vote(evidence["day_first"], evidence["month_first"])
    # No country puts the month first in 03.04.2026.
    return True if own["dotted_dates"] == own["open_dates"] > 0 else None


def open_question(evidence: Evidence, cell_type: CellType, spelling: Spelling) -> dict[str, object]:
    """What a column's cells depend on, if anything, and the answer. None leaves them ambiguous."""
    if cell_type == "number" and evidence["open_points"] + evidence["open_commas"]:
        return {"mark": spelling.decimal}
    if cell_type == "time" and evidence["open_dates"]:
        return {"day_first": spelling.time.day_first}
    return {}


def read_cells(values: pl.Series, cell_type: CellType, spelling: Spelling) -> pl.Series:
    """Times, or else canonical text or integers. Null for each cell that does not fit."""
    if cell_type == "text":
        return as_text(values)
    kind = values.dtype
    if kind == pl.String:
        values = numbers.half_width(values)
    if cell_type == "boolean":
        words = as_text(values).str.to_lowercase()
        return words.set(~words.is_in(["true", "false"]).fill_null(True), None)
    if cell_type == "date":
        return as_text(values if kind == pl.Date else values.clear(len(values)))
    if cell_type == "time" and kind.is_temporal():
        moments = values.cast(pl.Datetime("us")) if kind == pl.Date else values
        return times.in_utc(moments, spelling.time.zone)
    if cell_type == "time":
        return times.read_times(as_text(values), spelling.time)
    if kind.is_float():
        return numbers.plain_digits(values.cast(pl.String))
    return values if kind.is_integer() else numbers.read_numbers(as_text(values), spelling.decimal)


def as_text(values: pl.Series) -> pl.Series:
    if values.dtype == pl.Datetime:
        zone = "Z" if getattr(values.dtype, "time_zone", None) else ""
        return values.dt.strftime(f"%Y-%m-%dT%H:%M:%S%.f{zone}")
    texts = values.cast(pl.String)
    return texts.str.strip_suffix(".0") if values.dtype.is_float() else texts


def _typed_signs(kind: pl.DataType) -> dict[str, pl.Expr]:
    cell, every = pl.col("cell"), pl.col("cell").is_not_null()
    if kind == pl.Boolean:
        return {"booleans": every}
    if kind == pl.Date:
        return dict.fromkeys(("times", "dates", "zoneless"), every)
    if isinstance(kind, pl.Datetime):
        return dict.fromkeys(("times",) if kind.time_zone else ("times", "zoneless"), every)
    limit = 10**numbers.MOST_WHOLE_DIGITS
    is_long = (cell >= limit) | (cell <= -limit)
    signs = {"numbers": every, "stamps": (cell >= 1e7) | cell.is_between(30_000, 60_000)}
    if kind.is_float():
        return signs | {"floats": every, "vast_floats": is_long}
    return signs | {"long_integers": is_long}


def _number_signs(meant: Text) -> dict[str, pl.Expr]:
    text = pl.col("cell")
    is_code = text.str.contains(_CODE)
    point, comma = (
        text.str.contains(numbers.number_pattern(mark)) & ~is_code & ~text.str.contains(_IPV4)
        for mark in ".,"
    )
    return {
        **_respelling(point | comma, meant),
        "numbers": point | comma,
        "codes": is_code,
        "stamps": times.is_stamp(text),
        "point": point & ~comma,
        "comma": comma & ~point,
        "open_points": point & comma & text.str.contains(".", literal=True),
        "open_commas": point & comma & text.str.contains(",", literal=True),
        **{sign: text.str.contains(sign, literal=True) for sign in numbers.CURRENCIES},
    }


def _fraction_signs(meant: Text) -> dict[str, pl.Expr]:
    every = pl.col("cell").is_not_null()
    signs = {"numbers": every, "point": every, "stamps": times.is_stamp(pl.col("cell"))}
    return signs | _respelling(every, meant)


def _respelling(is_number: pl.Expr, meant: Text) -> dict[str, pl.Expr]:
    if meant in (Text.UNTYPED, Text.DECLARED):
        return {}
    is_respelled = is_number & ~pl.col("cell").str.contains(numbers.PLAIN)
    if meant is Text.BY_HAND:
        is_respelled &= pl.col("cell").str.contains(_LIKE_A_NAME)
    return {"respelled": is_respelled}


def _vote(ayes: int, noes: int) -> bool | None:
    return ayes > noes if min(ayes, noes) <= _SLIPS * max(ayes, noes) else None


def _count(cells: pl.DataFrame, signs: dict[str, pl.Expr]) -> dict[int, Evidence]:
    flags = cells.lazy().select("file", **signs).collect()
    if cells.height and flags["file"][0] == flags["file"][-1]:
        return {flags["file"][0]: Counter({sign: int(flags[sign].sum()) for sign in signs})}
    sums = flags.group_by("file").sum()
    return {row.pop("file"): Counter(row) for row in sums.iter_rows(named=True)}


def _add(found: dict[int, Evidence], more: dict[int, Evidence]) -> None:
    for file, evidence in more.items():
        found[file].update(evidence)
