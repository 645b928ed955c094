"""The latest redirect maps, kept so that another page or a download needs no new match."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import polars as pl

from urlyard.api import Yard
from urlyard.errors import UsageError
from urlyard.redirects import CONFIDENCES, trusted
from urlyard.redirects.redirect_map import RedirectMap, input_digest
from urlyard.result import Result, open_stream
from urlyard.support.arguments import one_of
from urlyard.support.frames import frames_of
from urlyard.support.stream import Columns, FrameBatch, Stream
from urlyard.web.notices import collected
from urlyard.web.passwords import mask
from urlyard.web.questions import Asked
from urlyard.web.text import shown
from urlyard.web.view import View, quoted

# Whoever reloads during a match waits for that one, and does not start another beside it.
_matching = threading.Lock()


def map_options(view: View) -> dict[str, Any]:
    """As the library's keywords."""
    named = {name: view.get(name) or None for name in ("using", "min_confidence")}
    return (
        named | {"fields": ",".join(map(quoted, view.columns)) or None} | view.order | view.ignored
    )


class AskedMap(Asked):
    def ask(self, yard: Yard, **changes: Any) -> Result[Any]:
        confidences = trusted(self.options["min_confidence"] or "guess")
        if only := self.view.get("only"):
            confidences = {one_of("confidence", only, CONFIDENCES)}
        every_row = self.view.to(limit=None, min_confidence=None, only=None).at("/redirects")
        # What the filters select can also change with the clock, with DNS and with other sources.
        digest = input_digest(_lazy_map(yard, every_row))
        with _matching:
            whole = _matched(yard, every_row, digest)
        return _Rows(whole, confidences, changes.get("limit", self.view.limit))


@dataclass(frozen=True)
class AskedRules(Asked):
    """`options` has the server under `as`. A guess gets no rule."""

    @classmethod
    def of(cls, server: str, view: View) -> "AskedRules":
        least = "sure" if view.get("min_confidence") == "sure" else None
        options = {"using": view.get("using"), "min_confidence": least, **view.ignored}
        return cls(
            "redirects", view, [view.need("left"), view.need("right")], {**options, "as": server}
        )

    @contextmanager
    def masked(self, yard: Yard) -> Iterator[Stream]:
        """With a note of each URL that got no rule. A masked rule would match nothing."""
        # The rules may spell a URL in a way that hides its secret, so the map is searched too.
        ruled = self.view.to(min_confidence=self.options["min_confidence"] or "likely", only=None)
        moves = AskedMap(self.verb, ruled, self.arguments, map_options(ruled)).ask(yard)
        _refuse_secrets(url for row in moves for url in (row.old, row.new) if url)
        of_the_map = {name: value for name, value in self.options.items() if name != "as"}
        with collected() as warnings, _matching:
            lines = list(replace(self, options=of_the_map).ask(yard).rules(self.options["as"]))
        _refuse_secrets(lines)
        notes = (f"# {shown(warning)}" for warning in warnings)
        yield Stream.of_rows({"line": str}, zip([*notes, *lines]))


def _refuse_secrets(texts: Iterable[str]) -> None:
    if any(mask(text) != text for text in texts):
        raise UsageError(
            "These rules would show a secret, since a rule names its URLs exactly. Tick "
            "--not-has-secret under Filters, or run the command at the foot of the map."
        )


@dataclass(frozen=True)
class _WholeMap:
    counts: Mapping[str, int]
    columns: Columns
    packed_frames: list[bytes]


class _Rows(Result[Any]):
    def __init__(self, whole: _WholeMap, confidences: set[str], limit: int | None) -> None:
        def batches(left: int | None) -> Iterator[FrameBatch]:
            for packed in whole.packed_frames:
                if left == 0:
                    return
                frame = pl.read_ipc(packed).filter(pl.col("confidence").is_in(confidences))[:left]
                left = None if left is None else left - frame.height
                yield FrameBatch(frame)

        super().__init__(lambda: nullcontext(Stream(whole.columns, batches(limit))))
        self.counts = whole.counts


def _lazy_map(yard: Yard, view: View) -> RedirectMap:
    return yard.redirects(
        view.need("left"), view.need("right"), **map_options(view), **view.filters
    )


@lru_cache(maxsize=2)
def _matched(yard: Yard, view: View, digest: object) -> _WholeMap:
    """`digest` is of what the match reads, so that a change to the store starts a new one."""
    result = _lazy_map(yard, view)
    with open_stream(result) as stream:
        packed = [each.write_ipc(None, compression="zstd").getvalue() for each in frames_of(stream)]
    return _WholeMap(result.counts, stream.columns, packed)
