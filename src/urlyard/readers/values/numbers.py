"""Numbers as people save them, to plain decimal digits with a point."""

from decimal import Decimal

import polars as pl

MOST_WHOLE_DIGITS = 18
"""In text. A longer run of digits is a code."""

WHOLE = rf"(?:0|-?[1-9][0-9]{{0,{MOST_WHOLE_DIGITS - 1}}})"
CURRENCIES = "$€£¥₹"
_SPACE = "[ \u00a0\u202f\u2009]"
PLAIN = rf"^(?:{WHOLE}|(?:-0|{WHOLE})\.[0-9]*[1-9])$"
# The digits and marks that East Asian keyboards type, U+FF01 to U+FF5E, mirror ASCII's.
_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
_FULL_WIDTH |= {"\u3000": " ", "\uffe5": "¥", "\uffe1": "£"}


def half_width(texts: pl.Series) -> pl.Series:
    """With full-width digits and marks as the usual ones, for reading a number or a time."""
    is_wide = texts.str.join().str.contains("[\uff01-\uff5e\uffe1\uffe5]").any()
    return texts.str.replace_many(_FULL_WIDTH) if is_wide else texts


def number_pattern(decimal: str) -> str:
    """Matches a whole cell. Digits with a leading zero are a code, and do not match."""
    mark, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = "|".join(
        [
            "0|[1-9][0-9]*",
            f"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+",
            f"[1-9][0-9]{{0,2}}(?:(?:{_SPACE}|['\u2019])[0-9]{{3}})+",
            *(["[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"] if decimal == "." else []),
        ]
    )
    exponent = "[eE](?:[-+]?[0-9]{1,2}|-[12][0-9]{2})"
    digits = f"(?:(?:{whole})(?:{mark}[0-9]+)?|{mark}[0-9]+)(?:{exponent})?"
    sign, before = "[-+\u2212]?", f"[{CURRENCIES}]{_SPACE}?"
    amount = f"(?:{before}{digits}|{digits}(?:{_SPACE}?(?:%|[{CURRENCIES}]))?)"
    # Accountants put a loss in brackets.
    return rf"^\s*(?:{sign}{amount}|{before}{sign}{digits}|\({amount}\))\s*$"


def read_numbers(texts: pl.Series, decimal: str | None) -> pl.Series:
    """Null where a cell is no number. With no `decimal`, also where the mark would matter."""
    rest = (~texts.str.contains(PLAIN if decimal == "." else f"^{WHOLE}$")).arg_true()
    if rest.is_empty():
        return texts
    others = texts.gather(rest)
    if decimal:
        numbers = _read(others, decimal)
    else:
        point, comma = _read(others, "."), _read(others, ",")
        numbers = pl.select(pl.when((point == comma).fill_null(True)).then(point.fill_null(comma)))[
            :, 0
        ]
    return texts.clone().scatter(rest, numbers)


def _read(texts: pl.Series, decimal: str) -> pl.Series:
    text = pl.first()
    bare = text.str.replace("[(\u2212]", "-").str.replace_all(f"[^-0-9eE{decimal}]", "")
    numbers = (
        texts.to_frame()
        .select(pl.when(text.str.contains(number_pattern(decimal))).then(bare))
        .to_series()
        .str.replace(",", ".", literal=True)
    )
    numbers = plain_digits(numbers)
    return numbers.to_frame().select(pl.when(text.str.contains(PLAIN)).then(text)).to_series()


def plain_digits(numbers: pl.Series) -> pl.Series:
    """Numbers as programs print them, with no exponent and no spare zeros."""
    if (rare := numbers.str.contains(r"[eE]|^-?\.").arg_true()).len():
        numbers.scatter(rare, [f"{Decimal(each):f}" for each in numbers.gather(rare)])
    return numbers.str.replace(r"\.0*$|(\.[0-9]*[1-9])0+$", "$1").replace("-0", "0")
