"""CDX, the index of a web archive: with a legend, or as a Wayback server gives it for any `fl=`."""

import re
from collections.abc import Iterator, Sequence

from urlyard.readers.base import Entries
from urlyard.readers.declaration import WITH_FIELDS, Evidence, Format
from urlyard.readers.logs.headers import headed_sections
from urlyard.readers.logs.layout import LogLayout
from urlyard.readers.logs.meanings import Meanings
from urlyard.readers.logs.reading import read_sections
from urlyard.readers.logs.splitters import (
    FirstThatFits,
    Pattern,
    Separated,
    Splitter,
    Words,
    with_spaces,
    words,
)
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.url_parts.request_url import UrlPart

_LEGEND = r"^\s*CDX(?:\s+[A-Za-z])+\s*$"
_LETTERS = {
    "N": "urlkey", "A": "urlkey", "b": "timestamp", "a": "original", "m": "mimetype",
    "s": "statuscode", "k": "digest", "r": "redirect", "M": "robotflags", "S": "length",
    "V": "offset", "g": "filename", "e": "address",
}  # fmt: skip
_COMMON_NAMES = {"timestamp": "time", "mimetype": "mime", "statuscode": "status", "length": "bytes"}
# With no legend, each column is the first of these that its values fit and that is still free.
_SHAPES = {
    "timestamp": r"(?:19|20)\d{12}(?:\d{3})?",
    "original": r"(?i:https?|ftp)://.+",
    "urlkey": r"[^\s/()]+,[^\s/()]*\)/.*",
    "statuscode": r"20[0-46]|30[0-478]|4(?:0[0-9]|1[04-6]|29|51)|50[0-4]|52\d",
    "mimetype": r"(?:application|audio|font|image|multipart|text|video|warc)/.+|unk|unknown",
    "digest": r"(?:sha1:)?[A-Z2-7]{32}",
    "length": r"\d+",
    "offset": r"\d+",
    "filename": r".+\.w?arc(?:\.gz|\.zst)?",
    "redirect": r"(?i:https?)://.+",
}
# A space in the URL would push the status out of its place.
_USUAL_HEAD = (
    r"\s*(?P<urlkey>\S+)\s+(?P<timestamp>[0-9]{14,17})\s+(?P<original>[^\s{]+)\s+"
    r"(?P<mimetype>\S+)\s+(?P<statuscode>[0-9]{3}|-)\s+(?P<digest>\S+)"
)
_HAS_URL_OR_KEY = r"(?i)(?:\S+ )*?(?:https?://|ftp://|\S+\)/)"
_OTHER_SEPARATOR = r'.*(?:\t| \{?"|, )'
_MOST_FIELDS = 20
_WHOLE_URL_AND_NUMBER = r"\S+(?:/|\.[a-z]{2,5}) \d{3,}$"
_USUAL_TAILS = {
    7: ["length"],
    9: ["redirect", "offset", "filename"],
    10: ["redirect", "robotflags", "offset", "filename"],
    11: ["redirect", "robotflags", "length", "offset", "filename"],
}


def read_cdx(file: InputFile) -> Iterator[Entries]:
    def layout_after(legend: str) -> LogLayout:
        return _layout(_by_name([_LETTERS.get(each, each) for each in legend.split()[1:]]), file)

    lines = file.first_lines
    first = _layout(_inferred(lines), file) if lines and not re.match(_LEGEND, lines[0]) else None
    sections = headed_sections(file, _LEGEND, layout_after, "legend", first)
    return read_sections(file, sections, is_log=False)


def _layout(splitter: Splitter, file: InputFile) -> LogLayout:
    if "original" not in splitter.names:
        raise file.broken(
            "it is a CDX index without the original URLs",
            "Ask for them with fl=original, or index it with field `a`.",
        )
    common = {name: usual for name, usual in _COMMON_NAMES.items() if name in splitter.names}
    meanings = Meanings({UrlPart.URL: "original"}, common, utc=["timestamp"])
    return LogLayout("a CDX", splitter, meanings)


def _by_name(names: Sequence[str]) -> Splitter:
    return FirstThatFits(Separated(names, " "), Words(names))


def _inferred(lines: Sequence[str]) -> Splitter:
    names = _column_names(lines)
    places = {name: at for at, name in enumerate(Pattern(_USUAL_HEAD).names)}
    is_in_order = all(places.get(name, at) == at for at, name in enumerate(names))
    if (
        is_in_order
        and "length" not in names[:4] + names[5:6]
        and any(re.match(_USUAL_HEAD, line) for line in lines)
    ):
        usual = Pattern(_USUAL_HEAD, words(*_USUAL_TAILS.get(len(names), ["extra"])))
        quick = with_spaces(usual.head.replace(r"\s*", ""))
        return FirstThatFits(Pattern(quick, usual.tail), usual)
    if (
        names[1:3] == ["timestamp", "column_3"] and "original" not in names
    ):  # Old indexes drop the scheme.
        names[2] = "original"
    return _by_name(names)


def _column_names(lines: Sequence[str]) -> list[str]:
    rows = [line.split(maxsplit=_MOST_FIELDS) for line in lines]
    width = max(map(len, rows), key=[len(row) for row in rows].count)
    names: list[str] = []
    for column in zip(*(row for row in rows if len(row) == width), strict=True):
        filled = [value for value in column if value != "-"]
        fitting = (
            name
            for name, shape in _SHAPES.items()
            if name not in names
            and sum(bool(re.fullmatch(shape, value)) for value in filled) > 0.7 * len(filled)
        )
        names.append(next(fitting, f"column_{len(names) + 1}"))
    return names


def _share(lines: Sequence[str], pattern: str) -> float:
    return sum(map(bool, map(re.compile(pattern).match, lines))) / len(lines)


def _signature(file: InputFile) -> Evidence:
    lines = file.first_lines
    if not lines:
        return Evidence.NONE
    if re.match(_LEGEND, lines[0]):
        return Evidence.MARK
    if _share(lines, _USUAL_HEAD) >= 0.25:
        return Evidence.LINES
    has_other_separator = any(re.match(_OTHER_SEPARATOR, line) for line in lines)
    if has_other_separator or _share(lines, _HAS_URL_OR_KEY) < 0.5:
        return Evidence.NONE
    names = _column_names(lines)
    known = _SHAPES.keys() & names
    # A number after a URL may be the rest of its path, unless that has plainly ended.
    are_lengths = known == {"original", "length"} and (
        file.ending == "cdx" or _share(lines, _WHOLE_URL_AND_NUMBER) > 0.5
    )
    has_own_field = known - {"original", "length", "offset", "redirect"}
    is_telling = are_lengths or (has_own_field and known & {"original", "urlkey"})
    others = len(names) - len(known)
    is_mostly_known = not others or (others < len(known) and "timestamp" in known)
    return Evidence.LINES if is_telling and is_mostly_known else Evidence.NONE


CDX = Format(
    ("cdx",),
    "The original URL, with a legend or for any `fl=`",
    read_cdx,
    _signature,
    options=WITH_FIELDS,
    can_be_cut=True,
)
