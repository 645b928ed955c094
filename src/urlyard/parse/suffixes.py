"""Public suffix rules, applied to whole columns of hosts."""

import re
from dataclasses import dataclass
from functools import cached_property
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
    def bundled(cls) -> "SuffixRules":
        listing = files("publicsuffixlist") / "public_suffix_list.dat"
        return cls.from_listing(listing.read_text("utf-8"), "the bundled list")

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

    def suffix_lengths(self, labels: pl.Series) -> pl.DataFrame:
        """How many labels each host's suffix has, under `icann` rules and under `all` rules.

        `labels` holds lists, top-level domain first.
        """
        count = labels.list.len()
        lengths = {name: pl.repeat(1, labels.len(), dtype=pl.Int32, eager=True) for name in _KINDS}
        rows = pl.DataFrame({"tail": labels.list.first()}).with_row_index("row")
        depth = 1
        while rows.height:
            # Walk down the tree of rules; few hosts get past its second level.
            rows = rows.join(self._tree, on="tail")
            goes_on = count.gather(rows["row"]) > depth
            for name in _KINDS:
                here = rows[f"{name}_below"].zip_with(goes_on, rows[name])
                lengths[name].scatter(rows["row"], here)
            rows = rows.filter(goes_on & rows["has_children"])
            label = labels.gather(rows["row"]).list.get(depth)
            rows = rows.select("row", tail=label + "." + pl.col("tail"))
            depth += 1
        return pl.DataFrame(lengths)

    @cached_property
    def _sections(self) -> tuple[list[str], list[str]]:
        icann, _, private = self.text.partition(_PRIVATE_MARK)
        return icann.split(), private.split()

    @cached_property
    def _tree(self) -> pl.DataFrame:
        """Each tail of a rule, with the suffix length of a host that ends there or goes below."""
        icann, private = self._sections
        tails: set[str] = set()
        for rule in icann + private:
            tail = rule.lstrip("!*.")
            while tail and tail not in tails:
                tails.add(tail)
                tail = tail.partition(".")[2]
        ordered = sorted(tails, key=len)
        parents = {tail.partition(".")[2] for tail in ordered}
        tree: dict[str, object] = {
            "tail": ordered,
            "has_children": [tail in parents for tail in ordered],
        }
        for name, rules in zip(_KINDS, ({*icann}, {*icann, *private}), strict=True):
            at, below = [], {"": 1}
            for tail in ordered:
                depth, length = tail.count(".") + 1, below[tail.partition(".")[2]]
                if "!" + tail in rules:
                    length = depth - 1
                elif tail in rules:
                    length = depth
                at.append(length)
                below[tail] = depth + 1 if "*." + tail in rules else length
            tree[name] = pl.Series(at, dtype=pl.Int32)
            tree[f"{name}_below"] = pl.Series([below[tail] for tail in ordered], dtype=pl.Int32)
        return pl.DataFrame(tree)


_KINDS = ("icann", "all")


def _to_ascii(rule: str) -> str:
    if rule.isascii():
        return rule.lower()
    name = rule.lstrip("!*.")
    try:
        return rule.removesuffix(name) + host_of(serialise(f"http://{name}/"))
    except Rejected:
        return rule
