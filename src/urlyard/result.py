"""The answer to a question: named, typed columns and a stream of rows."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache, partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from unicodedata import is_normalized

from urlyard.errors import UrlyardError
from urlyard.support.stream import Batch, Row, Stream
from urlyard.support.unescaping import unescaped

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa

Item = TypeVar("Item")


class Result(Generic[Item]):
    """Rows that are fetched as you iterate; each use asks the store afresh.

    Rows are named tuples that also take `row["any name"]`, or plain strings from `Yard.urls`.
    Polars, pyarrow and DuckDB take a result directly, through the Arrow C stream interface.
    """

    def __init__(
        self,
        stream: Callable[[], AbstractContextManager[Stream]],
        item: Callable[[Row], Item] | None = None,
    ) -> None:
        self._stream = stream
        self._item = item
        self._is_redacted = False

    def __iter__(self) -> Iterator[Item]:
        with self._stream() if self._item else self._texts() as stream:
            yield from map(self._item or _row_maker(tuple(stream.columns)), stream.rows())

    def __repr__(self) -> str:
        from urlyard.outputs.preview import text_preview

        try:
            with self._texts() as stream:
                return text_preview(stream)
        except UrlyardError as error:
            return f"<urlyard.{type(self).__name__}: {error}>"

    def _repr_html_(self) -> str | None:
        from urlyard.outputs.preview import html_preview

        try:
            with self._texts() as stream:
                return html_preview(stream)
        except UrlyardError:
            return None

    @property
    def columns(self) -> list[str]:
        with self._texts() as stream:
            return list(stream.columns)

    def save(
        self,
        path: str | PathLike[str],
        format: str | None = None,
        *,
        exact: bool = False,
        sitemap_base: str | None = None,
    ) -> None:
        """Write a file, in the format that its ending implies unless one is named.

        `sitemap_base` is the address of the folder that will hold a split sitemap.
        """
        from urlyard.outputs.files import save

        save(self._stream(), Path(path), format, exact=exact, sitemap_base=sitemap_base)

    def redacted(self) -> Result[Item]:
        """The same, with no logins, and `REDACTED` for tokens, keys and other secrets."""
        same = Result(self._stream, self._item)
        redact_in_place(same)
        return same

    def defanged(self) -> Result[Item]:
        """The same, with URLs and hosts written as `hxxps://example[.]com`."""
        from urlyard.outputs.defanging import defanged

        return Result(partial(_changed, self._stream, defanged), self._item)

    def to_polars(self) -> pl.DataFrame:
        import polars as pl

        from urlyard.support.frames import frames_of, to_frame

        with self._texts() as stream:
            return pl.concat([*frames_of(stream)] or [to_frame([], stream.columns)])

    def to_arrow(self) -> pa.Table:
        """Needs pyarrow."""
        return _optional("pyarrow").table(self)

    def to_pandas(self) -> pd.DataFrame:
        """Needs pandas. Integers and booleans stay so where some are missing."""
        _optional("pandas")
        from urlyard.outputs.pandas_frame import pandas_frame

        return pandas_frame(self.to_polars())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from urlyard.outputs.arrow import detached_reader

        with self._texts() as stream:
            return detached_reader(stream).__arrow_c_stream__()

    @contextmanager
    def _texts(self) -> Iterator[Stream]:
        with self._stream() as stream:
            yield unescaped(stream, stream.escaped)


def open_stream(result: Result[Any]) -> AbstractContextManager[Stream]:
    """A result's columns and batches, for the writers."""
    return result._stream()


def watch_batches(result: Result[Any], note: Callable[[Stream, Batch], None]) -> None:
    """From now on, `note` sees each batch that is read from the result, with its stream."""
    unwatched = result._stream

    @contextmanager
    def stream() -> Iterator[Stream]:
        with unwatched() as live:
            yield live.watched(partial(note, live))

    result._stream = stream


def redact_in_place(result: Result[Any]) -> None:
    """For a question's answer, which may have more methods than a plain result."""
    from urlyard.outputs.redacting import redacted

    result._stream = partial(_changed, result._stream, redacted)
    result._is_redacted = True


@contextmanager
def _changed(
    opened: Callable[[], AbstractContextManager[Stream]], change: Callable[[Stream], Stream]
) -> Iterator[Stream]:
    with opened() as stream:
        yield change(stream)


@lru_cache
def _row_maker(names: tuple[str, ...]) -> Callable[[Row], Any]:
    places = {name: place for place, name in enumerate(names)}

    def by_name_or_place(row: Row, key: Any) -> Any:
        return tuple.__getitem__(row, places[key] if isinstance(key, str) else key)

    # Python would take `ａ` and `a` for one name.
    fields = [name if is_normalized("NFKC", name) else "" for name in names]
    named = namedtuple("Row", fields, rename=True)  # type: ignore[misc]
    members = {
        "__slots__": (),
        "__getitem__": by_name_or_place,
        "__reduce__": lambda row: (_unpickled_row, (names, tuple(row))),
    }
    return partial(tuple.__new__, type("Row", (named,), members))


def _unpickled_row(names: tuple[str, ...], values: Row) -> Any:
    return _row_maker(names)(values)


def _optional(package: str) -> Any:
    try:
        return import_module(package)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {package}. Run `pip install {package}`, or use to_polars().", name=package
        ) from error
