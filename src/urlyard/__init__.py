"""Load millions of URLs into a real database, question them, and get them back whole.

The names in `__all__` are the public interface. Submodules are internal.
"""

# Not typing.TYPE_CHECKING: importing the package must cost next to nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from urlyard.api import Yard, open
    from urlyard.errors import (
        BusyError,
        InputError,
        NoStoreError,
        RejectedError,
        StoreError,
        TimeLimitError,
        UrlyardError,
        UsageError,
    )
    from urlyard.resolve.summary import ResolveSummary
    from urlyard.result import Result
    from urlyard.summaries import LoadSummary

__all__ = [
    "BusyError",
    "InputError",
    "LoadSummary",
    "NoStoreError",
    "RejectedError",
    "ResolveSummary",
    "Result",
    "StoreError",
    "TimeLimitError",
    "UrlyardError",
    "UsageError",
    "Yard",
    "open",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name in __all__:
        from importlib import import_module

        for home in ("errors", "summaries", "resolve.summary", "result", "api"):
            if found := vars(import_module(f"urlyard.{home}")).get(name):
                return found
    raise AttributeError(f"module 'urlyard' has no attribute {name!r}")
