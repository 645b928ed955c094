"""The methods that look after a store, and add DNS answers to it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Unpack

from urlyard.api.base import StrPath, YardBase, selection_of
from urlyard.resolve.request import (
    DEFAULT_CONCURRENCY,
    DEFAULT_RATE,
    DEFAULT_RETRIES,
    DEFAULT_TIMEOUT,
    Ranges,
    ResolveRequest,
    bots_and_files,
)
from urlyard.store.locate import locate
from urlyard.store.store import Store
from urlyard.support.arguments import Texts, require_texts
from urlyard.support.progress import OnProgress

if TYPE_CHECKING:
    from datetime import timedelta

    from urlyard.query.filters.keywords import Filters
    from urlyard.query.views import SavedView
    from urlyard.resolve.summary import ResolveSummary


class Upkeep(YardBase):
    def resolve(
        self,
        *,
        resolver: Texts = None,
        resolv_conf: StrPath | None = None,
        rate: float = DEFAULT_RATE,
        concurrency: int = DEFAULT_CONCURRENCY,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        reverse: bool = True,
        refresh: bool = False,
        older_than: str | timedelta | None = None,
        asn_db: StrPath | None = None,
        bots: bool = False,
        ranges: Ranges = None,
        progress: OnProgress | None = None,
        **filters: Unpack[Filters],
    ) -> ResolveSummary:
        """Look up the addresses of the matching hosts, and their `reverse` names.

        With `bots` or `ranges`, check instead the clients that claim to be a bot.
        """
        from urlyard.resolve.run import run_resolve

        request = ResolveRequest(
            resolvers=tuple(require_texts(resolver)),
            resolv_conf=None if resolv_conf is None else os.fspath(resolv_conf),
            rate=rate,
            concurrency=concurrency,
            timeout=timeout,
            retries=retries,
            ptr=reverse,
            refresh=refresh,
            older_than=older_than,
            asn_db=None if asn_db is None else os.fspath(asn_db),
            bots=bots,
            ranges=bots_and_files(ranges),
            progress=progress,
        )
        return run_resolve(self._store, selection_of(filters), request)

    def view(self, name: str, /, **filters: Unpack[Filters]) -> SavedView:
        """Save filters under a name, which then stands wherever a source's does."""
        from urlyard.query.views import save_view

        return save_view(self._store, name, filters)

    def copy(self, to: StrPath, *, progress: OnProgress | None = None) -> dict[str, int]:
        """Copy the whole store, ids and all, into an empty database. Returns rows by table."""
        from urlyard.maintenance.copy import copy_store

        return copy_store(self._store, Store(locate(os.fspath(to), self._store.settings)), progress)

    def check(self) -> list[str]:
        """What is wrong with the store; nothing if it is sound."""
        from urlyard.maintenance.check import check_store

        return check_store(self._store)

    def update_suffixes(self, path: StrPath | None = None) -> int:
        """Take suffix rules from a file, or the bundled list. Returns how many hosts changed."""
        from urlyard.maintenance.suffixes import update_suffixes
        from urlyard.parse.suffixes import SuffixRules
        from urlyard.support.text_file import read_text

        if path is None:
            rules = SuffixRules.bundled()
        else:
            rules = SuffixRules.from_listing(read_text(os.fspath(path)), os.fspath(path))
        with self._store.write() as session:
            return update_suffixes(session, rules)

    def install_functions(self) -> None:
        """Create the Punycode functions on a server."""
        from urlyard.maintenance.functions import install_functions

        install_functions(self._store)

    def functions_script(self) -> str:
        """The SQL that creates the Punycode functions, to hand to an administrator."""
        from urlyard.maintenance.functions import functions_script

        return functions_script(self._store)
