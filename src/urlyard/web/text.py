"""Stored text as it may be shown: no passwords, no invisible controls, and of bounded length."""

import re

from urlyard.outputs.cells import for_terminal

MASK = "••••"
_LONGEST = 600
# Anywhere in the text, since a query may hold another URL.
_PASSWORD = re.compile(r"(//[^/?#:\s]*:)[^/?#]+@")
# Encoders differ in which marks they escape, and a redirect within a redirect escapes them again.
_ENCODED_PASSWORD = re.compile(
    r"""(
        (?P<slash>/|%(?:25)*2F) (?P=slash)
        (?: (?!(?P=slash)|%(?:25)*3A) [^/?&#:\s] )*
        (?: :|%(?:25)*3A )
    )
    (?: (?!(?P=slash)) [^/?&#] )+
    (?= @|%(?:25)*40 )""",
    re.IGNORECASE | re.VERBOSE,
)
_SCHEME = re.compile(r"(?i)[^:@]*:[/\\]{2}|\W*(?:https?|ftp|wss?|mailto):")


def mask(text: str) -> str:
    """Hide the passwords of well-formed URLs."""
    if "@" in text:
        text = _PASSWORD.sub(rf"\1{MASK}@", text)
    return _ENCODED_PASSWORD.sub(rf"\1{MASK}", text) if "%" in text else text


def mask_entry(text: str) -> str:
    """Hide all that may be a password in text as it was typed, where it may hold `/` or `#`."""
    scheme = _SCHEME.match(text)
    colon, at = text.find(":", scheme.end() if scheme else 0), text.rfind("@")
    return mask(text[: colon + 1] + MASK + text[at:] if 0 <= colon < at else text)


def shown(text: str) -> str:
    return for_terminal(mask(text))


def clipped(text: str) -> str:
    # Masked first, or the cut could take away the `@` that gives a password away.
    text = mask(text)
    if len(text) <= _LONGEST:
        return text
    return f"{text[:_LONGEST]}… ({len(text) - _LONGEST:,} more characters)"


def linkable(text: str) -> bool:
    """Whether a link may carry this text in its address."""
    return clipped(text) == text
