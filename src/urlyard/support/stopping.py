"""Calls into native code that Ctrl-C or a time limit can always cut short.

DuckDB looks for an interruption only between batches of rows, and one batch may take minutes.
So such a call runs in a thread of its own, and the caller may stop waiting for it.
"""

import atexit
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from urlyard.errors import StoreError
from urlyard.support.temporary_paths import die_by

Outcome = TypeVar("Outcome")

_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 0.5
_CLOSER = "urlyard-closer"


class StoppableCalls:
    """Those on one connection, which come one at a time."""

    def __init__(self, interrupt: Callable[[], None]) -> None:
        self._interrupt = interrupt
        self._running: threading.Thread | None = None
        self._has_ended = threading.Event()
        self.is_stopped = False

    def run(self, call: Callable[[], Outcome]) -> Outcome:
        if threading.current_thread() is self._running:
            return call()
        outcomes: list[Outcome] = []
        failures: list[BaseException] = []
        has_ended = threading.Event()

        def work() -> None:
            try:
                outcomes.append(call())
            except BaseException as error:
                failures.append(error)
            has_ended.set()

        self._running, self._has_ended = threading.Thread(target=work, daemon=True), has_ended
        self._running.start()
        while not has_ended.wait(_LOOK_SECONDS):
            if self.is_stopped:
                raise StoreError("The question was stopped.")
        if failures:
            raise failures.pop()
        return outcomes.pop()

    def stop(self) -> None:
        """From any thread."""
        self.is_stopped = True
        self._interrupt()

    def close_when_idle(self, close: Callable[[], None]) -> None:
        """Stop, and `close` once the last call has ended. That is awaited only for a moment."""

        def finish() -> None:
            # Again and again, since an interruption between two statements is lost.
            while self._running and not self._has_ended.wait(_LOOK_SECONDS):
                self._interrupt()
            close()

        self.stop()
        closer = threading.Thread(target=finish, name=_CLOSER, daemon=True)
        closer.start()
        closer.join(_PATIENCE_SECONDS)


def has_calls_left() -> bool:
    """Whether one that was stopped still runs. DuckDB would wait for it at exit."""
    return any(thread.name == _CLOSER for thread in threading.enumerate())


@atexit.register
def _end_if_interrupted() -> None:
    """After a Ctrl-C that nobody caught, end as Python is about to, but without that wait."""
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) and has_calls_left():
        sys.stdout.flush()
        die_by(signal.SIGINT)
