"""The cells of a load, from when they are read until their types are known."""

from collections import defaultdict, deque
from collections.abc import Iterator

import polars as pl

from urlyard.errors import InputError
from urlyard.load.records.column_names import ColumnKey, column_keys, header_text
from urlyard.load.records.keeping import Keeping, require_few_columns
from urlyard.load.records.stacks import stacks
from urlyard.load.segments import frame_bytes
from urlyard.readers.base import Entries, Text
from urlyard.readers.values.cell_types import Evidence, weigh
from urlyard.store.catalogue import COMMON_TYPES
from urlyard.support.spill_file import SpillFile

MOST_RECORD_BYTES = 15_000_000
"""As it is stored. With its names, a record then fits MariaDB's packets and MEDIUMTEXT."""
_LONGEST_ESCAPE = len(r"\u0001")
_MOST_INPUTS = 2**32

BatchEvidence = list[tuple[int, ColumnKey, Evidence]]


class PendingCells:
    """A frame for each batch of accepted entries: `input`, `line` and the cells, row for row."""

    def __init__(self, keeping: Keeping, memory: int) -> None:
        self._keeping = keeping
        self._room = memory
        self._frames: deque[pl.DataFrame] = deque()
        self._spilled: SpillFile[int] = SpillFile()
        self._keys: dict[str, ColumnKey] = {}
        self._texts: dict[str, Text] = {}
        self._numbers: dict[ColumnKey, int] = {}
        self.evidence: dict[tuple[int, ColumnKey], Evidence] = defaultdict(Evidence)
        """By the input's index and the column."""

    def labels(self, key: ColumnKey) -> list[str]:
        """In a frame, the names of a column's typed values and of each kind of its text."""
        return [self._label(key, text) for text in (None, *Text)]

    def _label(self, key: ColumnKey, text: Text | None) -> str:
        number = self._numbers.setdefault(key, len(self._numbers))
        return f"cell {number} {text.name if text else 'typed'}"

    def attach(self, entries: Entries, file: str) -> pl.DataFrame:
        """The entries' frame, with the cells as further columns."""
        require_few_columns(len(entries.cells))
        columns = []
        for key, cells in zip(
            column_keys(each.header for each in entries.cells), entries.cells, strict=True
        ):
            for values in (cells.values, cells.misfits):
                if values is not None and values.count():
                    label = self._label(key, cells.text if values.dtype == pl.String else None)
                    self._keys[label], self._texts[label] = key, cells.text
                    columns.append(values.fill_nan(None) if values.dtype.is_float() else values)
                    columns[-1] = columns[-1].alias(label)
        frame = entries.frame.hstack(columns)
        self._refuse_huge_cells(frame, file)
        return frame

    def evidence_of(self, accepted: pl.DataFrame) -> BatchEvidence:
        """Safe in any thread."""
        renames = any("=" in text for text in self._keeping.asked)
        columns = (
            column
            for column in accepted.get_columns()
            if (key := self._keys.get(column.name))
            and (renames or COMMON_TYPES.get(str(key[0])) != "text")
        )
        found: BatchEvidence = []
        inputs, time_format = accepted["input"].cast(pl.Int64), self._keeping.options.time_format
        for stack in stacks(columns, lambda c: (c.dtype, self._texts[c.name]), accepted.height):
            groups = pl.concat(
                [inputs + at * _MOST_INPUTS for at in range(len(stack))], rechunk=True
            )
            cells, text = pl.concat(stack, rechunk=True), self._texts[stack[0].name]
            for group, evidence in weigh(cells, groups, time_format, text).items():
                at, index = divmod(group, _MOST_INPUTS)
                found.append((index, self._keys[stack[at].name], evidence))
        return found

    def add(self, accepted: pl.DataFrame, found: BatchEvidence) -> None:
        for index, key, evidence in found:
            self.evidence[index, key].update(evidence)
        frame = accepted.drop("url", "spelling")
        self._room -= frame_bytes(frame)
        if self._room > 0:
            self._frames.append(frame)
        else:
            self._spilled.put(0, frame)

    def drain(self) -> Iterator[pl.DataFrame]:
        while self._frames:
            yield self._frames.popleft()
        yield from self._spilled.take(0)

    def close(self) -> None:
        self._spilled.close()

    def _refuse_huge_cells(self, frame: pl.DataFrame, file: str) -> None:
        if frame.estimated_size() * _LONGEST_ESCAPE <= MOST_RECORD_BYTES:
            return
        texts = frame.drop("text").select(pl.col(pl.String))
        longest = texts.select(pl.all().str.len_bytes().max().fill_null(0))
        if not texts.width or sum(longest.row(0)) * _LONGEST_ESCAPE <= MOST_RECORD_BYTES:
            return
        sizes = texts.select(_stored_size(pl.all()))
        for row in (sizes.sum_horizontal() > MOST_RECORD_BYTES).arg_true().head(1):
            size, label = max(zip(sizes.fill_null(0).row(row), sizes.columns, strict=True))
            raise InputError(
                f"{file}:{frame['line'][row]} has {size:,} bytes in the column "
                f"{header_text(self._keys[label][0])[:100]!r}. The kept cells of a row may "
                f"take {MOST_RECORD_BYTES:,}. Give --keep the other columns."
            )


def _stored_size(text: pl.Expr) -> pl.Expr:
    """With the escapes of JSON and of SQL."""
    doubled = text.str.count_matches(r"""["'\\\n\r\t]""")
    controls = text.str.count_matches(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
    return text.str.len_bytes() + doubled + controls * (_LONGEST_ESCAPE - 1)
