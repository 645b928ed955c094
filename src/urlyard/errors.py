"""Every error that urlyard raises. Each message is a sentence naming cause and remedy."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from urlyard.summaries import LoadSummary


class UrlyardError(Exception):
    """The base of all urlyard's errors."""


class UsageError(UrlyardError, ValueError):
    """An argument makes no sense, whatever the store holds."""


class InputError(UrlyardError):
    """A file cannot be read, or needs an option to be read right."""


class RejectedError(InputError):
    """A load stored nothing: every entry was rejected, or one was under `strict`."""

    def __init__(self, message: str, summary: LoadSummary) -> None:
        super().__init__(message)
        self.summary = summary

    def __reduce__(self) -> tuple[object, ...]:
        # Pickle would leave out the summary, and so break a pool of worker processes.
        return type(self), (str(self), self.summary)


class StoreError(UrlyardError):
    """The database cannot be used, or cannot do what was asked."""


class NoStoreError(StoreError):
    """Nothing has been loaded into this database yet."""


class BusyError(StoreError):
    """Someone else held the store for longer than the wait allowed."""


class TimeLimitError(StoreError):
    """A question ran past its time limit."""
