"""A batch of entries to URLs and rejects, by the quickest path that is certain."""

from dataclasses import dataclass, replace
from enum import Flag, auto

import polars as pl

from urlyard.parse import typed, vectorised, whatwg
from urlyard.parse.entry import (
    MAX_URL_BYTES,
    REJECT_TEXT_BYTES,
    Reason,
    Rejected,
    Rules,
    parse_entry,
)
from urlyard.support.escape import escape, unescape

MAX_LINE_BYTES = MAX_URL_BYTES + 4096
"""Room for the longest URL and its padding. A longer line is one reject."""
MAX_ROW_BYTES = 16 * 1024 * 1024
"""The same for a row of CSV or JSON Lines, which may hold a whole page's text."""

# Nothing to trim, split, unescape or refang: these go straight to the WHATWG parser.
_UNSAFE = rf"\\\x00-\x20{vectorised.PADDING}"
_PLAIN = rf"^https?://[^/\[\]({{{_UNSAFE}]+(?:/[^{_UNSAFE}]*)?$"
BLANK = r"^[ \t]*$"
"""The usual blank lines, which need not be looked at one by one."""
_OUTCOME = pl.Schema(
    {
        "row": pl.UInt32(),
        "url": pl.String(),
        "spelling": pl.String(),
        "reason": pl.String(),
        "schemeless": pl.Boolean(),
    }
)
_Outcome = tuple[int, str | None, str | None, str | None, bool]


class Style(Flag):
    TYPED = auto()
    """A line that a person may have typed, holding any number of entries."""
    TYPED_CELL = auto()
    """The same in a table, where a path may start with `//`."""
    FIELD = auto()
    """Exactly one entry, written by a program."""
    CELL = auto()
    """The same in a table."""
    LINK = auto()
    """Exactly one entry, which is a relative reference if it has no scheme."""
    ROOTED = auto()
    """Added to another style: a path must start with `/` or `./`, even under a base."""

    @property
    def is_typed(self) -> bool:
        return bool(self & (Style.TYPED | Style.TYPED_CELL))


@dataclass(frozen=True)
class Parsed:
    """Each frame keeps the batch's order, and its columns other than `text`."""

    accepted: pl.DataFrame
    """With `url`, and `spelling` where that differs."""
    rejected: pl.DataFrame
    """With `reason` and `text`."""
    skipped: pl.DataFrame
    schemeless: int


def parse_batch(batch: pl.DataFrame, rules: Rules, style: Style = Style.TYPED) -> Parsed:
    """Parse the `text` column, which is under `urlyard.support.escape` and has no nulls."""
    if Style.ROOTED in style:
        rules, style = replace(rules, rooted_only=True), style & ~Style.ROOTED
    texts, carried = batch["text"], batch.drop("text")
    doubtful = (~vectorised.is_canonical(texts)).arg_true()
    if doubtful.is_empty():
        no_texts = texts.clear()
        return Parsed(
            accepted=carried.with_columns(url=texts, spelling=texts.clear(texts.len())),
            rejected=carried.clear().with_columns(reason=no_texts, text=no_texts),
            skipped=carried.clear(),
            schemeless=0,
        )
    outcomes = _settle(
        pl.DataFrame({"row": doubtful, "text": texts.gather(doubtful)}), rules, style
    )
    good = outcomes.filter(pl.col("url").is_not_null())
    bad = outcomes.filter(pl.col("reason").is_not_null())
    blank = outcomes.filter(pl.col("url").is_null(), pl.col("reason").is_null())
    return Parsed(
        accepted=_accepted(carried, texts, doubtful, good),
        rejected=carried[bad["row"]].with_columns(reason=bad["reason"], text=bad["spelling"]),
        skipped=carried[blank["row"]],
        schemeless=int(good["schemeless"].sum()),
    )


