"""Secrets as the explorer shows them: as dots, and with a login's user name left to be read."""

import re
from functools import lru_cache

from urlyard.parse.secrets.finding import LOGIN, Secret, find_secrets
from urlyard.parse.secrets.redacting import without

MASK = "••••"
_LONGEST_REMEMBERED = 300
_AT_SIGN = re.compile("(?:@|%(?:25)*40)$")
_COLON = re.compile("(:|%(?:25)*3[Aa])")


def mask(text: str, column: str = "") -> str:
    # A page repeats its short texts hundreds of times.
    return (_remembered if len(text) <= _LONGEST_REMEMBERED else _masked)(text, column)


def _masked(text: str, column: str) -> str:
    def dots(secret: Secret) -> str:
        return _login(text[secret.start : secret.end]) if secret.kind == LOGIN else MASK

    return without(text, find_secrets(text, column), dots)


_remembered = lru_cache(4096)(_masked)


def mask_spelling(text: str, url: str) -> str:
    """The same for a spelling of a stored URL, where a tab or a `[:]` may hide a secret's shape."""
    masked = mask(text)
    return masked if masked.count(MASK) >= mask(url).count(MASK) else mask(url)


def _login(login: str) -> str:
    at = _AT_SIGN.search(login)
    user, *rest = _COLON.split(login[: at.start()] if at else login, 1)
    # A token may stand in the place of the user's name.
    shown = MASK if find_secrets(user) else user
    return shown + (rest[0] + MASK * bool(rest[1]) if rest else "") + (at[0] if at else "")
