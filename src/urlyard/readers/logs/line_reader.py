"""From a batch of lines in one layout to entries, with the fields that the options ask for."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import chain

import polars as pl

from urlyard.errors import InputError
from urlyard.parse.batch import MAX_LINE_BYTES
from urlyard.parse.entry import Reason
from urlyard.readers.base import Cells, Entries, escaped_texts
from urlyard.readers.logs.joined_lines import JoinedLines
from urlyard.readers.logs.layout import FieldTexts, LogLayout, is_skipped
from urlyard.readers.logs.meanings import without_ports
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.together import Orders
from urlyard.readers.url_parts.built_urls import built_entries
from urlyard.readers.url_parts.request_url import Parts, UrlPart, request_targets, request_urls
from urlyard.readers.url_parts.url_template import UrlTemplate
from urlyard.readers.values.program_numbers import as_floats, is_like_thousands, typed
from urlyard.readers.values.times import with_years

_WHOLE_NUMBERS = ("status", "bytes")
_SYSLOG_TIME = r"[A-Z][a-z]{2} +[0-9]+ [0-9:.]+"
_ALWAYS_TEXT = ("method", "user", "referrer", "agent", "mime")


FileLines = tuple[InputFile, pl.DataFrame]


class LineReader:
    """For any number of files with the same layout and options."""

    def __init__(self, layout: LogLayout, first_file: InputFile) -> None:
        self.layout = layout
        self._options, self._first_name = first_file.options, first_file.name
        options, url = self._options, layout.meanings.url
        self._requested = {
            part: url[part]
            for part in (UrlPart.URL, UrlPart.REQUEST, UrlPart.TARGET)
            if part in url
        }
        self._template = UrlTemplate(options.url_template) if options.url_template else None
        self._places = list(map(self._named, self._template.names if self._template else ()))
        self._chosen = list(dict.fromkeys(map(self._named, options.columns))) or [None]
        """None stands for what was requested, here and in `_places`."""
        self.choices = [f'field "{self._common(name)}"' for name in self._chosen if name]
        self._all_headers = {
            name: options.header_of(name, self._common(name))
            for name in layout.cell_names
            if name not in self._chosen
        }
        wants = options.wants_cell
        self._headers = {
            name: each for name, each in self._all_headers.items() if wants and wants(each)
        }
        self._needed = [*self._headers, *filter(None, [*self._chosen, *self._places])]
        if None in self._chosen or None in self._places:
            self._needed += url.values()
        self.header_orders, self.entry_orders = Orders(self._headers_at_first), Orders(self.entries)

    def entries(self, parts: Sequence[FileLines]) -> list[Entries]:
        """Each part gives what it would if it were read alone."""
        joined = JoinedLines([lines for _, lines in parts])
        fields = FieldTexts(self.layout, joined.lines["text"], self._needed)
        urls = self._checked_urls(joined.lines, fields)
        texts = [Cells(header, fields.text(name)) for name, header in self._headers.items()]
        entries = built_entries(joined.lines, urls, texts)
        rows, files = joined.rows_of_each(entries.frame), [file for file, _ in parts]
        cells: list[list[Cells]] = [[] for _ in parts]
        for name, column in zip(self._headers, entries.cells, strict=True):
            for own, each in zip(cells, self._cells(name, column, files, rows), strict=True):
                if name not in self.layout.rare or each.values.count():
                    own.append(each)
        return joined.cut_apart(entries, urls, cells)

    def _checked_urls(self, lines: pl.DataFrame, fields: FieldTexts) -> list[pl.DataFrame]:
        layout, texts = self.layout, lines["text"]
        is_long = texts.str.len_bytes() > MAX_LINE_BYTES
        is_record = fields.fits & ~is_long & ~texts.str.starts_with("#")
        urls = [self._urls(fields, name) for name in self._chosen]
        if not is_record.all():
            too_long = pl.when(is_long).then(pl.lit(Reason.LONG_URL.value))
            misfit = too_long.when(~is_skipped(layout.skip)).then(pl.lit(f"not {layout.noun} line"))
            faults = lines.select(misfit).to_series()
            urls = [
                each.with_columns(
                    text=pl.when(is_record).then("text"),
                    fault=pl.when(is_record).then("fault").otherwise(None if at else faults),
                )
                for at, each in enumerate(urls)
            ]
        return urls

    def _urls(self, fields: FieldTexts, name: str | None) -> pl.DataFrame:
        if self._template:
            return self._template.urls([self._place(fields, name) for name in self._places])
        if name is not None:
            return request_urls({UrlPart.URL: fields.text(name, is_url=True)}, self._options)
        return request_urls(self._parts(fields), self._options)

    def _parts(self, fields: FieldTexts) -> Parts:
        meanings = self.layout.meanings
        return meanings.repaired(
            {part: fields.text(name, is_url=True) for part, name in meanings.url.items()}
        )

    def _place(self, fields: FieldTexts, name: str | None) -> pl.Series:
        if name := name or self.layout.meanings.url.get(UrlPart.URL):
            return fields.text(name, is_url=True)
        return request_targets(self._parts(fields))["TARGET"]

    def _cells(
        self, name: str, cells: Cells, files: Sequence[InputFile], rows: Sequence[range]
    ) -> list[Cells]:
        """For each file, from the text of all of them."""
        common, header, texts = self._common(name), cells.header, cells.values
        if common in _WHOLE_NUMBERS:
            cells = typed(cells, texts.cast(pl.Int64, strict=False))
        elif common == "time":
            own_texts = (cells.slice(own).values for own in rows)
            texts = pl.concat(map(_dated, own_texts, files), rechunk=True)
            cells = typed(Cells(header, texts), self.layout.meanings.times(name, texts))
        elif common == "client":
            cells = Cells(header, without_ports(texts))
        elif common not in _ALWAYS_TEXT and (in_doubt := is_like_thousands(texts)).any():
            floats = as_floats(cells)
            return [
                (floats if in_doubt.slice(own.start, len(own)).any() else cells).slice(own)
                for own in rows
            ]
        return list(map(cells.slice, rows))

    def _headers_at_first(self, files: Sequence[InputFile]) -> list[list[str]]:
        """Without the rare fields that each file's first lines lack."""
        lacking: list[set[str]] = [set(self.layout.rare) for _ in files]
        if self.layout.rare:
            # The last of them may be half written.
            heads = [file.first_lines[:-1] for file in files]
            owners = pl.Series([at for at, head in enumerate(heads) for _ in head], dtype=pl.Int64)
            fields = FieldTexts(self.layout, escaped_texts([*chain(*heads)]), self.layout.rare)
            for name in self.layout.rare:
                for at in set(owners.filter(fields.fits & fields.text(name).is_not_null())):
                    lacking[at].remove(name)
        headers = self._all_headers.items()
        return [[header for name, header in headers if name not in own] for own in lacking]

    def _common(self, name: str) -> str:
        return self.layout.meanings.common_names.get(name, name)

    def _named(self, wanted: str) -> str | None:
        layout, meanings = self.layout, self.layout.meanings
        names = {name.casefold(): name for name in (*layout.splitter.names, *layout.made_from)}
        names |= {common: name for name, common in meanings.common_names.items()}
        own = next(iter(self._requested.values()), "")
        names = {"url": own, "target": own, "referer": names.get("referrer", ""), **names}
        if not (name := names.get(wanted.strip().casefold())):
            listed = dict.fromkeys([*meanings.url.values(), *layout.cell_names])
            raise InputError(
                f"{self._first_name} has no field {wanted!r}. "
                f"Its fields are: {', '.join(map(self._common, listed))}."
            )
        return None if name in self._requested.values() else name


def _dated(times: pl.Series, file: InputFile) -> pl.Series:
    """Syslog writes no year."""
    if not re.fullmatch(_SYSLOG_TIME, str(times.first(ignore_nulls=True))):
        return times
    day = file.options.last_written or date.today()
    warning = (
        f"The times in {file.name} name no year, so they were put in the year up to {day}, "
        "when the file was last written. If the log is older, set its date with `touch -d`."
    )
    file.warnings += [warning] * (warning not in file.warnings)
    return with_years(times, day)
