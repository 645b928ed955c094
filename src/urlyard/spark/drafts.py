"""The working files by which one step of a load hands rows to the next.

They lie in the store's folder, which all machines share, so they outlive the executor that wrote
them. Their rows never pass through Java, which would cost more than all the rest of a load.
"""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl
import pyarrow as pa

from urlyard.spark.tasks import require_shared
from urlyard.store.backends.parquet.files import writing_in

_PACKING = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


def save_frames(folder: Path, kind: str, frames: Iterable[pl.DataFrame]) -> Path:
    """They may differ in their columns."""
    with _new_file(folder, kind) as file:
        for frame in frames:
            packed = frame.write_ipc_stream(
                None, compression="lz4", compat_level=pl.CompatLevel.oldest()
            )
            pickle.dump(packed.getvalue(), file)
    return Path(file.name)


def load_frames(path: Path) -> Iterator[pl.DataFrame]:
    with path.open("rb") as file:
        while file.peek(1):
            yield pl.read_ipc_stream(pickle.load(file))


def save_shares(folder: Path, rows: pl.DataFrame, takers: pl.Series, count: int) -> Path:
    """For each row, `takers` has the number of the next step's task that is to get it."""
    order = takers.to_frame("taker").with_row_index("row").sort("taker", maintain_order=True)
    starts = order["taker"].search_sorted(pl.int_range(count + 1, eager=True)).to_list()
    schema = rows.clear().to_arrow().schema
    with (
        _new_file(folder, "shares") as file,
        pa.ipc.new_file(file, schema, options=_PACKING) as out,
    ):
        (whole,) = rows[order["row"]].rechunk().to_arrow().to_batches()
        for number in range(count):
            out.write_batch(whole[starts[number] : starts[number + 1]])
    return Path(file.name)


def load_share(paths: Sequence[Path], taker: int) -> pl.DataFrame:
    """One task's rows from all these files, in their order."""
    batches = []
    for path in paths:
        with pa.OSFile(str(path)) as file:
            batches.append(pa.ipc.open_file(file).get_batch(taker))
    return pl.DataFrame(pa.Table.from_batches(batches).combine_chunks())


@contextmanager
def _new_file(folder: Path, kind: str) -> Iterator[BinaryIO]:
    require_shared(folder)
    with writing_in(folder), (folder / f"{kind}-{os.urandom(8).hex()}").open("wb") as file:
        yield file
