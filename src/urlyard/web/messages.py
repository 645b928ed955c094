"""The library's messages on a page, where there are controls in place of flags."""

import re

from markupsafe import Markup

from urlyard.query.filters import FILTERS
from urlyard.web.text import shown

_PIECES = re.compile(r"(`[^`]+`|(?<![\w-])--[a-z][a-z-]*)")
_ASIDE = re.compile(r" \(--[a-z-]+\)")
_DEFAULT = re.compile(r"\[default: ([^][]*)\]$")
_FOR_COMMANDS = {"keep", "decimal", "time_format", "replace", "memory", "db", "wait", "base"}
"""No page has a control for these."""


def on_a_page(message: str) -> Markup:
    sentence = _ASIDE.sub("", message[:1].upper() + message[1:])
    sentence = _DEFAULT.sub(r"The default is \1.", sentence)
    return Markup().join(map(_piece, _PIECES.split(shown(sentence))))


def _piece(text: str) -> str:
    if not _PIECES.fullmatch(text):
        return text
    name = text.removeprefix("--").replace("-", "_")
    if text.startswith("`") or name in _FOR_COMMANDS:
        return Markup("<code>{}</code>").format(text.strip("`"))
    label = FILTERS[name].label if name in FILTERS else name.replace("_", " ").capitalize()
    return Markup("<b>{}</b>").format(label)
