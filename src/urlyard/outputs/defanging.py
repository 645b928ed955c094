"""URLs and hosts in a result, written so that nobody follows them by accident.

They are told by their look, so that none in a user's own columns or queries stays live. Outside
the columns of hosts, a bare name must end in a top-level domain, which spares `john.smith`.
"""

import logging
from dataclasses import replace
from functools import cache

import polars as pl

from urlyard.outputs.respelling import respelled, with_texts_changed
from urlyard.parse.defanged import defang
from urlyard.parse.readable import unicode_host
from urlyard.parse.suffixes import SuffixRules
from urlyard.support.ahead import map_ahead
from urlyard.support.arguments import texts_in
from urlyard.support.frames import to_frame
from urlyard.support.stream import Batch, FrameBatch, Row, Stream, distinct_names

# As it may have been typed, too.
_SCHEME = r"^[\s\x00-\x1f]*((?i:https?|ftp|wss?)):[/\\]*"
_LEAD = r"^\s*(?://)?"
_HOST = r"(?:[^\s/\\:?#\[]*\.[^\s/\\:?#\[\].@]*[^\s/\\:?#\[\].@\d]\d*|\d+(?:\.\d+){3})\.?"
_HOST_END = r"(?:[:/?#\\]|\s*$)"
_LAST_LABEL = r"^[^:?#\\]*\.([^.:?#\\\s]+)"
# An address, or a name with a port or a path.
_SURE_HOST = r"^\s*(?:[\d.]+\s*$|[^?#]*(?:/|:\d))"
_HOST_COLUMNS = (
    "url", "input", "host", "idn_name", "suffix", "domain", "site", "ptr", "cnames", "imitates",
)  # fmt: skip
_INNER_URL = r"\bhttp(s?://(?:[^\s/?#@]*@)?[\w.-]*\w)\.(\w)"
_MAY_BE_LIVE = f"{_SCHEME}|{_LEAD}{_HOST}{_HOST_END}|http"
_PLAIN_URL = r"^https?://[a-z0-9.:-]+/"
_MARK_OR_INNER_URL = r"(?s)[\[({]|xxp|.http"
_log = logging.getLogger("urlyard")


def defanged(stream: Stream) -> Stream:
    return respelled(stream, _in_cells)


def _in_cells(stream: Stream) -> Stream:
    if not (stream.headings or {str, list, object} & set(stream.columns.values())):
        _log.warning("Warning: --defang had no effect, since the result holds no text.")
        return stream

    def change(batch: Batch) -> Batch:
        if object in stream.columns.values():
            return _in_rows(list(batch), stream)
        return FrameBatch(defang_frame(to_frame(batch, stream.columns), stream.hosts))

    # Under --split, some headings are values too.
    values = pl.Series([*stream.headings], dtype=pl.String)
    safe = dict(zip(values, defang_column(values), strict=True))
    names = distinct_names([safe.get(name, name) for name in stream.columns])
    columns = dict(zip(names, stream.columns.values(), strict=True))
    return replace(stream, columns=columns, batches=map_ahead(change, stream.batches))


def defang_frame(frame: pl.DataFrame, hosts: str | None = None) -> pl.DataFrame:
    return pl.DataFrame([defang_column(each, of_hosts=each.name == hosts) for each in frame])


def defang_column(values: pl.Series, *, of_hosts: bool = False) -> pl.Series:
    of_hosts = of_hosts or values.name in _HOST_COLUMNS
    if values.dtype == pl.List:
        return values.list.eval(_defanged(pl.element(), of_hosts))
    if values.dtype != pl.String:
        return values
    is_plain = values.str.contains(_PLAIN_URL) & ~values.str.contains(_MARK_OR_INNER_URL)
    safe = _defanged_plainly(values) if is_plain.any() else values
    others = (~is_plain).arg_true()
    texts = values.gather(others)
    # Hosts and a log's cells repeat, and most other text holds no URL.
    live = texts.filter(texts.str.contains(_MAY_BE_LIVE)).unique()
    changed = pl.select(_defanged(pl.lit(live), of_hosts)).to_series()
    return safe.clone().scatter(others, texts.replace(live, changed)).alias(values.name)


def _defanged_plainly(urls: pl.Series) -> pl.Series:
    """The same as `_defanged` for most URLs, and many times as fast."""
    scheme, _, host, rest = urls.str.splitn("/", 4).struct.unnest()
    start = pl.when(scheme == "http:").then(pl.lit("hxxp:/")).otherwise(pl.lit("hxxps:/"))
    host = host.str.replace_all(".", "[.]", literal=True)
    return pl.select(pl.concat_str(start, host, rest, separator="/")).to_series()


def _defanged(text: pl.Expr, of_hosts: bool) -> pl.Expr:
    scheme = text.str.extract(_SCHEME).str.to_lowercase() + "://"
    is_host = text.str.contains(_LEAD + _HOST + _HOST_END)
    if not of_hosts:
        is_known = text.str.extract(_LAST_LABEL).str.to_lowercase().is_in(_top_level_domains())
        is_host &= is_known | text.str.contains(_SURE_HOST)
    start = text.str.extract(_LEAD, 0)
    whole = pl.coalesce(scheme + text.str.replace(_SCHEME, ""), text.str.strip_prefix(start))
    lead = pl.when(scheme.is_null()).then(start).otherwise(pl.lit(""))
    marked = pl.when(scheme.is_not_null() | is_host).then(lead + defang(whole)).otherwise(text)
    return marked.str.replace_all(_INNER_URL, "hxxp${1}[.]${2}")


@cache
def _top_level_domains() -> list[str]:
    names = SuffixRules.bundled().top_level_domains
    return [*names, *(unicode_host(name) or name for name in names if name.startswith("xn--"))]


def _in_rows(rows: list[Row], stream: Stream) -> list[Row]:
    columns = zip(stream.columns, zip(*rows, strict=True), strict=False)
    safe = (_in_values(name, values, name == stream.hosts) for name, values in columns)
    return list(zip(*safe, strict=True))


def _in_values(name: str, values: Row, of_hosts: bool) -> list[object]:
    """Values that a frame cannot hold stay as they are, but for the text among them."""
    texts = pl.Series(name, list(set(texts_in(values))), dtype=pl.String)
    safe = dict(zip(texts, defang_column(texts, of_hosts=of_hosts), strict=True))
    return [with_texts_changed(value, safe.__getitem__) for value in values]
