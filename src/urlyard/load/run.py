"""A load from start to end."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from urlyard.errors import BusyError, NoStoreError, UsageError
from urlyard.load.files.finding import File, copy_if_pipe
from urlyard.load.files.history import ChangedMeanwhileError, History, WrongGuessError
from urlyard.load.files.new_lines import NewLines
from urlyard.load.gather import Gathered
from urlyard.load.records.column_names import ColumnKey
from urlyard.load.records.keeping import choose_columns, left_out
from urlyard.load.request import NO_URLS, LoadRequest
from urlyard.load.storing import store_load, write_entries_here
from urlyard.load.summary import LoadSummary
from urlyard.parse.suffixes import SuffixRules
from urlyard.readers.base import BROWSER_COLUMNS, Document, ReadOptions
from urlyard.store import meta
from urlyard.store.store import Store
from urlyard.support.escape import escape
from urlyard.support.forks import require_polars

# Merging a segment takes a few times its size, and the database needs room as well.
SEGMENTS_IN_MEMORY = 5
_ATTEMPTS = 20

Chosen = Sequence[dict[ColumnKey, str]]
"""The names of each input's kept columns."""


def load_files(store: Store, files: list[File], request: LoadRequest) -> LoadSummary:
    """Where another load changes a source in a way that matters, files are read again."""
    attempts, may_guess = _ATTEMPTS, True
    with ExitStack() as copies:
        while True:
            can_read_again = all(file.size is not None for file in files)
            try:
                history = history_for(
                    store if can_read_again else store.without_waiting(), files, request
                )
            except BusyError:
                if can_read_again:
                    raise
                # What holds the store may be waiting to write into the pipe, so empty that first.
                files = [copy_if_pipe(file, copies) for file in files]
                continue
            new_lines = NewLines(
                request.options,
                history,
                adds=request.add,
                joins_sources=request.joins_sources,
                can_read_again=can_read_again,
                may_guess=may_guess and can_read_again,
            )
            documents = new_lines.documents(files, reading_for(store, request), request.progress)
            try:
                return run_load(store, documents, request, new_lines)
            except WrongGuessError:
                may_guess = False
            except ChangedMeanwhileError:
                attempts -= 1
                if not attempts or not can_read_again:
                    raise


def load_values(store: Store, values: Any, source: str, request: LoadRequest) -> LoadSummary:
    from urlyard.readers.frames import is_frame, read_frame
    from urlyard.readers.strings import read_values

    if is_frame(values):
        document = read_frame(values, source, request.reading)
    elif request.reading.columns:
        raise UsageError(
            "column= is for a pandas, polars or Arrow frame. Leave it out for strings."
        )
    else:
        document = read_values([values] if isinstance(values, str) else values, source)
    return run_load(store, [(source, document)], request)


def run_load(
    store: Store,
    documents: Iterable[tuple[str, Document]],
    request: LoadRequest,
    new_lines: NewLines | None = None,
) -> LoadSummary:
    require_polars()
    rules = request.reading.rules(cache(lambda: current_suffix_rules(store).top_level_domains))
    segment_bytes = store.settings.memory // SEGMENTS_IN_MEMORY
    new_lines = new_lines or NewLines(request.options)
    with closing(Gathered(segment_bytes, request, new_lines)) as gathered:
        gathered.read(documents, rules)
        summary = gathered.summary()
        if not new_lines.has_guessed:
            # Rejects that are stored already do not count, and which those are shows only later.
            early = replace(request, strict=False) if new_lines.may_be_stored else request
            early.refuse_bad_load(summary, gathered.reasons)
        return store_gathered(store, gathered, request)


def store_gathered(store: Store, gathered: Gathered, request: LoadRequest) -> LoadSummary:
    def write(chosen: Chosen) -> LoadSummary:
        erasing = request.replace or gathered.new_lines.may_supersede(gathered.inputs)
        gathered.start_deduplicating()
        with store.write(create=True, erasing=erasing) as session:
            here = partial(write_entries_here, session, gathered, request, store.settings.memory)
            return store_load(session, gathered, request, chosen, here)

    return with_chosen_columns(gathered, request, write)


def with_chosen_columns(
    gathered: Gathered, request: LoadRequest, write: Callable[[Chosen], LoadSummary]
) -> LoadSummary:
    """Calls `write` if there is anything to store, and adds to its summary what was not kept."""
    summary = gathered.summary()
    if not summary.duplicate and not gathered.new_lines.has_guessed:
        return replace(summary, warnings=(NO_URLS, *summary.warnings))
    headers = [each.headers for each in gathered.inputs]
    chosen = choose_columns(headers, request.keeping)
    if not request.keeping and request.keeping.needs_cells:
        chosen = [{(name, 0): str(name) for name in each.always_kept} for each in gathered.inputs]
    summary = write(chosen)
    idle = () if any(chosen) else request.keeping.warnings_if_idle()
    return replace(
        summary,
        left_out=left_out(headers, chosen, {each.header for each in summary.columns}),
        warnings=(*summary.warnings, *idle),
    )


def current_suffix_rules(store: Store) -> SuffixRules:
    """The store's rules, or those that a new store would get."""
    try:
        with store.read() as session:
            return meta.suffix_rules(session)
    except NoStoreError:
        return SuffixRules.bundled()


def reading_for(store: Store, request: LoadRequest) -> ReadOptions:
    """Ask after `history_for`."""
    return replace(
        request.reading,
        wants_cell=request.keeping.wants if request.keeping.needs_cells else None,
        database_memory=store.settings.shared_memory,
    )


def history_for(store: Store, files: list[File], request: LoadRequest) -> History:
    """Also has `request.keeping` seek the columns that this load may write without being asked."""
    if not request.keeping and any(isinstance(file.database, Path) for file in files):
        request.keeping.seek(BROWSER_COLUMNS)
    if request.replace:
        return History()
    try:
        with store.read() as session:
            sources = {escape(file.source) for file in files}
            history = History.of(session, sources, with_all_logs=request.joins_sources)
            if inputs := history.inputs if request.keeping else history.open_ended:
                kept = session.rows("SELECT input_id, header FROM kept_column")
                request.keeping.seek({header for input_id, header in kept if input_id in inputs})
            return history
    except NoStoreError:
        return History()
