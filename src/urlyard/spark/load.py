"""A load on Spark from start to end, under the store's writer lock."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby
from typing import cast

from pyspark.sql import DataFrame, SparkSession

from urlyard.errors import UsageError
from urlyard.load.files.input import Input
from urlyard.load.files.new_lines import NewLines
from urlyard.load.files.registering import register_inputs
from urlyard.load.files.repeats import CHECKSUM_PREFIX
from urlyard.load.gather import summarise
from urlyard.load.request import NO_URLS, LoadRequest
from urlyard.load.summary import LoadSummary
from urlyard.spark.cluster import connected, shared_folder
from urlyard.spark.files import check_local_paths, find_inputs
from urlyard.spark.merge import Merge
from urlyard.spark.pieces import PlannedFile
from urlyard.spark.repeats import refuse_repeated_files
from urlyard.spark.rewriting import join_runs, remove_inputs
from urlyard.spark.routes import Job, column_job, file_jobs
from urlyard.spark.staging import Checksum, Piece, Staged, Stager
from urlyard.spark.tables import WHOLE_URL, Tables
from urlyard.spark.tasks import run_tasks
from urlyard.store import meta
from urlyard.store.backends.parquet.session import scan
from urlyard.store.backends.parquet.writer import ParquetWriter
from urlyard.store.sources import forget_inputs, inputs_of, source_ids
from urlyard.store.store import Store
from urlyard.support.escape import escape
from urlyard.support.progress import Progress

Plan = tuple[list[PlannedFile], list[Job]]


def load_on_spark(
    store: Store,
    spark: str | SparkSession,
    paths: list[str],
    source: str | None,
    request: LoadRequest,
) -> LoadSummary:
    _refuse_local_options(request)
    folder = shared_folder(store)
    check_local_paths(paths, folder)

    def plan(session: SparkSession, stager: Stager) -> Plan:
        files = find_inputs(session, paths, source, folder)
        return files, file_jobs(session, files, stager)

    return _load(store, spark, request, plan)


def _refuse_local_options(request: LoadRequest) -> None:
    reading = request.reading
    given = {
        "--log-format": reading.log_format,
        "--separator": reading.separator,
        "--header-row": reading.header_row is not None,
        "--url-template": reading.url_template,
        "--table": reading.table,
        "--query": reading.query,
        "--refang": reading.refang,
        "--keep": request.keeping,
        **request.keeping.options.flags,
    }
    if flags := [flag for flag, value in given.items() if value]:
        raise UsageError(
            f"A load on Spark does not take {' or '.join(flags)}. "
            "Load into a local store, then `urlyard copy` it to the Parquet store."
        )


def load_column(
    store: Store, frame: DataFrame, column: str, source: str, request: LoadRequest
) -> LoadSummary:
    shared_folder(store)
    if not isinstance(frame, DataFrame):
        raise UsageError(
            f"That is a {type(frame).__name__}, not a Spark DataFrame. Give other values to `add`."
        )

    def plan(_: SparkSession, stager: Stager) -> Plan:
        file = PlannedFile(0, source, source, 0, "")
        return [file], [column_job(frame, column, file, stager)]

    return _load(store, frame.sparkSession, request, plan, digests=False)


@dataclass
class _Inputs:
    """A load's pieces, put together again."""

    inputs: list[Input] = field(default_factory=list)
    index_of: dict[int, int] = field(default_factory=dict)
    lines_before: dict[int, int] = field(default_factory=dict)


def _load(
    store: Store,
    spark: str | SparkSession,
    request: LoadRequest,
    plan: Callable[[SparkSession, Stager], Plan],
    *,
    digests: bool = True,
) -> LoadSummary:
    with store.write(create=True) as session:
        writer = cast(ParquetWriter, session)
        suffixes = meta.suffix_rules(writer)
        stager = Stager(writer.uncommitted, request.reading, suffixes)
        stager.rules()  # Refuses bad options before Spark starts.
        with connected(spark, store.settings) as cluster:
            files, jobs = plan(cluster, stager)
            _report(request, Progress("Reading on Spark", "files", 0, len(files)))
            staged = Staged()
            for report in run_tasks(*jobs):
                staged.absorb(report)
            found = _put_together(staged.pieces, files, digests=digests)
            summary = _summary(found, staged)
            request.refuse_bad_load(summary, staged.reasons)
            if not summary.duplicate:
                writer.abandoned = True
                return replace(summary, warnings=(NO_URLS,))
            _report(request, Progress("Storing on Spark", "URLs", 0, summary.duplicate))
            tables = Tables(cluster, writer.folder, writer.manifest, writer.uncommitted)
            return _store(writer, tables, staged, found, request)


