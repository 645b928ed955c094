"""Under --base any text could be a relative link, even `Total`. The other entries say if it is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from urlyard.parse.batch import Style
from urlyard.readers.base import Entries

_SAMPLE_ENTRIES = 2000
_ROOTED_FOR_EACH_LINK = 4
_START = r"""^\s*["'<“‘]?"""
# An entry is of the first kind that fits. `(not set)`, `n/a` and a blank say nothing.
_KINDS = {
    "rooted": rf"{_START}(?:/|\w+\[?:\]?//)",
    "mark": r"^\s*[nN]/[aA]\s*$",
    "link": rf"{_START}(?:\.\.?/|[\w%~@][^:]*(?:[/?]|\.[A-Za-z]\w{{1,4}}\s*$))",
    "word": rf"{_START}[\w%~@]",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{each})" for kind, each in _KINDS.items()))


def held_to_their_like(batches: Iterable[Entries]) -> Iterator[Entries]:
    """Among whole URLs and rooted paths, has the parser reject an entry that is neither."""
    seen: Counter[str] = Counter()
    for entries in batches:
        if entries.style is Style.LINK:
            yield entries
            continue
        if (room := _SAMPLE_ENTRIES - seen.total()) > 0:
            seen.update(_kinds(entries.frame.head(room)))
        needed = max(1, seen["word"], seen["link"] * _ROOTED_FOR_EACH_LINK)
        is_rooted = seen["rooted"] >= needed
        yield replace(entries, style=entries.style | Style.ROOTED) if is_rooted else entries


def _kinds(frame: pl.DataFrame) -> Iterable[str]:
    found = map(_KIND.match, frame["text"].to_list())
    return [(each and each.lastgroup) or "mark" for each in found]
