"""A method for each question. `make docs` writes this file from their declarations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from urlyard.api.base import YardBase

if TYPE_CHECKING:
    from urlyard.query.declaring import options as shared
    from urlyard.query.filters.keywords import Filters
    from urlyard.query.questions.diff import Diff
    from urlyard.query.questions.export import Exported
    from urlyard.redirects.redirect_map import RedirectMap
    from urlyard.result import Result
    from urlyard.support.arguments import File, Texts, TextsOrFiles

    class ActivityOptions(shared.EveryQuestion, Filters): ...

    class AddressesOptions(shared.EveryQuestion, Filters): ...

    class ColumnsOptions(shared.EveryQuestion, Filters): ...

    class CountOptions(shared.Ignoring, shared.EveryQuestion, Filters): ...

    class DiffOptions(shared.Arranging, shared.Ignoring, shared.EveryQuestion, Filters): ...

    class ExportOptions(
        shared.Arranging,
        shared.Spelling,
        shared.Stripping,
        shared.Ignoring,
        shared.EveryQuestion,
        Filters,
    ): ...

    class FollowOptions(
        shared.Arranging, shared.Spelling, shared.Ignoring, shared.EveryQuestion, Filters
    ): ...

    class HostsOptions(shared.EveryQuestion, Filters): ...

    class LinksOptions(
        shared.Arranging, shared.Spelling, shared.Ignoring, shared.EveryQuestion, Filters
    ): ...

    class LookalikesOptions(shared.EveryQuestion, Filters): ...

    class LookupsOptions(shared.EveryQuestion, Filters): ...

    class MatchOptions(
        shared.Arranging, shared.Spelling, shared.Ignoring, shared.EveryQuestion, Filters
    ): ...

    class OverlapOptions(shared.Ignoring, shared.EveryQuestion, Filters): ...

    class ParamsOptions(shared.EveryQuestion, Filters): ...

    class PatternsOptions(shared.EveryQuestion, Filters): ...

    class RecordsOptions(
        shared.Arranging,
        shared.Spelling,
        shared.Stripping,
        shared.Ignoring,
        shared.EveryQuestion,
        Filters,
    ): ...

    class RedirectsOptions(shared.Ignoring, shared.EveryQuestion, Filters): ...

    class RejectsOptions(shared.EveryQuestion): ...

    class SampleOptions(
        shared.Arranging,
        shared.Spelling,
        shared.Stripping,
        shared.Ignoring,
        shared.EveryQuestion,
        Filters,
    ): ...

    class SecretsOptions(shared.EveryQuestion, Filters): ...

    class SightingsOptions(shared.EveryQuestion, Filters): ...

    class SourcesOptions(shared.EveryQuestion, Filters): ...

    class SqlOptions(shared.EveryQuestion): ...

    class StatsOptions(shared.EveryQuestion, Filters): ...

    class TimelineOptions(shared.Ignoring, shared.EveryQuestion, Filters): ...

    class TopOptions(shared.Ignoring, shared.EveryQuestion, Filters): ...

    class TreeOptions(shared.EveryQuestion, Filters): ...

    class VariantsOptions(shared.Ignoring, shared.EveryQuestion, Filters): ...


class Questions(YardBase):
    def activity(self, n: int = 10, **options: Unpack[ActivityOptions]) -> Result[Any]:
        """Sum up the records: hits over time, and by status and the like.

        It picks a period that suits the span of time, and up to six columns that have few values.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.activity import ask

        return ask(self._request(ask, options), n)

    def addresses(self, **options: Unpack[AddressesOptions]) -> Result[Any]:
        """List the hosts' current addresses, with their reverse names.

        The address with the most URLs comes first. Run `resolve` before this.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.addresses import ask

        return ask(self._request(ask, options))

    def columns(self, **options: Unpack[ColumnsOptions]) -> Result[Any]:
        """List the columns that were kept beside the URLs.

        Each has its type, the number of filled and of distinct cells, and an example.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.columns import ask

        return ask(self._request(ask, options))

    def count(self, **options: Unpack[CountOptions]) -> int:
        """Count the URLs.

        Options: `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.count import ask

        return ask(self._request(ask, options))

    def diff(
        self,
        left: str,
        right: str,
        *,
        only: str | None = None,
        by: str = "url",
        fields: Texts = None,
        **options: Unpack[DiffOptions],
    ) -> Diff:
        """Compare two sources, and list what only one of them has.

        As plain lines, "- URL" is only in the left source and "+ URL" only in the right.

        Options: `template`, `sort`, `reverse`, `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.diff import ask

        return ask(self._request(ask, options), left, right, only=only, by=by, fields=fields)

    def export(
        self,
        fields: Texts = None,
        *,
        original: bool = False,
        after: int | None = None,
        **options: Unpack[ExportOptions],
    ) -> Exported:
        """List the URLs, in the order that they were first seen.

        Options: `template`, `sort`, `reverse`, `unicode`, `strip`, `strip_param`, `ignore`,
        `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.export import ask

        return ask(self._request(ask, options), fields, original=original, after=after)

    def follow(
        self,
        next_column: str,
        *,
        in_: str | None = None,
        status: str | None = None,
        expect: File = None,
        expect_column: Texts = None,
        fields: Texts = None,
        **options: Unpack[FollowOptions],
    ) -> Result[Any]:
        """Follow redirects or canonicals to where they end.

        The verdict is ok for a chain that ends at a 2xx, and broken for any other status. It is
        loop if the chain never ends, and unknown if the source lacks its last URL. With --expect, a
        chain that ends well at another page than the map's is wrong.

        Options: `template`, `sort`, `reverse`, `unicode`, `ignore`, `ignore_param`, `redact`, the
        filters.
        """
        from urlyard.redirects.following.question import ask

        return ask(
            self._request(ask, options),
            next_column,
            in_=in_,
            status=status,
            expect=expect,
            expect_column=expect_column,
            fields=fields,
        )

    def hosts(self, **options: Unpack[HostsOptions]) -> Result[Any]:
        """List the hosts, with the number of URLs on each.

        Once any host is resolved, there are also the columns dns, addresses and ptr.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.hosts import ask

        return ask(self._request(ask, options))

    def links(
        self,
        links_source: str,
        *,
        from_: str,
        start: Texts,
        fields: Texts = None,
        **options: Unpack[LinksOptions],
    ) -> Result[Any]:
        """Find each page's click depth, and its links in and out.

        Each record is a link from the page in a column to the record's URL. Conditions on that
        source's columns choose the links, and other filters the pages to list. With --source, its
        pages are listed even if no link has them, so --where inlinks=0 finds orphans.

        Options: `template`, `sort`, `reverse`, `unicode`, `ignore`, `ignore_param`, `redact`, the
        filters.
        """
        from urlyard.query.questions.links import ask

        return ask(
            self._request(ask, options), links_source, from_=from_, start=start, fields=fields
        )

    def lookalikes(
        self, *domains: TextsOrFiles, **options: Unpack[LookalikesOptions]
    ) -> Result[Any]:
        """Find hosts that imitate a domain.

        The reason is confusable letters, another suffix, one typing slip, or a name that contains
        the domain's. The most telling reasons come first, and the domain's own hosts are left out.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.lookalikes import ask

        return ask(self._request(ask, options), *domains)

    def lookups(self, **options: Unpack[LookupsOptions]) -> Result[Any]:
        """List what DNS has said of each host, past addresses included.

        There is a row for each host and address. A host that never had an address has one row.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.lookups import ask

        return ask(self._request(ask, options))

    def match(
        self,
        *feeds: TextsOrFiles,
        address: str | None = None,
        feed_column: Texts = None,
        fields: Texts = None,
        **options: Unpack[MatchOptions],
    ) -> Result[Any]:
        """List the records, or URLs, that threat feeds name.

        A domain matches itself and all below it. A network matches a host that is an address in it,
        or that resolved to one. Each row ends with the feed's own columns.

        Options: `template`, `sort`, `reverse`, `unicode`, `ignore`, `ignore_param`, `redact`, the
        filters.
        """
        from urlyard.query.questions.match import ask

        return ask(
            self._request(ask, options),
            *feeds,
            address=address,
            feed_column=feed_column,
            fields=fields,
        )

    def overlap(self, *, pairs: bool = False, **options: Unpack[OverlapOptions]) -> Result[Any]:
        """Count the URLs that each pair of sources shares.

        There is a row and a column for each source, and for each view that --source names.

        Options: `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.overlap import ask

        return ask(self._request(ask, options), pairs=pairs)

    def params(self, *, by: str = "urls", **options: Unpack[ParamsOptions]) -> Result[Any]:
        """List the query parameters, the commonest first.

        Each has the number of URLs and hosts that use it, its number of values, an example, and the
        hits of those URLs.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.params import ask

        return ask(self._request(ask, options), by=by)

    def patterns(
        self,
        n: int = 50,
        *,
        traps: bool = False,
        collapse: bool = False,
        by: str = "urls",
        **options: Unpack[PatternsOptions],
    ) -> Result[Any]:
        """Group URLs by path template, and mark likely crawler traps.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.patterns import ask

        return ask(self._request(ask, options), n, traps=traps, collapse=collapse, by=by)

    def records(self, fields: Texts = None, **options: Unpack[RecordsOptions]) -> Result[Any]:
        """List the records, in the order that they were read.

        Each row says where its record was read, and then has the URL and every kept column.

        Options: `template`, `sort`, `reverse`, `unicode`, `strip`, `strip_param`, `ignore`,
        `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.records import ask

        return ask(self._request(ask, options), fields)

    def redirects(
        self,
        old: str,
        new: str,
        *,
        using: str | None = None,
        fields: Texts = None,
        sort: Texts = None,
        reverse: bool = False,
        alternatives: int = 0,
        min_confidence: str | None = None,
        **options: Unpack[RedirectsOptions],
    ) -> RedirectMap:
        """Map an old site to a new one, and write the server's rules.

        The filters select the old URLs. A condition that starts with the new source's name, such as
        new.indexability=Indexable, narrows the pages that they may go to.

        Options: `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.redirects.question import ask

        return ask(
            self._request(ask, options),
            old,
            new,
            using=using,
            fields=fields,
            sort=sort,
            reverse=reverse,
            alternatives=alternatives,
            min_confidence=min_confidence,
        )

    def rejects(
        self,
        *,
        source: Texts = None,
        not_source: Texts = None,
        reason: Texts = None,
        limit: int | None = None,
        **options: Unpack[RejectsOptions],
    ) -> Result[Any]:
        """List the entries that were not stored, and why.

        Options: `redact`.
        """
        from urlyard.query.questions.rejects import ask

        return ask(
            self._request(ask, options),
            source=source,
            not_source=not_source,
            reason=reason,
            limit=limit,
        )

    def sample(
        self,
        n: int,
        fields: Texts = None,
        *,
        per: str | None = None,
        seed: int = 0,
        **options: Unpack[SampleOptions],
    ) -> Exported:
        """Pick at most N URLs at random, the same ones every time.

        Options: `template`, `sort`, `reverse`, `unicode`, `strip`, `strip_param`, `ignore`,
        `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.sample import ask

        return ask(self._request(ask, options), n, fields, per=per, seed=seed)

    def secrets(self, **options: Unpack[SecretsOptions]) -> Result[Any]:
        """Find logins, tokens, keys and e-mail addresses in URLs and kept cells.

        A row counts the URLs on one host that have one kind of secret, under one parameter's name.
        Its example is redacted. `records --has-secret` shows who sent them, and when. No secret is
        tried against any service.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.secrets import ask

        return ask(self._request(ask, options))

    def sightings(self, **options: Unpack[SightingsOptions]) -> Result[Any]:
        """Show the files and lines that URLs were read from.

        A URL has a row for each file that holds it, and each way that the file spells it.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.sightings import ask

        return ask(self._request(ask, options))

    def sources(self, **options: Unpack[SourcesOptions]) -> Result[Any]:
        """List the sources, with their files, URLs, hits and rejects.

        If the store has views, they follow, and a last column has their `filters`.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.sources import ask

        return ask(self._request(ask, options))

    def sql(self, query: str, **options: Unpack[SqlOptions]) -> Result[Any]:
        """Run one read-only SQL query, in the database's own dialect.

        The view `urls` has each whole URL beside its parts.

        Options: `redact`.
        """
        from urlyard.query.questions.sql import ask

        return ask(self._request(ask, options), query)

    def stats(self, **options: Unpack[StatsOptions]) -> Result[Any]:
        """Give an overview: totals, domains, extensions, lengths and more.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.stats import ask

        return ask(self._request(ask, options))

    def timeline(
        self,
        every: str = "day",
        *,
        split: str | None = None,
        n: int = 10,
        **options: Unpack[TimelineOptions],
    ) -> Result[Any]:
        """Count hits, URLs, new URLs and hosts by period.

        Options: `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.timeline import ask

        return ask(self._request(ask, options), every, split=split, n=n)

    def top(
        self,
        dimension: str,
        n: int = 10,
        *,
        by: str = "urls",
        rarest: bool = False,
        fields: Texts = None,
        split: str | None = None,
        compare: bool = False,
        **options: Unpack[TopOptions],
    ) -> Result[Any]:
        """Rank hosts, domains, extensions or the values of a kept column.

        `urlyard help values` lists what can be ranked.

        Options: `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.top import ask

        return ask(
            self._request(ask, options),
            dimension,
            n,
            by=by,
            rarest=rarest,
            fields=fields,
            split=split,
            compare=compare,
        )

    def tree(
        self,
        root: str | None = None,
        *,
        depth: int = 2,
        n: int = 0,
        by: str | None = None,
        **options: Unpack[TreeOptions],
    ) -> Result[Any]:
        """Count URLs and hits by directory.

        A directory's count includes everything below it.

        Options: `redact`, the filters.
        """
        from urlyard.query.questions.tree import ask

        return ask(self._request(ask, options), root, depth=depth, n=n, by=by)

    def variants(self, **options: Unpack[VariantsOptions]) -> Result[Any]:
        """Find groups of URLs that are nearly the same.

        Options: `ignore`, `ignore_param`, `redact`, the filters.
        """
        from urlyard.query.questions.variants import ask

        return ask(self._request(ask, options))
