"""What long jobs report while they run and when they end."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    unit: str
    done: int
    total: int | None


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Reject:
    file: str
    line: int | None
    reason: str
    text: str


@dataclass(frozen=True)
class InputSummary:
    """One file of a load. `read_as` names its format, encoding and column."""

    name: str
    source: str
    read_as: str
    already_loaded: bool = False


@dataclass(frozen=True)
class LoadSummary:
    """The outcome of a load: `read == new + duplicate + rejected + skipped`."""

    new: int = 0
    duplicate: int = 0
    rejected: int = 0
    skipped: int = 0
    new_hosts: int = 0
    schemeless: int = 0
    removed: int = 0
    inputs: tuple[InputSummary, ...] = ()
    first_rejects: tuple[Reject, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def read(self) -> int:
        return self.new + self.duplicate + self.rejected + self.skipped


@dataclass(frozen=True)
class Removed:
    """What was left in no source, and so removed."""

    urls: int
    hosts: int
