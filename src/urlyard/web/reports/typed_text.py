"""Whether a report may repeat the text that a filter searches for.

Out of its URL, a password looks like any word, and a folder on the user's disk like a path. So the
text is judged by what it finds in the store.
"""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from urlyard.api import Yard
from urlyard.errors import UsageError
from urlyard.outputs.cells import cell_text
from urlyard.parse.secrets.redacting import redact
from urlyard.query.filters import FILTERS
from urlyard.query.filters.declaration import Takes
from urlyard.query.filters.operands import parts_of
from urlyard.web.notices import collected
from urlyard.web.view import name_term, quoted

_ROWS_JUDGED = 500
_WORD = re.compile(r"[^\W_]{2,}")
# Not the user's own text: a class in a regular expression, or the name of a value or placeholder.
_SYNTAX = re.compile(r"\\[dswbDSWB]|\{[\w.:]*\}")
_FIGURE = re.compile("[0-9][0-9xtz]*")
"""A number, a class of statuses, or a piece of a time."""


def is_private(yard: Yard, name: str, value: str) -> bool:
    """It is if a word of it is nowhere in what it finds, or is part of a secret there."""
    declared = FILTERS[FILTERS[name].opposite_of or name]
    if declared.takes_names:
        return False
    if declared.takes not in (Takes.TEXTS, Takes.CONDITIONS):
        # These take names of hosts and the like, which hold no folder. A network has a length.
        return declared.takes in (Takes.LIST, Takes.TEXT) and bool(re.search(r"[/\\]\D", value))
    subject, text = "url", value
    if declared.takes is Takes.CONDITIONS:
        subject, operator, text = parts_of(value)
        value = name_term(subject) + ("~" if "~" in operator else "=") + text
    if not (words := {*_WORD.findall(_comparable(_SYNTAX.sub(" ", text)))}):
        return False
    unseen = {word for word in words if not _FIGURE.fullmatch(word)}
    for cell, column in _found(yard, subject, {declared.name: value}):
        whole, left = _comparable(cell), _comparable(redact(cell, column))
        if any(word in whole and word not in left for word in words):
            return True
        unseen = {word for word in unseen if word not in left}
    return bool(unseen)


def _found(yard: Yard, subject: str, filters: dict[str, Any]) -> list[tuple[str, str]]:
    """The first URLs that the filters select, and their values, each with its column."""
    columns = [*dict.fromkeys(["url", subject])]
    with suppress(UsageError), collected():
        rows = yard.export([*map(quoted, columns)], limit=_ROWS_JUDGED, unicode=True, **filters)
        return [(cell_text(v), name) for row in rows for v, name in zip(row, columns, strict=True)]
    return []


def _comparable(text: str) -> str:
    return unquote(text).casefold()
