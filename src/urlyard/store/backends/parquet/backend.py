"""The Parquet store: a folder of files that never change, and a manifest of the live ones."""

import errno
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from urlyard.errors import BusyError, StoreError, UsageError
from urlyard.store.backend import Backend
from urlyard.store.backends.lock_wait import LockWait
from urlyard.store.backends.parquet.locks import locked, require_posix, require_safe_writes
from urlyard.store.backends.parquet.manifest import (
    MANIFEST,
    Manifest,
    read_manifest,
    write_manifest,
)
from urlyard.store.backends.parquet.session import ParquetReader
from urlyard.store.schema import TABLES
from urlyard.support.commits import committing, flush, unknown_outcome
from urlyard.support.file_modes import copy_access, make_drafts_folder
from urlyard.support.paths import real_path
from urlyard.support.private_database import nameable, private_database
from urlyard.support.settings import Settings

if TYPE_CHECKING:
    from urlyard.store.backends.parquet.writer import ParquetWriter

_RUNS_IN_MEMORY = 10
_WRITER_LOCK = "_writer.lock"
_READERS_LOCK = "_readers.lock"
_UNCOMMITTED = "_drafts"
_log = logging.getLogger("urlyard")


class ParquetStore(Backend):
    def __init__(self, folder: str, settings: Settings) -> None:
        if not folder:
            raise UsageError("parquet: needs a folder. Give --db a value such as parquet:urls.")
        # An address may hold a key before its @.
        scheme, slashes, rest = folder.partition("://")
        self.label = f"parquet:{scheme}{slashes}{rest.rpartition('@')[2]}"
        self.settings = settings
        folder = folder.removeprefix("file://") if folder.startswith("file:///") else folder
        require_posix(self.label, folder)
        self.folder = self.shared_folder = nameable(real_path(folder), "Give --db")

    @contextmanager
    def read(self) -> Iterator[ParquetReader]:
        manifest: Manifest = {}
        with ExitStack() as stack:
            stack.callback(lambda: self._tidy_after_reading(manifest))
            with self._translated():
                # Keeps writers from deleting files. A mirror of the tables may lack it.
                with suppress(FileNotFoundError, NotADirectoryError):
                    stack.enter_context(locked(self.folder / _READERS_LOCK, shared=True))
                manifest = self._manifest()
                self._require_files(manifest)
            if not manifest:
                raise self._no_store()
            connection = stack.enter_context(closing(private_database(self.settings.memory)))
            reader = ParquetReader(connection, self.label, self.folder, manifest)
            reader.open_tables()
            yield reader

    @contextmanager
    def write(self, *, create: bool) -> Iterator["ParquetWriter"]:
        # A question may need no polars.
        from urlyard.store.backends.parquet.writer import ParquetWriter

        with ExitStack() as stack:
            with self._translated():
                require_safe_writes(self.label, self.folder)
                if not self._manifest() and not create:
                    raise self._no_store()
                is_new_folder = not self.folder.exists()
                stack.enter_context(self._writer_lock())
                manifest = self._manifest()
                # Before any tidying: with an outdated manifest, that would delete the newer files.
                self._require_files(manifest)
                stack.callback(self._tidy, remove_folder=is_new_folder)
                uncommitted = self._start_uncommitted(manifest)
            connection = stack.enter_context(closing(private_database(self.settings.shared_memory)))
            run_bytes = self.settings.memory // _RUNS_IN_MEMORY
            writer = ParquetWriter(
                connection, self.label, self.folder, manifest, uncommitted, run_bytes
            )
            yield writer
            if not writer.abandoned:
                writer.write_tables()
                with self._translated():
                    self._publish(uncommitted, writer.manifest)
                if writer.is_erasing:
                    self._erase_old_files()

    def _manifest(self) -> Manifest:
        if (self.folder / MANIFEST).exists():
            return read_manifest(self.folder, self.label)
        # A writer puts a manifest in place before any table, and takes it away after them.
        ours = {_WRITER_LOCK, _READERS_LOCK, _UNCOMMITTED}
        names = {path.name for path in self.folder.iterdir()} if self.folder.exists() else ours
        if MANIFEST in names:
            return self._manifest()
        if names - ours - {"lost+found"} or (_UNCOMMITTED in names and _WRITER_LOCK not in names):
            raise StoreError(
                f"{self.label} holds files but no {MANIFEST}, and was left untouched. "
                "Give --db a store's folder, or a new one."
            )
        return {}

    def _require_files(self, manifest: Manifest) -> None:
        for parts in manifest.values():
            for part in parts:
                if not (self.folder / part.path).exists():
                    raise StoreError(
                        f"{self.label} has lost {part.path}. Restore it from a backup."
                    )

    @contextmanager
    def _writer_lock(self) -> Iterator[None]:
        lock_wait = LockWait(self.label, self.settings.wait, "another command that changes it")
        while True:
            self.folder.mkdir(exist_ok=True)
            with locked(self.folder / _WRITER_LOCK) as held:
                if held:
                    yield
                    return
            lock_wait.pause()

    def _start_uncommitted(self, manifest: Manifest) -> Path:
        shutil.rmtree(self.folder / _UNCOMMITTED, ignore_errors=True)
        (self.folder / _READERS_LOCK).touch()
        make_drafts_folder(self.folder / _UNCOMMITTED)
        uncommitted = self.folder / _UNCOMMITTED / os.urandom(6).hex()
        for table in TABLES:
            (uncommitted / table.name).mkdir(parents=True)
        if not manifest:
            write_manifest(self.folder, uncommitted, {})
            flush(self.folder)
        return uncommitted

    def _publish(self, uncommitted: Path, manifest: Manifest) -> None:
        for name, parts in manifest.items():
            (self.folder / name).mkdir(exist_ok=True)
            for part in parts:
                if (uncommitted / part.path).exists():
                    copy_access(self.folder / MANIFEST, uncommitted / part.path)
                    flush(uncommitted / part.path)
                    (uncommitted / part.path).rename(self.folder / part.path)
                (self.folder / part.path).stat()
            flush(self.folder / name)
        with committing(self.label):
            write_manifest(self.folder, uncommitted, manifest)
            try:
                flush(self.folder)
            except OSError as error:
                raise unknown_outcome(self.label, f"The disk failed ({error.strerror})") from error

    def _erase_old_files(self) -> None:
        lock_wait = LockWait(self.label, self.settings.wait, "a reader")
        try:
            while not self._tidy(remove_folder=False):
                lock_wait.pause()
        except BusyError:
            _log.warning(
                "The change is stored, but a reader still uses the old files of %s. "
                "They are deleted when it ends, or else at the next change.",
                self.label,
            )

    def _tidy_after_reading(self, manifest: Manifest) -> None:
        """A change made meanwhile had to leave its old files to this reader."""
        with suppress(OSError, StoreError):
            if manifest and self._manifest() != manifest:
                with locked(self.folder / _WRITER_LOCK) as held:
                    if held:
                        self._require_files(self._manifest())
                        self._tidy(remove_folder=False)

    def _tidy(self, *, remove_folder: bool) -> bool:
        """Delete what the manifest does not name. False if a reader may still be using it."""
        shutil.rmtree(self.folder / _UNCOMMITTED, ignore_errors=True)
        with suppress(OSError, StoreError), locked(self.folder / _READERS_LOCK) as alone:
            manifest = self._manifest()
            live = {part.path for parts in manifest.values() for part in parts}
            for table in TABLES if alone else ():
                for path in (self.folder / table.name).glob("*.parquet"):
                    if f"{table.name}/{path.name}" not in live:
                        path.unlink()
                if not manifest and (self.folder / table.name).exists():
                    (self.folder / table.name).rmdir()
            if alone and not manifest:
                for name in (MANIFEST, _READERS_LOCK, _WRITER_LOCK):
                    (self.folder / name).unlink(missing_ok=True)
                if remove_folder:
                    self.folder.rmdir()
            return alone
        return False

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = "Check --db, and that the folder above it exists."
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                remedy = "Free some space, then try again."
            raise StoreError(f"Cannot use {self.label}: {error.strerror}. {remedy}") from error
