"""The format version, and the steps that bring an older store up to it."""

from collections.abc import Callable

from urlyard.store.backend import Session

FORMAT_VERSION = 1

MIGRATIONS: dict[int, Callable[[Session], None]] = {}
"""Each step takes a store from the version of its key to the next, in a write session."""
