"""From Spark's exceptions, with their JVM traces, to one sentence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark.errors import PySparkException

from urlyard.errors import InputError, StoreError, UrlyardError, UsageError

_OURS = re.compile(r"^\s*(?:\S+: )*urlyard\.errors\.(\w+): (.+)$", re.MULTILINE)
_KINDS: dict[str, type[UrlyardError]] = {"InputError": InputError, "UsageError": UsageError}
_CAUSE = re.compile(r"^\s*(?:: |Caused by: )?[\w.$]*(?:Exception|Error): (.+)$", re.MULTILINE)
_ADVICE = {
    r"No module named|Cannot run program|PYTHON_VERSION_MISMATCH": (
        "The executors cannot run urlyard. Install urlyard[spark] on every worker, "
        "and set PYSPARK_PYTHON to the Python that has it."
    ),
    r"No space left|Disk quota exceeded": (
        "A disk is full. Free some space in the store's folder and in spark.local.dir."
    ),
    r"OutOfMemoryError": (
        "Spark ran out of memory. Raise spark.executor.memory, or --memory for a local master."
    ),
    r"No FileSystem for scheme|Class \S+FileSystem not found": (
        "Spark has no connector for that kind of path. Add one with spark.jars.packages, "
        "or check the path."
    ),
}


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException) as error:
        _raise_any_interruption(error)
        raise _ours(str(error)) from error
    except ConnectionError as error:
        _raise_any_interruption(error)
        raise StoreError("Spark's driver ended early. Check its memory, then try again.") from error


def _raise_any_interruption(error: BaseException | None) -> None:
    """An interrupted call breaks its connection, and pyspark's tidying may then fail too."""
    while error:
        if isinstance(error, KeyboardInterrupt):
            raise error from None
        error = error.__context__


def _ours(report: str) -> UrlyardError:
    if raised := _OURS.search(report):
        return _KINDS.get(raised[1], StoreError)(raised[2])
    for sign, advice in _ADVICE.items():
        if re.search(sign, report):
            return StoreError(advice)
    return StoreError(f"Spark failed: {root_cause(report)}. Mend that, then try again.")


def root_cause(report: str) -> str:
    causes = _CAUSE.findall(report)
    return str(causes[-1] if causes else report.strip().partition("\n")[0])[:400].rstrip(". ")
