"""Public suffix rules, applied to whole columns of hosts."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import takewhile

import polars as pl

from urlyard.errors import InputError
from urlyard.parse.entry import Rejected, host_of, serialise

# RFC 2606, 6761, 6762 and 9476, and the names that ICANN keeps out of the root.
RESERVED_TOP_LEVEL_DOMAINS = frozenset(
    ("example", "test", "invalid", "localhost", "local", "internal", "alt", "home", "corp", "lan")
)
_PRIVATE_MARK = "// ===BEGIN PRIVATE DOMAINS==="
_RULE = re.compile(r"(!|\*\.)?((?:[a-z0-9_-]+\.)*[a-z0-9_-]+)")


@dataclass(frozen=True)
class SuffixRules:
    text: str
    """ASCII rules, one a line: ICANN's, then `_PRIVATE_MARK`, then the private ones."""
    date: str

    @classmethod
    @cache
    def bundled(cls) -> "SuffixRules":
        listing = files("publicsuffixlist") / "public_suffix_list.dat"
        return cls.from_listing(listing.read_text("utf-8"), "the bundled list")

    @classmethod
    @lru_cache(maxsize=1)
    def stored(cls, text: str, date: str) -> "SuffixRules":
        """One object for the same rules, so that a program's later loads find its tree built."""
        return cls(text, date)

    @classmethod
    def from_listing(cls, listing: str, name: str) -> "SuffixRules":
        """Read a file in the format of publicsuffix.org."""
        rules = []
        for number, line in enumerate(map(str.strip, listing.splitlines()), start=1):
            if line == _PRIVATE_MARK:
                rules.append(line)
            elif line and not line.startswith("//"):
                rule = _to_ascii(line.split()[0])
                if not _RULE.fullmatch(rule):
                    raise InputError(
                        f"Line {number} of {name} is not a public suffix rule. "
                        "Give a copy of public_suffix_list.dat."
                    )
                rules.append(rule)
        icann = takewhile(_PRIVATE_MARK.__ne__, rules)
        if all("." in rule for rule in icann):
            raise InputError(
                f"{name} lists no top-level domain. Give a copy of public_suffix_list.dat."
            )
        date = re.search(r"// VERSION: (\d{4}-\d\d-\d\d)", listing)
        return cls("\n".join(rules), date[1] if date else "undated")

    @cached_property
    def top_level_domains(self) -> frozenset[str]:
        rules = self._sections[0]
        return RESERVED_TOP_LEVEL_DOMAINS | {rule.rpartition(".")[2] for rule in rules}

    def suffix_lengths(self, reversed_names: pl.Series) -> pl.DataFrame:
        """How much of each `com.example.www.` is suffix, under `icann` rules and under `all`."""
        name, end, after = pl.col("name"), pl.col("end"), pl.col("after")
        rows = pl.DataFrame({"name": reversed_names}).with_row_index("row")
        rows = rows.with_columns(end=name.str.find(".", literal=True) + 1)
        lengths = {kind: rows["end"].clone() for kind in _KINDS}
        # Walk down the tree of rules, a label at a time. Few hosts get past the second.
        while rows.height:
            rows = (
                rows.lazy()
                .with_columns(prefix=name.str.head(end))
                .join(self._tree.lazy(), on="prefix")
                .with_columns(after=name.str.slice(end).str.find(".", literal=True) + end + 1)
                .with_columns(
                    pl.when(pl.col(f"{kind}_wild") & after.is_not_null())
                    .then(after)
                    .otherwise(kind)
                    .alias(kind)
                    for kind in _KINDS
                )
                .collect()
            )
            for kind in _KINDS:
                lengths[kind].scatter(rows["row"], rows[kind])
            rows = rows.filter("has_children", after.is_not_null()).select("row", name, end=after)
        return pl.DataFrame(lengths)

    @cached_property
    def _sections(self) -> tuple[list[str], list[str]]:
        icann, _, private = self.text.partition(_PRIVATE_MARK)
        return icann.split(), private.split()

    @cached_property
    def _tree(self) -> pl.DataFrame:
        """Each tail of a rule, with its suffix's length and whether a wildcard lies below it."""
        icann, private = self._sections
        tails: set[str] = set()
        for rule in icann + private:
            tail = rule.lstrip("!*.")
            while tail and tail not in tails:
                tails.add(tail)
                tail = tail.partition(".")[2]
        parents = {tail: tail.partition(".")[2] for tail in sorted(tails, key=len)}
        tree = pl.DataFrame({"tail": list(parents), "parent": list(parents.values())})
        for kind, rules in zip(_KINDS, ({*icann}, {*icann, *private}), strict=True):
            wild = {rule[2:] for rule in rules if rule[0] == "*"}
            lengths: dict[str, int] = {}
            for tail, parent in parents.items():
                if parent and "!" + tail in rules:
                    lengths[tail] = len(parent) + 1
                elif not parent or parent in wild or tail in rules:
                    lengths[tail] = len(tail) + 1
                else:
                    lengths[tail] = lengths[parent]
            tree = tree.with_columns(
                pl.Series(kind, list(lengths.values()), dtype=pl.UInt32),
                pl.Series(f"{kind}_wild", [tail in wild for tail in parents]),
            )
        return tree.with_columns(
            prefix=reverse_labels(pl.col("tail")),
            has_children=pl.col("tail").is_in(pl.col("parent").implode()),
        ).drop("tail", "parent")


def reverse_labels(name: pl.Expr) -> pl.Expr:
    """`www.example.com` as `com.example.www.`."""
    return name.str.split(".").list.reverse().list.join(".") + "."


_KINDS = ("icann", "all")


def _to_ascii(rule: str) -> str:
    if rule.isascii():
        return rule.lower()
    name = rule.lstrip("!*.")
    try:
        return rule.removesuffix(name) + host_of(serialise(f"http://{name}/"))
    except Rejected:
        return rule
