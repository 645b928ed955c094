"""The second half of a load: what was gathered goes into the store, in one transaction."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from urlyard.errors import InputError
from urlyard.load.files.dropped import LinesLeft
from urlyard.load.files.history import WrongGuessError, changed_meanwhile
from urlyard.load.files.parts import InputIds, Part, State
from urlyard.load.files.registering import count_again, register_inputs
from urlyard.load.files.repeats import refuse_repeats
from urlyard.load.gather import Gathered
from urlyard.load.records.column_names import ColumnKey
from urlyard.load.request import LoadRequest
from urlyard.load.summary import LoadSummary
from urlyard.load.urls.merge import Merger
from urlyard.load.urls.sightings import SightingWriter
from urlyard.store.backend import Session
from urlyard.store.schema import RECORD, REJECT
from urlyard.store.sources import empty_inputs, remove_orphans
from urlyard.support.progress import Progress

if TYPE_CHECKING:
    from urlyard.load.records.plan import RecordPlan
    from urlyard.load.records.rows import Tally

NEW_URLS_AT_ONCE = 10_000
_RECORD_BATCHES_IN_MEMORY = 12


class Entered(NamedTuple):
    new_urls: int
    new_hosts: int
    records: "Tally | None"


EntryWriter = Callable[[Sequence[Part], InputIds, "RecordPlan | None"], Entered]
"""Stores the hosts, URLs and sightings of what was gathered, and the records of the plan."""


def store_load(
    session: Session,
    gathered: Gathered,
    request: LoadRequest,
    chosen: Sequence[dict[ColumnKey, str]],
    write_entries: EntryWriter,
) -> LoadSummary:
    inputs, new_lines = gathered.inputs, gathered.new_lines
    can_erase = new_lines.may_supersede(inputs)
    registered = register_inputs(
        session, inputs, new_lines, gathered.count_only, replace=request.replace
    )
    if registered.superseded:
        if not (can_erase or request.replace):
            raise changed_meanwhile(next(each.source for each in inputs if each.replaces))
        session.begin_erasing()
    parts, summary = registered.parts, gathered.summary()
    has_stored_lines = bool(summary.already_there)
    request.refuse_bad_load(summary, gathered.reasons, has_earlier_urls=has_stored_lines)
    warnings = summary.warnings + registered.warnings
    rewritten = [each.input_id for each in parts if each.state is State.REWRITTEN]
    plan = _plan(session, gathered, request, parts, chosen) if any(chosen) or rewritten else None
    gaining_records = [each.input_id for each in plan.to_write] if plan else []
    entries_left = LinesLeft(session, RECORD, [*gaining_records, *rewritten])
    rejects_left = LinesLeft(session, REJECT, rewritten)
    if emptied := [*rewritten, *registered.superseded]:
        empty_inputs(session, emptied)
    new_lines.keep_traces(session, parts)

    input_ids = InputIds(parts, plan.to_write if plan else (), entries_left.among)
    if plan and plan.columns:
        from urlyard.load.records.kept_columns import delete_earlier_records

        delete_earlier_records(session, plan)
    new, new_hosts, records = write_entries(
        parts, input_ids, plan if plan and plan.columns else None
    )
    if plan and records:
        from urlyard.load.records.kept_columns import enter_columns, time_span

        columns = enter_columns(session, plan, records, [each.name for each in inputs])
        summary = replace(
            summary, columns=columns if any(chosen) else (), times=time_span(plan, records)
        )
    if plan and any(chosen):
        warnings += tuple(plan.warnings)
    for rejects in map(InputIds(parts).attach, gathered.rejected.drain()):
        session.append(REJECT, rejects_left.among(rejects))
    count_again(session, rewritten)
    if not (request.add or request.replace):
        refuse_repeats(session, inputs, parts, new_lines.is_log, has_records=bool(records))
    if records:
        from urlyard.load.records.earlier_lines import warnings_of_missing_records

        warnings += warnings_of_missing_records(session, inputs, new_lines)
    return replace(
        summary,
        new=new,
        duplicate=max(summary.duplicate - new, 0),
        new_hosts=new_hosts,
        removed=remove_orphans(session)[0] if registered.emptied_a_source or emptied else 0,
        warnings=warnings,
    )


def write_entries_here(
    session: Session,
    gathered: Gathered,
    request: LoadRequest,
    memory: int,
    parts: Sequence[Part],
    input_ids: InputIds,
    plan: "RecordPlan | None",
) -> Entered:
    """With its first four arguments, the `EntryWriter` of a load on one machine."""
    if not plan:
        return Entered(*_store_urls(session, gathered, request, parts, input_ids, None), None)
    from urlyard.load.records.writer import RecordWriter

    records = RecordWriter(
        plan.to_write,
        map(input_ids.attach, gathered.cells.drain()),
        gathered.cells.labels,
        partial(session.append, RECORD),
        memory // _RECORD_BATCHES_IN_MEMORY,
    )
    with closing(records):
        new = _store_urls(session, gathered, request, parts, input_ids, records.write)
        return Entered(*new, records.finish())


def _plan(
    session: Session,
    gathered: Gathered,
    request: LoadRequest,
    parts: Sequence[Part],
    chosen: Sequence[dict[ColumnKey, str]],
) -> "RecordPlan":
    from urlyard.load.records.earlier_lines import require_columns_in_unread_lines
    from urlyard.load.records.plan import RecordPlan

    require_columns_in_unread_lines(session, gathered.new_lines, chosen, request.keeping.options)
    evidence = gathered.cells.evidence
    try:
        return RecordPlan(session, gathered.inputs, evidence, parts, request.keeping, chosen)
    except InputError:
        # The lines that went unread may show how a number or a date is spelled.
        if gathered.new_lines.has_guessed:
            raise WrongGuessError from None
        raise


def _store_urls(
    session: Session,
    gathered: Gathered,
    request: LoadRequest,
    parts: Sequence[Part],
    input_ids: InputIds,
    on_url_ids: Callable[[pl.Series], None] | None,
) -> tuple[int, int]:
    """Store hosts, URLs and sightings. Returns how many URLs and hosts were new."""
    spanning = [each.input_id for each in parts if each.file in gathered.accepted.spanning_inputs]
    total = sum(each.accepted for each in gathered.inputs)
    new = new_hosts = done = 0

    def report() -> None:
        if request.progress:
            request.progress(Progress("Storing", "URLs", min(done, total), total))

    report()
    with (
        closing(Merger(session, gathered.hashes)) as merger,
        closing(SightingWriter(session, spanning)) as sightings,
    ):
        for entries in map(input_ids.attach, gathered.accepted.drain()):
            merged = merger.merge(entries, gathered.distinct_urls(entries))
            sightings.write(input_ids.uncounted(merged.sightings), merged.shared_ids)
            new, new_hosts = new + merged.new_urls.len(), new_hosts + merged.new_hosts
            if request.on_new:
                for start in range(0, merged.new_urls.len(), NEW_URLS_AT_ONCE):
                    request.on_new(merged.new_urls.slice(start, NEW_URLS_AT_ONCE).to_list())
            url_ids = merged.url_ids
            # Or this segment would stay in memory while the next is read.
            del entries, merged
            if on_url_ids:
                on_url_ids(url_ids)
            done += url_ids.len()
            report()
        sightings.finish()
    return new, new_hosts
