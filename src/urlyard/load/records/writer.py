"""Writing a load's records, here or on one of Spark's executors."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import polars as pl

from urlyard.load.files.parts import Part
from urlyard.load.records.column_names import ColumnKey
from urlyard.load.records.plan import PlannedColumn
from urlyard.load.records.rows import RecordRows, Tally
from urlyard.load.segments import frame_bytes
from urlyard.store.schema import RECORD_IDS_AN_INPUT

_FRAMES_AHEAD = 4
# DuckDB compresses whole row groups of this size in parallel, and a part of one twice.
_ROWS_A_GROUP = 122_880


class RecordWriter:
    """Cells are converted in another thread, while this one merges URLs and writes."""

    def __init__(
        self,
        to_write: Mapping[Part, Sequence[PlannedColumn]],
        frames: Iterator[pl.DataFrame],
        labels: Callable[[ColumnKey], Sequence[str]],
        append: Callable[[pl.DataFrame], None],
        batch_bytes: int,
        earlier: Mapping[int, int] | None = None,
    ) -> None:
        """`frames` and `labels` are those of `PendingCells`, and each frame has `input_id`.

        `earlier` says how many records of an input come before those of this writer.
        """
        self._frames, self._append, self._earlier = frames, append, Counter(earlier)
        self._batch: list[pl.DataFrame] = []
        self._size, self._batch_bytes = 0, batch_bytes
        self._columns = {each.input_id: tuple(columns) for each, columns in to_write.items()}
        # Inputs with the same columns get the same number, which is quicker to compare.
        numbers = {columns: number for number, columns in enumerate(self._columns.values())}
        self._layout_of = {
            input_id: numbers[columns] for input_id, columns in self._columns.items()
        }
        self._rows = RecordRows(labels)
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

    def finish(self) -> Tally:
        self._flush(whole_groups=False)
        return self._rows.tally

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
            self._append(rows[:end])

    def _next_records(self) -> tuple[int, list[pl.DataFrame]]:
        """How many entries the next frame has, and their records, with `row` for `url_id`."""
        frame = next(self._frames, None)
        if frame is None or not frame.height:
            return 0, []
        ids, written = [], self._rows.tally.records
        by_layout = defaultdict(list)
        for count, input_id in frame["input_id"].rle().struct.unnest().rows():
            first = input_id * RECORD_IDS_AN_INPUT + self._earlier[input_id] + written[input_id] + 1
            ids.append(pl.int_range(first, first + count, eager=True))
            written[input_id] += count
            if input_id in self._layout_of:
                by_layout[self._layout_of[input_id]].append(input_id)
        frame = frame.with_row_index("row").with_columns(id=pl.concat(ids, rechunk=True))
        # Inputs with the same columns go together, or many small files would be slow.
        parts = [
            self._rows.of(
                frame if len(alike) == len(ids) else frame.filter(pl.col("input_id").is_in(alike)),
                self._columns[alike[0]],
            )
            for alike in by_layout.values()
        ]
        return frame.height, [pl.concat(parts).sort("row")] if len(parts) > 1 else parts
