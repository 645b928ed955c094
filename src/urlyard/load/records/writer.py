"""Writing a load's records, and what `kept_column` says of them."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import astuple
from zoneinfo import ZoneInfo

import polars as pl

from urlyard.errors import InputError
from urlyard.load.files.parts import State
from urlyard.load.records.column_names import header_text
from urlyard.load.records.pending import PendingCells
from urlyard.load.records.plan import RecordPlan
from urlyard.load.records.rows import RecordRows
from urlyard.load.segments import frame_bytes
from urlyard.load.summary import ColumnSummary, TimeSpan
from urlyard.store.backend import Session
from urlyard.store.schema import KEPT_COLUMN, RECORD, RECORD_IDS_AN_INPUT
from urlyard.store.statement import joined, sql
from urlyard.support.frames import to_frame
from urlyard.support.stream import ZonedTime

_FRAMES_AHEAD = 4
# DuckDB compresses whole row groups of this size in parallel, and a part of one twice.
_ROWS_A_GROUP = 122_880


class RecordWriter:
    """Cells are converted in another thread, while this one merges URLs and writes."""

    def __init__(
        self,
        session: Session,
        plan: RecordPlan,
        cells: PendingCells,
        with_input_id: Callable[[pl.DataFrame], pl.DataFrame],
        batch_bytes: int,
    ) -> None:
        self._session, self._plan, self._cells = session, plan, cells
        self._batch: list[pl.DataFrame] = []
        self._size, self._batch_bytes = 0, batch_bytes
        self._columns = {each.input_id: tuple(columns) for each, columns in plan.to_write.items()}
        # Inputs with the same columns get the same number, which is quicker to compare.
        numbers = {columns: number for number, columns in enumerate(self._columns.values())}
        self._layout_of = {
            input_id: numbers[columns] for input_id, columns in self._columns.items()
        }
        self._written: Counter[int | None] = Counter()
        self._rows = RecordRows(cells)
        self._gaining_records = [
            each.input_id for each in plan.to_write if each.state is State.STORED
        ]
        for table in (RECORD, KEPT_COLUMN) if self._gaining_records else ():
            ids = joined(", ", self._gaining_records)
            session.delete(table, sql("input_id IN ({ids})", ids=ids))
        self._frames = map(with_input_id, cells.drain())
        self._worker = ThreadPoolExecutor(1)
        self._ahead: deque[Future[tuple[int, list[pl.DataFrame]]]] = deque(
            self._worker.submit(self._next_records) for _ in range(_FRAMES_AHEAD)
        )

    def write(self, url_ids: pl.Series) -> None:
        """The records of the next entries, which have these URLs."""
        done = 0
        while done < url_ids.len():
            self._ahead.append(self._worker.submit(self._next_records))
            entries, parts = self._ahead.popleft().result()
            for part in parts:
                self._batch.append(part.with_columns(url_id=url_ids.gather(part["row"] + done)))
                self._size += frame_bytes(part)
            done += entries
            if self._size > self._batch_bytes:
                self._flush(whole_groups=True)

    def finish(self, files: Sequence[str]) -> tuple[ColumnSummary, ...]:
        self._flush(whole_groups=False)
        for part in self._plan.to_write:
            is_counted = part.state is not State.REWRITTEN
            if is_counted and self._written[part.input_id] != part.accepted:
                raise _read_differently(files[part.file])
        self._require_the_same_urls(files)
        rows = [
            (input_id, place, each.name, header_text(each.key[0]), each.type, each.read_with,
             *astuple(self._rows.counts[input_id, each.name]))
            for input_id, columns in self._columns.items()
            for place, each in enumerate(columns, start=1)
        ]  # fmt: skip
        self._session.append(KEPT_COLUMN, to_frame(list(rows), KEPT_COLUMN.types))
        misfits: Counter[tuple[str, str, str]] = Counter()
        for part, columns in self._plan.columns.items():
            for each in columns:
                counts = self._rows.counts[part.input_id, each.name]
                misfits[each.name, header_text(each.key[0]), each.type] += (
                    0 if each.is_blank else counts.misfits
                )
        return tuple(ColumnSummary(*column, count) for column, count in misfits.items())

    def time_span(self) -> TimeSpan | None:
        if not self._rows.span:
            return None
        zone = ZonedTime(ZoneInfo(self._plan.timezone or "UTC"))
        first, last = map(zone.local, self._rows.span)
        return TimeSpan(first, last, self._plan.assumes_a_zone)

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _flush(self, *, whole_groups: bool) -> None:
        if self._batch:
            rows = pl.concat(self._batch)
            spare = (
                rows.height % _ROWS_A_GROUP if whole_groups and rows.height > _ROWS_A_GROUP else 0
            )
            end = rows.height - spare
            self._batch, self._size = [rows[end:]], frame_bytes(rows[end:])
            self._session.append(RECORD, rows[:end])

    def _require_the_same_urls(self, files: Sequence[str]) -> None:
        query = """
            SELECT min(input_id) FROM record r WHERE input_id IN ({ids}) AND NOT EXISTS (
                SELECT 1 FROM sighting s WHERE s.input_id = r.input_id AND s.url_id = r.url_id)
        """
        if self._gaining_records and (
            wrong := self._session.count(sql(query, ids=joined(", ", self._gaining_records)))
        ):
            raise _read_differently(
                next(files[each.file] for each in self._plan.to_write if each.input_id == wrong)
            )

    def _next_records(self) -> tuple[int, list[pl.DataFrame]]:
        """How many entries the next frame has, and their records, with `row` for `url_id`."""
        frame = next(self._frames, None)
        if frame is None:
            return 0, []
        frame = frame.with_row_index("row")
        runs = frame["input_id"].rle().struct.unnest().rows() if frame.height else []
        # Neighbours with the same columns go together, or many small files would be slow.
        parts, start, end, ids = [], 0, 0, []
        for at, (count, input_id) in enumerate(runs):
            first = input_id * RECORD_IDS_AN_INPUT + self._written[input_id] + 1
            ids.append(pl.int_range(first, first + count, eager=True))
            self._written[input_id] += count
            end += count
            layout = self._layout_of.get(input_id)
            if at + 1 == len(runs) or self._layout_of.get(runs[at + 1][1]) != layout:
                if layout is not None:
                    cells = frame[start:end].with_columns(id=pl.concat(ids, rechunk=True))
                    parts.append(self._rows.of(cells, self._columns[input_id]))
                start, ids = end, []
        return frame.height, parts


def _read_differently(file: str) -> InputError:
    return InputError(
        f"{file} is in this source already, but gave other URLs then, so its cells cannot be put "
        "beside them. Load the source's files again with --replace."
    )
