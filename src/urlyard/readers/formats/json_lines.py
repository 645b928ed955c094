"""JSON Lines, and the logs that are written so."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import tee

import polars as pl

from urlyard.parse.batch import MAX_ROW_BYTES
from urlyard.readers.base import Entries, Malformed
from urlyard.readers.declaration import WITH_FIELDS, Evidence, Format
from urlyard.readers.guess.field_names import is_request_log
from urlyard.readers.guess.json_fields import UrlFields
from urlyard.readers.guess.json_syntax import has_json_lines
from urlyard.readers.json.entries import JsonEntries, take_sample
from urlyard.readers.json.lines import line_values
from urlyard.readers.json.objects import Keys, decode, decoded_fields, field_types
from urlyard.readers.json.values import step
from urlyard.readers.streams.finished_lines import finished_blocks
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.streams.lines import line_frames
from urlyard.support.escape import unescape

# What Polars gives for an object or a list, in a field that holds plain values elsewhere.
_UNSPLIT = r'^(?:\{["}]|\[(?:["{\[\]]|[^:]*\]$))'


def read_json_lines(file: InputFile) -> Iterator[Entries]:
    ahead, frames = tee(line_frames(finished_blocks(file), MAX_ROW_BYTES))
    entries = JsonEntries(take_sample(line_values(ahead)), file)
    del ahead  # Or it would hold every frame that it has not seen.
    if is_request_log(list(entries.fields.paths)):
        frames = (lines for lines in map(file.log_lines, frames) if lines.height)
    if parts := _plain_parts(entries.fields, file):
        keeps_cells = file.options.wants_cell is not None
        for lines in frames:
            batch = _log_entries(lines, parts, entries, keeps_cells=keeps_cells)
            yield from [batch] if batch else entries.from_values(line_values([lines]))
    else:
        yield from entries.from_values(line_values(frames))
    entries.fields.finish()


def _plain_parts(fields: UrlFields, file: InputFile) -> dict[str, Keys] | None:
    """The keys that lead to each part of a log's URLs, unless an array lies on the way."""
    if not fields.joined or file.options.url_template or file.options.every_row:
        return None
    if file.options.wants_cell and not fields.common_names:
        return None  # It is no log, so its cells keep their types.
    found: dict[str, Keys] = {}
    for line in file.head_lines():
        with suppress(ValueError, RecursionError):
            found |= {".".join(keys): keys for keys in _leaves(decode(line), ())}
        if fields.parts.intersection(fields.paths) <= found.keys():
            return {path: found.get(path, tuple(path.split("."))) for path in sorted(fields.parts)}
    return None


def _leaves(value: object, above: Keys) -> Iterator[Keys]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, (*above, key))
    elif not isinstance(value, list):
        yield above


def _log_entries(
    lines: pl.DataFrame, parts: dict[str, Keys], entries: JsonEntries, *, keeps_cells: bool
) -> Entries | None:
    """A shortcut through Polars. None if the cells to keep do not make plain columns."""
    assert entries.fields.joined
    texts = lines["text"].str.strip_chars(" \t\ufeff")
    is_note = (texts == "") | texts.str.starts_with("#")
    is_long = texts.str.len_bytes() > MAX_ROW_BYTES
    texts = texts.set(is_note | is_long, "{}")
    types = field_types(texts) if keeps_cells else {}
    if types is None or any(step("", key)[1] for keys in types for key in keys):
        return None
    paths = {".".join(keys): keys for keys in types}
    if len(paths) < len(types):
        return None
    beside = {path: keys for path, keys in paths.items() if entries.needs(path)}
    lists = {keys for keys in beside.values() if types[keys] == pl.List} - set(parts.values())
    is_valid, fields = decoded_fields(texts, beside | parts, lists)
    if any(fields[path].str.contains(_UNSPLIT).any() for path in beside):
        return None
    is_request = fields[entries.fields.joined.anchor.name].is_not_null()
    requests = entries.from_columns(lines.filter(is_request), fields.filter(is_request).to_dict())
    rejects = [
        Malformed(line, "line over 16 MiB" if is_long[at] else "not valid JSON", unescape(text))
        for at, line, text in lines.with_row_index().filter(is_long | ~is_valid).iter_rows()
    ]
    return requests.also(int((~is_request).sum()) - len(rejects), rejects)


JSON_LINES = Format(
    ("jsonl",),
    "The URL field, or each request in a log that is written so",
    read_json_lines,
    lambda file: Evidence.SYNTAX if has_json_lines(file) else Evidence.NONE,
    options=WITH_FIELDS,
    can_be_cut=True,
)
