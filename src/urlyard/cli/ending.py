"""How a command ends: its signals, and last words that say what happened to the store."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from urlyard.support.commits import STOP_SIGNALS, changed_stores


@dataclass
class _Run:
    changes_a_store: bool = False
    has_steps_left: bool = False
    stopped_by: int = signal.SIGINT

    @property
    def is_stored(self) -> bool:
        """From then on the command has succeeded, whatever else goes wrong."""
        return bool(changed_stores) and not self.has_steps_left

    @property
    def has_stored_steps(self) -> bool:
        return bool(changed_stores) and self.has_steps_left

    @property
    def state_of_store(self) -> str:
        """A sentence to add to a failure that does not say it."""
        if self.has_stored_steps:
            return " What was done so far is stored, and the next run goes on from there."
        return " Nothing was changed." if self.changes_a_store else ""


run = _Run()


@contextmanager
def in_steps() -> Iterator[None]:
    """For work that commits as it goes, and so is not done at its first commit."""
    run.has_steps_left = True
    yield
    run.has_steps_left = False


def begin() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if (stderr := sys.__stderr__) and sys.stderr is stderr:
        sys.stderr = io.TextIOWrapper(
            _Messages(stderr.fileno(), "w", closefd=False),
            stderr.encoding,
            "backslashreplace",
            write_through=True,
        )
    for number in STOP_SIGNALS:
        # nohup and background jobs have theirs ignored.
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)


def ignore_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def end(status: int) -> NoReturn:
    if status == 128 + run.stopped_by:
        from urlyard.support.stopping import has_calls_left
        from urlyard.support.temporary_paths import die_by, remove_all

        if run.stopped_by != signal.SIGINT:
            # A supervisor tells its own signal from a failure by how the process died.
            die_by(run.stopped_by)
        if has_calls_left():
            remove_all()
            os._exit(status)
    if run.is_stored:
        ignore_signals()
    sys.exit(status)


def _stop(number: int, _: object) -> None:
    """Unwind as for Ctrl-C, so that transactions roll back and unfinished files go."""
    if not run.is_stored:
        run.stopped_by = number
        raise KeyboardInterrupt


class _Messages(io.FileIO):
    """A message that nobody can read changes neither the work nor its exit status."""

    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            super().write(data)
        return len(data)
