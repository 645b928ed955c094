"""Calls into native code that Ctrl-C or a time limit can always cut short.

DuckDB looks for an interruption only between batches of rows, and one batch may take minutes.
So such a call runs in a thread of its own, and the caller may stop waiting for it.
"""

import atexit
import signal
import sys
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import TypeVar

from urlyard.errors import StoreError
from urlyard.support.temporary_paths import die_by

Outcome = TypeVar("Outcome")

_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 0.5
_CLOSER = "urlyard-closer"


class StoppableCalls:
    """Those on one connection. One thread makes them in turn, until `end`."""

    def __init__(self, interrupt: Callable[[], None]) -> None:
        self._interrupt = interrupt
        self._waiting: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        self.is_stopped = False

    def run(self, call: Callable[[], Outcome]) -> Outcome:
        if threading.current_thread() is self._worker:
            return call()
        outcomes: SimpleQueue[Outcome | BaseException] = SimpleQueue()

        def make_the_call() -> None:
            try:
                outcomes.put(call())
            except BaseException as error:
                outcomes.put(error)

        self._waiting.put(make_the_call)
        while True:
            try:
                outcome = outcomes.get(timeout=_LOOK_SECONDS)
                break
            except Empty:
                if self.is_stopped:
                    raise StoreError("The question was stopped.") from None
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def stop(self) -> None:
        """From any thread."""
        self.is_stopped = True
        self._interrupt()

    def end(self) -> None:
        self._waiting.put(None)

    def close_when_idle(self, close: Callable[[], None]) -> None:
        """After `end`: `close` once the last call has ended. That is awaited only for a moment."""

        def finish() -> None:
            # Again and again, since an interruption between two statements is lost.
            while self._worker.is_alive():
                self._interrupt()
                self._worker.join(_LOOK_SECONDS)
            close()

        self._interrupt()
        closer = threading.Thread(target=finish, name=_CLOSER, daemon=True)
        closer.start()
        closer.join(_PATIENCE_SECONDS)

    def _work(self) -> None:
        while call := self._waiting.get():
            call()
            # What it holds may keep the database open.
            del call


def has_calls_left() -> bool:
    """Whether one that was stopped still runs. DuckDB would wait for it at exit."""
    return any(thread.name == _CLOSER for thread in threading.enumerate())


@atexit.register
def _end_if_interrupted() -> None:
    """After a Ctrl-C that nobody caught, end as Python is about to, but without that wait."""
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) and has_calls_left():
        sys.stdout.flush()
        die_by(signal.SIGINT)
