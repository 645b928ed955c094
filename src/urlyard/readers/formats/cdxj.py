"""CDXJ, the index of a web archive with a JSON object on each line."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from urlyard.readers.base import Entries
from urlyard.readers.declaration import WITH_FIELDS, Format, lines_like
from urlyard.readers.json.objects import decoded_fields
from urlyard.readers.logs.layout import LogLayout
from urlyard.readers.logs.meanings import Meanings
from urlyard.readers.logs.reading import Section, read_sections
from urlyard.readers.logs.splitters import FirstThatFits, Pattern
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.lines import line_frames
from urlyard.readers.url_parts.request_url import UrlPart

_ANY_LINE = (
    r"\s*(?P<urlkey>\S+)\s+(?P<timestamp>[0-9][0-9TZ:.-]{3,30})\s+(?:[a-z]+\s+)?(?P<json>\{.*)"
)
_LINE = FirstThatFits(
    Pattern(r"(?P<urlkey>[^ ]+) (?P<timestamp>[0-9]{14}) (?P<json>\{.*)"), Pattern(_ANY_LINE)
)
_KEY = r'[{,] ?"[A-Za-z][\w.-]{0,60}": ?[^\[{ ]'
_COMMON_NAMES = {"timestamp": "time", "length": "bytes", "mct": "mime", "hsc": "status"}
_MOST_KEYS = 200


@dataclass(frozen=True)
class _Line:
    names: Sequence[str]

    def split(self, lines: pl.Series, needed: Collection[str]) -> tuple[pl.Series, pl.DataFrame]:
        own = {"urlkey", "timestamp"}.intersection(needed)
        fits, fields = _LINE.split(lines, {"json", *own})
        keys = {name: (name,) for name in {"url", "uri", *needed} - own}
        fields = fields.drop("json").hstack(decoded_fields(fields["json"].fill_null("{}"), keys)[1])
        fields = fields.with_columns(url=pl.coalesce("url", "uri"))
        return fits & fields["url"].is_not_null(), fields.select(needed)


def read_cdxj(file: InputFile) -> Iterator[Entries]:
    return read_sections(file, _sections(file))


def _sections(file: InputFile) -> Iterator[Section]:
    """Keys may turn up late, such as those of a redirect or a revisit."""
    names = dict.fromkeys(["urlkey", "timestamp", "url"])
    layout = None
    for lines in line_frames(file.blocks()):
        count = len(names)
        if layout is None or file.options.wants_cell:
            records = lines["text"].filter(~lines["text"].str.contains("^[!@]"))
            sample = records if file.options.wants_cell else records.head(1000)
            found = sample.str.extract_all(_KEY).explode().drop_nulls().unique(maintain_order=True)
            keys = (key.split('"')[1] for key in found)
            names |= {key: None for key in keys if key != "uri" and len(names) < _MOST_KEYS}
        if layout is None or len(names) > count:
            common = {name: usual for name, usual in _COMMON_NAMES.items() if name in names}
            meanings = Meanings({UrlPart.URL: "url"}, common, utc=["timestamp"])
            layout = LogLayout("a CDXJ", _Line(list(names)), meanings, skip="[#!@]")
        yield layout, lines


CDXJ = Format(
    ("cdxj",),
    "The original URL",
    read_cdxj,
    lines_like(_ANY_LINE),
    options=WITH_FIELDS,
    can_be_cut=True,
)
