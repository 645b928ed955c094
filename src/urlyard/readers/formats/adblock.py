"""Adblock Plus, uBlock Origin and AdGuard lists: the rules that block a whole host."""

import re
from collections.abc import Iterator

import polars as pl

from urlyard.parse.batch import Style
from urlyard.parse.suffixes import SuffixRules
from urlyard.readers.base import Entries
from urlyard.readers.declaration import Evidence, Format
from urlyard.readers.formats.hosts_file import as_host
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.lines import line_frames

_HOST = r"([\w-]+(?:\.[\w-]+)+)"
_WHOLE_HOST = rf"^\s*\|\|{_HOST}(?:\^\|?|[\^/]\*?)(?:\$.*)?\s*$"
# With nothing to end it, this may be only the start of a host, or a file's name.
_MAY_BE_A_HOST = rf"^\s*(?:\|\|)?{_HOST}\|?(?:\$[^$]*)?\s*$"
# With one of these options, a rule alters a request or cancels another rule, and blocks nothing.
_NOT_BLOCKING = (
    r"(?i)[$,](?:badfilter|cookie|csp|dnsrewrite|header|hls|inline-font|inline-script|jsonprune"
    r"|permissions|queryprune|redirect-rule|referrerpolicy|removeheader|removeparam|replace"
    r"|ur[il]transform|urlskip|xmlprune)(?:[=,]|\s*$)"
)
_HEADER = r"(?i)\[(?:adblock|adguard|ublock)[^\]]*\]$"
_RULE = r"\|\||@@|[\w.,~*-]+#[@?$%]*#"


def read_adblock(file: InputFile) -> Iterator[Entries]:
    text, top_level_domains = pl.col("text"), list(SuffixRules.bundled().top_level_domains)
    for frame in line_frames(file.blocks()):
        rules = frame.filter(~text.str.contains(_NOT_BLOCKING))
        name = text.str.extract(_MAY_BE_A_HOST)
        is_host = name.str.extract(r"([^.]+)$").str.to_lowercase().is_in(top_level_domains)
        host = text.str.extract(_WHOLE_HOST).fill_null(pl.when(is_host).then(name))
        hosts = rules.with_columns(as_host(host, file).alias("text"))
        hosts = hosts.drop_nulls()
        yield Entries(hosts, Style.FIELD, skipped=frame.height - hosts.height)


def _signature(file: InputFile) -> Evidence:
    first = file.first_lines
    if first and re.match(_HEADER, first[0]):
        return Evidence.MARK
    # The comments at the top may be long, and the first rules may be bare parts of paths.
    is_titled = bool(first) and first[0].startswith("!")
    lines = file.head_lines()[:5000] if is_titled else first
    rules = sum(map(bool, map(re.compile(_RULE).match, lines)))
    return Evidence.LINES if rules and (is_titled or rules * 2 > len(lines)) else Evidence.NONE


ADBLOCK = Format(
    ("adblock",),
    "The host of each rule that blocks a whole host",
    read_adblock,
    _signature,
    label="Adblock list",
)