def clip(text: str) -> str:
    """What a reject keeps of its raw text, escaped."""
    head = _encode(text[:REJECT_TEXT_BYTES])
    if len(head) > REJECT_TEXT_BYTES:
        end = REJECT_TEXT_BYTES
        while end > REJECT_TEXT_BYTES - 3 and head[end] & 0xC0 == 0x80:
            end -= 1
        head = head[:end]
    return escape(head.decode("utf-8", "surrogateescape"))


def _encode(text: str) -> bytes:
    return unescape(escape(text)).encode("utf-8", "surrogateescape")


def _accepted(
    carried: pl.DataFrame, texts: pl.Series, doubtful: pl.Series, good: pl.DataFrame
) -> pl.DataFrame:
    """Put the settled entries back among the canonical ones, in reading order."""
    rows, is_kept = good["row"], pl.repeat(True, texts.len(), eager=True).scatter(doubtful, False)
    canonical, whole = is_kept.arg_true(), carried.with_columns(url=texts)
    if rows.is_duplicated().any():  # A line has several entries.
        whole = whole[pl.concat([canonical, rows]).sort()]
    else:
        whole = whole.filter(is_kept.scatter(rows, True))
    places = canonical.search_sorted(rows) + pl.int_range(rows.len(), eager=True)
    return whole.with_columns(
        url=whole["url"].scatter(places, good["url"]),
        spelling=texts.clear(whole.height).scatter(places, good["spelling"]),
    )


def _settle(entries: pl.DataFrame, rules: Rules, style: Style) -> pl.DataFrame:
    """The outcomes of entries that are not canonical as they stand, in row order."""
    bare_hosts = rules.base is None and style is not Style.LINK
    mended, rest = vectorised.mend(entries, rules, bare_hosts=bare_hosts)
    text, url = pl.col("text"), pl.col("url")
    is_plain = rest.select(text.str.contains(_PLAIN)).to_series()
    plain = rest.filter(is_plain)
    hrefs = pl.Series([whatwg.href(text) for text in plain["text"].to_list()], dtype=pl.String)
    is_good = hrefs.is_not_null() & ~vectorised.is_too_long(hrefs.fill_null(""))
    is_good &= plain["text"].str.len_bytes() <= MAX_LINE_BYTES
    is_blank = rest["text"].str.contains(BLANK)
    outcomes = [
        outcome
        for row, text in (
            *rest.filter(~is_plain & ~is_blank).rows(),
            *plain.filter(~is_good).rows(),
        )
        for outcome in _parse_text(row, unescape(text), rules, style)
    ]
    parsed = plain.with_columns(url=hrefs, schemeless=False).filter(is_good)
    quick = pl.concat([mended, parsed, rest.filter(is_blank)], how="diagonal").rename(
        {"text": "spelling"}
    )
    return (
        pl.concat([quick, pl.DataFrame(outcomes, schema=_OUTCOME, orient="row")], how="diagonal")
        .sort("row", maintain_order=True)
        .with_columns(spelling=pl.when(pl.col("spelling").ne_missing(url)).then("spelling"))
    )


def _parse_text(row: int, text: str, rules: Rules, style: Style) -> list[_Outcome]:
    if len(text) * 4 > MAX_LINE_BYTES and len(_encode(text)) > MAX_LINE_BYTES:
        return [(row, None, clip(text), Reason.LONG_URL.value, False)]
    entries = typed.split_line(text) if style.is_typed else [typed.trim(text)]
    link, cell = style is Style.LINK, style in (Style.CELL, Style.TYPED_CELL)
    outcomes: list[_Outcome] = []
    for entry in filter(None, entries):
        try:
            url, schemeless = parse_entry(entry, rules, link=link, cell=cell)
            outcomes.append((row, url, url if entry == url else escape(entry), None, schemeless))
        except Rejected as rejected:
            as_read = typed.trim(text) if len(entries) == 1 else entry
            outcomes.append((row, None, clip(as_read), rejected.reason.value, False))
    return outcomes or [(row, None, None, None, False)]
