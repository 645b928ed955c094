"""The one place where DuckDB's errors become ours."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from urlyard.errors import HugeSumError, OutOfMemoryError, StoreError

# A failed commit and a damaged Parquet file have no class of their own, only words.
_FULL = re.compile("No space left|quota exceeded|File too large")
_OUT_OF_MEMORY = re.compile("Out of Memory|failed to pin block|(could not|failed to) allocate")
_HUGE_SUM = re.compile("Overflow in HUGEINT addition|Type INT128 with value")
_WRAPPED = re.compile(r'write failed.*"exception_message":("(?:[^"\\]|\\.)*")')
_UNWRITABLE = re.compile("(IO Error: )?Could not write file")
_STRAY_LOG = re.compile("replaying (checkpoint )?WAL|WAL does not match")
_DAMAGE = re.compile(
    "read enough bytes|[Cc]orrupt|not a valid DuckDB|Serialization Error|TProtocolException|"
    r"don't know what type|Invalid Input Error: .*\.parquet\b"
)


@contextmanager
def translated(label: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        cause = cause_of(error)
        if _HUGE_SUM.search(cause):
            raise HugeSumError(
                "A sum has over 18 digits. Select fewer records, or ask for `max` or `distinct`."
            ) from error
        if _OUT_OF_MEMORY.search(cause):
            raise OutOfMemoryError(
                "Ran out of memory or of room to spill. "
                "Raise --memory, or set TMPDIR to a folder that has room."
            ) from error
        raise StoreError(_explain(cause, label)) from error
    except UnicodeDecodeError as error:
        # DuckDB's message quotes the bytes that it could not make sense of.
        raise StoreError(_damaged(label, "it holds bytes that make no sense")) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def cause_and_remedy(error: duckdb.Error) -> tuple[str, str]:
    """For a failure after which only a look at the store shows what became of a change."""
    cause = cause_of(error)
    if _FULL.search(cause):
        return "The disk ran out of room", "Free some space beside the store and in TMPDIR"
    if _OUT_OF_MEMORY.search(cause):
        return "Memory or room to spill ran out", "Raise --memory, or make room in TMPDIR"
    return f"DuckDB failed ({cause})", "Check the disk"


def cause_of(error: duckdb.Error) -> str:
    first_line = str(error).partition("\n")[0]
    # The error of a write in another thread comes wrapped in JSON.
    if wrapped := _WRAPPED.search(first_line):
        first_line = json.loads(wrapped[1])
    return first_line.rstrip(".")


def _explain(cause: str, label: str) -> str:
    if _FULL.search(cause):
        return (
            f"The disk is full, so {label} was left as it was. "
            "Free some space beside it and in TMPDIR, then try again."
        )
    if _UNWRITABLE.match(cause):
        return f"{cause}. Check that {label} is on a sound disk that this user may write to."
    if "Too many open files" in cause:
        return f"Reached the limit on open files while using {label}. Raise it with `ulimit -n`."
    if _STRAY_LOG.search(cause):
        return (
            f"{label}.wal is damaged, or is the log of another store. Move it away to open "
            f"{label} without the last changes that it may hold."
        )
    return _damaged(label, cause) if _DAMAGE.search(cause) else f"{label}: {cause}."


def _damaged(label: str, cause: str) -> str:
    return (
        f"A file of {label} is damaged ({cause}). "
        "Restore it from a copy, or load the sources into a new store."
    )
