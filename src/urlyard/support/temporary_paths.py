"""Temporary folders that no other user can enter, and that do not pile up even after `kill -9`."""

import os
import platform
import shutil
import signal
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_makers: dict[Path, int] = {}
"""The process that made each folder, since a forked child must leave its parent's."""


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    folder = _make_folder(parent)
    try:
        yield folder
    finally:
        _remove(folder)


def folder_for(user: object, parent: Path) -> Path:
    """A temporary folder that lasts as long as `user` does."""
    folder = _make_folder(parent)
    weakref.finalize(user, _remove, folder)
    return folder


def remove_all() -> None:
    """For a process that is about to end without Python's usual tidying."""
    for folder in list(_makers):
        _remove(folder)


def remove_abandoned(parent: Path) -> None:
    """The temporary folders that dead processes left there."""
    if os.name != "posix":
        return  # Elsewhere, asking whether a process lives would end it.
    with suppress(OSError):
        for path in parent.glob(f"{_prefix()}*"):
            if _is_dead(path.name.split("-")[2]):
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def die_by(number: int, _: object = None) -> None:
    """End the process as that signal would, but leave no folder."""
    remove_all()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _make_folder(parent: Path) -> Path:
    folder = _unused_path(parent)
    _swap_sigterm(signal.SIG_DFL, die_by)
    folder.mkdir(mode=0o700)
    _makers[folder] = os.getpid()
    return folder


def _remove(folder: Path) -> None:
    # Forgotten only once it has gone, in case a signal comes in between.
    if _makers.get(folder) == os.getpid():
        shutil.rmtree(folder, ignore_errors=True)
    _makers.pop(folder, None)
    if not _makers:
        _swap_sigterm(die_by, signal.SIG_DFL)


def _swap_sigterm(old: object, new: Any) -> None:
    """A program's own handler is left alone. Only the main thread can set one."""
    with suppress(ValueError):
        if signal.getsignal(signal.SIGTERM) is old:
            signal.signal(signal.SIGTERM, new)


def _unused_path(folder: Path) -> Path:
    remove_abandoned(folder)
    return folder / f"{_prefix()}{os.getpid()}-{os.urandom(6).hex()}"


def _prefix() -> str:
    # Another machine, or container, may share the folder, and has process ids of its own.
    return f".urlyard-{zlib.crc32(platform.node().encode()):08x}-"


def _is_dead(process_id: str) -> bool:
    try:
        os.kill(int(process_id), 0)
    except ProcessLookupError:
        return True
    except (OSError, ValueError, OverflowError):
        pass
    return False
