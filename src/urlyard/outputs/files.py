"""Results saved to files, which appear whole or not at all."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from urlyard.errors import UrlyardError, UsageError
from urlyard.outputs import FORMATS
from urlyard.outputs.write import LINES, write
from urlyard.support.arguments import one_of
from urlyard.support.file_modes import copy_access
from urlyard.support.forks import polars_works
from urlyard.support.paths import expand_home
from urlyard.support.stream import Batch, Columns, FrameBatch, Stream
from urlyard.support.temporary_paths import temporary_folder
from urlyard.support.user_files import output_path

_ENDINGS = {
    ".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl",
    ".parquet": "parquet", ".xlsx": "xlsx",
}  # fmt: skip
_UNWRITTEN_ENDINGS = (".xls", ".ods", ".zip", ".bz2", ".xz", ".zst", ".duckdb")


def format_of(path: Path) -> str | None:
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending in _UNWRITTEN_ENDINGS:
        raise UsageError(
            f"urlyard does not write {ending} files. Use .txt, .csv, .tsv, .jsonl, .parquet or "
            ".xlsx, with .gz added if you like."
        )
    return _ENDINGS.get(ending)


def save(
    opening: AbstractContextManager[Stream],
    path: Path,
    format: str | None,
    *,
    exact: bool,
    sitemap_base: str | None = None,
) -> None:
    path = output_path(path)
    # Whatever the format, or `a.csv.zst` would be written unpacked.
    implied = format_of(path)
    format = _known(format) or implied
    if implied == "xlsx" and format != implied:
        raise UsageError(f"{path} is a workbook's name. Leave out the format, or choose another.")
    with opening as stream:
        if format == "sitemap" and (path.is_file() or not path.exists()):
            _save_sitemaps(stream, path, sitemap_base)
        else:
            _save_stream(stream, path, format, exact=exact)


def save_shards(
    opening: AbstractContextManager[Stream],
    folder: Path,
    count: int,
    format: str | None,
    *,
    exact: bool,
) -> None:
    """Split rows, whose last column is the host, so that each host is in one file."""
    from urlyard.support.spill_file import SpilledObjects

    folder = Path(expand_home(folder))
    if folder.suffix.lower() in (*_ENDINGS, ".txt", ".gz"):
        raise UsageError(f"Shards go in a folder, and {folder} is a file's name. Use --format.")
    # Through one file, so that only one is open however many shards there are.
    with writing_errors(folder), closing(SpilledObjects[Batch]()) as parts:
        with opening as stream:
            paths = shard_paths(folder, count, format, bare=stream.bare)
            for batch in stream.batches:
                for shard, part in _by_shard(batch, stream.columns, count):
                    parts.put(part, shard)
        columns = dict([*stream.columns.items()][:-1])
        folder.mkdir(parents=True, exist_ok=True)
        with temporary_folder(folder) as unfinished:
            for shard, path in enumerate(map(output_path, paths)):
                rows = replace(stream, columns=columns, batches=parts.read(shard))
                _save_stream(rows, unfinished / path.name, format, exact=exact)
            for path in paths:
                put_in_place(unfinished / path.name, path)


def _by_shard(batch: Batch, columns: Columns, count: int) -> Iterable[tuple[int, Batch]]:
    def shard_of(host: str) -> int:
        return zlib.crc32(host.encode()) % count

    if not polars_works():
        rows = defaultdict(list)
        for row in batch:
            rows[shard_of(row[-1])].append(row[:-1])
        return rows.items()
    from urlyard.support.frames import to_frame

    frame = to_frame(batch, columns)
    hosts = frame.to_series(-1)
    shards = hosts.replace_strict({host: shard_of(host) for host in hosts.unique()})
    parts = frame.with_columns(shards).partition_by(hosts.name, as_dict=True, include_key=False)
    return [(shard, FrameBatch(part)) for (shard,), part in parts.items()]


def shard_paths(folder: Path, count: int, format: str | None, *, bare: bool) -> list[Path]:
    """The names of an export's files. The folder must hold no other shard."""
    if format == "sitemap":
        raise UsageError(
            "A sitemap is split as it needs. Give -o FILE, and no --shards or --spark."
        )
    ending = {None: "txt" if bare else "tsv", "table": "txt"}.get(_known(format), format)
    paths = [folder / f"shard-{n:0{len(str(count - 1))}}.{ending}" for n in range(count)]
    if stale := sorted({*folder.glob("shard-*")} - {*paths}):
        raise UrlyardError(
            f"{stale[0]} is from another export, and would be mistaken for part of this one. "
            "Remove it, or choose another folder."
        )
    return paths


@contextmanager
def writing_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UrlyardError(
            f"Cannot write {path}: {error.strerror}. Check the folder and its free space."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    path = output_path(path)
    with writing_errors(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        target = path.resolve()
        with temporary_folder(target.parent) as folder:
            unfinished = folder / "unfinished"
            with unfinished.open("wb") as out:
                yield out
            put_in_place(unfinished, target)


def put_in_place(finished: Path, target: Path) -> None:
    if target.exists():
        copy_access(target, finished)
    finished.replace(target)


def _known(format: str | None) -> str | None:
    return one_of("format", format, FORMATS) if format else format


def _save_stream(stream: Stream, path: Path, format: str | None, *, exact: bool) -> None:
    format = format or (LINES if stream.bare else "tsv")
    with _packing(path) as out:
        write(stream, out, format, guarded=not exact)


def _save_sitemaps(stream: Stream, path: Path, base: str | None) -> None:
    """One file, or an index there and `NAME-1.xml` and so on beside it."""
    from urlyard.outputs.sitemap import Sitemaps

    sitemaps = Sitemaps(stream, base)
    documents = iter(sitemaps)
    first, second = next(documents), next(documents, None)
    with _packing(path) as out:
        if second is None:
            out.write(first)
            return
        stem, ending = re.split(r"(?i)(?=(?:\.xml)?(?:\.gz)?$)", path.name, maxsplit=1)
        names = []
        with temporary_folder(path.parent) as unfinished:
            for number, document in enumerate(chain([first, second], documents), 1):
                names.append(f"{stem}-{number}{ending}")
                output_path(path.with_name(names[-1]))
                with _packing(unfinished / names[-1]) as part:
                    part.write(document)
            out.write(sitemaps.index(names))
            for name in names:
                put_in_place(unfinished / name, path.with_name(name))


@contextmanager
def _packing(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as out:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=out, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield out