def _store(
    writer: ParquetWriter, tables: Tables, staged: Staged, found: _Inputs, request: LoadRequest
) -> LoadSummary:
    replaced = _forget_inputs(writer, found.inputs) if request.replace else []
    registered = register_inputs(writer, found.inputs, NewLines(request.options, adds=request.add))
    summary = replace(_summary(found, staged), warnings=registered.warnings)
    ids = {key: number for key, at in found.index_of.items() if (number := registered.ids[at])}
    if not ids:
        writer.abandoned = True
        return summary
    merge = Merge(writer, tables, staged, ids)
    hosts = merge.add_hosts(meta.suffix_rules(writer))
    urls = merge.add_urls()
    if not request.add:
        refuse_repeated_files(writer, tables, set(ids.values()))
    merge.add_rejects(found.lines_before)
    if request.on_new:
        for part in urls:
            whole = writer.stream(f"SELECT {WHOLE_URL} FROM {scan([tables.path(part)])}")
            for batch in whole.batches:
                request.on_new([url for (url,) in batch])
    replaced += registered.superseded
    writer.is_erasing |= bool(registered.superseded)
    removed = remove_inputs(tables, replaced) if replaced else 0
    join_runs(tables)
    new = sum(part.rows for part in urls)
    return replace(
        summary,
        new=new,
        duplicate=summary.duplicate - new,
        new_hosts=sum(part.rows for part in hosts),
        removed=removed,
    )


def _forget_inputs(writer: ParquetWriter, inputs: Sequence[Input]) -> list[int]:
    """Delete the earlier inputs of the sources that this load gave URLs, and return their ids."""
    known = source_ids(writer)
    sources = {known[each.source] for each in inputs if each.accepted and each.source in known}
    if not sources:
        return []
    earlier = [number for (number,) in writer.rows(inputs_of(sources))]
    forget_inputs(writer, sources)
    # Not `begin_erasing`, since the cluster rewrites the large tables.
    writer.is_erasing = True
    return earlier


def _put_together(pieces: list[Piece], files: Sequence[PlannedFile], *, digests: bool) -> _Inputs:
    def document(piece: Piece) -> tuple[int, int]:
        return piece.place.file, 0 if piece.place.checksum else piece.place.start

    found = _Inputs()
    in_order = sorted(pieces, key=lambda piece: (piece.place.file, piece.place.start))
    for (number, _), run in groupby(in_order, key=document):
        own = list(run)
        whole = replace(
            own[0].counts,
            source=escape(files[number].source),
            accepted=sum(piece.counts.accepted for piece in own),
            rejected=sum(piece.counts.rejected for piece in own),
            skipped=sum(piece.counts.skipped for piece in own),
        )
        if digests and own[0].place.checksum:
            sums = reduce(Checksum.then, filter(None, (piece.place.checksum for piece in own)))
            whole.digest = f"{CHECKSUM_PREFIX}{sums.rows:x}-{sums.total:016x}{sums.weighted:016x}"
        lines = 0
        for piece in own:
            found.index_of[piece.key], found.lines_before[piece.key] = len(found.inputs), lines
            lines += piece.place.lines
        found.inputs.append(whole)
    return found


def _summary(found: _Inputs, staged: Staged) -> LoadSummary:
    rejects = [
        (found.index_of[key], found.lines_before[key] + line, reason, text)
        for key, line, reason, text in staged.first_rejects
    ]
    rejects.sort(key=lambda reject: reject[:2])
    return summarise(found.inputs, staged.schemeless, rejects)


def _report(request: LoadRequest, progress: Progress) -> None:
    if request.progress:
        request.progress(progress)
