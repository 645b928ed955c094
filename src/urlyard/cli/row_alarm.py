"""--fail-if-any, which lets a scheduled job tell from the exit status that there was an answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from urlyard.cli.failures import silence_stdout
from urlyard.cli.help_page import common_option
from urlyard.errors import UsageError
from urlyard.result import Result, open_stream, watch_batches
from urlyard.support.stream import Batch, Stream

HAS_ROWS = 4

fail_if_any_option = common_option(
    "--fail-if-any",
    is_flag=True,
    help=f"Print the answer, and then exit with status {HAS_ROWS} if it has a row.",
)


class RowAlarm:
    def __init__(self) -> None:
        self._answer: Result[Any] | int | None = None
        self._has_rows = False

    def watch(self, answer: Result[Any] | int) -> None:
        self._answer = answer
        if isinstance(answer, Result):
            watch_batches(answer, self._note)
        else:
            self._has_rows = answer > 0

    @contextmanager
    def ending(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            # `| head` must not turn an alarm into a success.
            if not self._has_rows:
                raise
            silence_stdout()
        if self._answer is None:
            raise UsageError("--fail-if-any needs a question to answer. Leave it out.")
        # --shards and --as write the answer in a way of their own, so its rows went by unseen.
        if {"shards", "server", "spark"} & _given() and isinstance(self._answer, Result):
            with open_stream(self._answer) as stream:
                self._has_rows = any(map(len, stream.batches))
        if self._has_rows:
            click.get_current_context().exit(HAS_ROWS)

    def _note(self, stream: Stream, batch: Batch) -> None:
        if stream.lists_zeros:
            self._has_rows |= any(type(cell) is int and cell for row in batch for cell in row)
        else:
            self._has_rows |= len(batch) > 0


def _given() -> set[str]:
    return {name for name, value in click.get_current_context().params.items() if value}
