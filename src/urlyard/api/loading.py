"""The methods that bring URLs in, and take them away."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from urlyard.api.base import StrPath, YardBase
from urlyard.errors import UsageError
from urlyard.support.arguments import Texts, names_or_numbers, require_text, require_texts
from urlyard.support.paths import real_path
from urlyard.support.progress import OnProgress

if TYPE_CHECKING:
    from datetime import date, tzinfo

    from pyspark.sql import DataFrame

    from urlyard.load.summary import LoadSummary
    from urlyard.store.sources import Removed


Frame = Any
"""Of pandas, polars or Arrow, which need not be installed."""


class Loading(YardBase):
    def load(
        self,
        *paths: StrPath,
        source: str | None = None,
        replace: bool = False,
        add: bool = False,
        strict: bool = False,
        default_scheme: str = "http",
        base: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        column: str | int | Iterable[str | int] | None = None,
        sheet: str | int | Iterable[str | int] | None = None,
        log_format: str | None = None,
        table: str | None = None,
        query: str | None = None,
        separator: str | None = None,
        header_row: int | None = None,
        url_template: str | None = None,
        refang: bool = False,
        keep: Texts = None,
        decimal: str | None = None,
        time_format: str | None = None,
        timezone: str | None = None,
        on_new: Callable[[list[str]], None] | None = None,
        progress: OnProgress | None = None,
    ) -> LoadSummary:
        """Load files, folders, or `-` for standard input: all of it, or nothing.

        A log's line counts once in a source. With `add`, what may be a repeat counts all the same.
        `keep` is `"all"`, or the columns to store beside each URL; `NAME=HEADER` renames one.
        `on_new` gets the URLs never seen before, in batches; if it raises, nothing is stored.
        """
        from urlyard.load.files.finding import find_files
        from urlyard.load.records.keeping import Keeping
        from urlyard.load.request import LoadRequest
        from urlyard.load.run import load_files
        from urlyard.readers.base import ReadOptions

        keeping = Keeping.of(keep, decimal, time_format, timezone)
        reading = ReadOptions(
            format=format,
            encoding=encoding,
            columns=names_or_numbers(column),
            sheets=names_or_numbers(sheet),
            base=base,
            default_scheme=default_scheme,
            log_format=log_format,
            table=table,
            query=query,
            separator=separator,
            header_row=header_row,
            url_template=url_template,
            refang=refang,
            wants_cell=keeping.wants if keeping else None,
        )
        request = LoadRequest(
            reading, replace, strict, on_new, progress, keeping, add, source is not None
        )
        names = [require_text(path) for path in paths]
        source = None if source is None else _source_name(source)
        if self._spark is not None:
            from urlyard.spark.load import load_on_spark

            return load_on_spark(self._store, self._spark, names, source, request)
        own_files = [real_path(self.name + ending) for ending in ("", ".wal")]
        own_files += filter(None, [self._store.backend.shared_folder])
        files = find_files(names, source, own_files)
        return load_files(self._store, files, request)

    def add(
        self,
        urls: Iterable[str | None] | Frame,
        *,
        source: str = "added",
        replace: bool = False,
        strict: bool = False,
        default_scheme: str = "http",
        base: str | None = None,
        column: str | int | Iterable[str | int] | None = None,
        keep: Texts = None,
        decimal: str | None = None,
        time_format: str | None = None,
        timezone: str | None = None,
        on_new: Callable[[list[str]], None] | None = None,
    ) -> LoadSummary:
        """Load strings, each read as a line of a list, or a pandas, polars or Arrow frame.

        Unlike a file, they count every time. `column` names a frame's URLs, and `keep` the columns
        to store beside them, as in `load`.
        """
        from urlyard.load.records.keeping import Keeping
        from urlyard.load.request import LoadRequest
        from urlyard.load.run import load_values
        from urlyard.readers.base import ReadOptions

        keeping = Keeping.of(keep, decimal, time_format, timezone)
        reading = ReadOptions(
            columns=names_or_numbers(column),
            base=base,
            default_scheme=default_scheme,
            wants_cell=keeping.wants if keeping else None,
        )
        request = LoadRequest(reading, replace, strict, on_new, keeping=keeping)
        return load_values(self._store, urls, _source_name(source), request)

    def add_spark(
        self,
        frame: DataFrame,
        column: str,
        *,
        source: str = "added",
        replace: bool = False,
        strict: bool = False,
        default_scheme: str = "http",
        base: str | None = None,
    ) -> LoadSummary:
        """Load a column of a Spark DataFrame into a Parquet store, on the frame's own session."""
        from urlyard.load.request import LoadRequest
        from urlyard.readers.base import ReadOptions
        from urlyard.spark.load import load_column

        reading = ReadOptions(base=base, default_scheme=default_scheme)
        request = LoadRequest(reading, replace, strict)
        return load_column(self._store, frame, column, _source_name(source), request)

    def drop(
        self,
        source: str,
        *more: str,
        until: str | date | None = None,
        timezone: str | tzinfo | None = None,
    ) -> Removed:
        """Remove sources, and the URLs and hosts that are left in none. `*` in a name is any text.

        With `until`, a time or an age such as `"90d"`, only the records before it go.
        """
        from urlyard.maintenance.drop import drop

        return drop(self._store, require_texts([source, *more]), until, timezone)


def _source_name(source: str) -> str:
    if not (name := require_text(source)):
        raise UsageError("The source's name is empty. Give --source a name, or leave it out.")
    return name
