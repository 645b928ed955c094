"""A log layout as its file in `layouts` declares it. docs/architecture.md explains each key."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("layouts")
QUOTED = r'(?:[^"\\]|\\.)*'
"""What stands between quotes, where a backslash escapes."""
SYSLOG_PREFIX = r"(?:.*?[:|] )??\s*"
"""What syslog, Docker and their kin put before a line."""

Texts = str | Sequence[str]
Table = Mapping[str, Any]

_SHARED_PIECES = {
    "syslog": SYSLOG_PREFIX,
    # Those of Apache, and of nginx with and without `escape=json`.
    "backslash_escape": (
        r'\\x(?P<byte>[0-9A-Fa-f]{2})|(?P<unit>(?:\\u[0-9A-Fa-f]{4})+)|\\(?P<letter>["\\bfnrtv])'
    ),
}


@dataclass(frozen=True)
class LayoutFile:
    name: str

    # The file's first paragraph.
    about: str
    formats: Sequence[str] | None = None
    label: str | None = None
    takes_log_format: bool = False
    clue: Texts = ()
    json: bool = False
    needs: Sequence[Texts] = ()

    # How a log is known, and its lines are cut into fields.
    noun: str = "a log"
    line: Sequence[Table] = ()
    within: Mapping[str, Sequence[str]] = field(default_factory=dict)
    pieces: Mapping[str, Texts] = field(default_factory=dict)
    header: Table | None = None
    variables: Table = field(default_factory=dict)
    recognise: Texts | None = None
    notices: str | None = None
    skip: str = "#"
    skip_records: Mapping[str, str] = field(default_factory=dict)

    # What the fields mean.
    url: Mapping[str, Texts] = field(default_factory=dict)
    scheme: str | None = None
    names: Mapping[str, Texts] = field(default_factory=dict)
    joined: Mapping[str, Sequence[str]] = field(default_factory=dict)
    either: Mapping[str, Sequence[str]] = field(default_factory=dict)
    escapes: Mapping[str, str] | None = None
    mend: Sequence[Table] = ()
    case: Sequence[Table] = ()
    repairs: Sequence[str] = ()
    time_format: str | None = None
    utc: Sequence[str] = ()
    rare: Sequence[str] = ()

    @property
    def format_names(self) -> tuple[str, ...]:
        """For --format. A log in JSON goes by JSON's own names."""
        if self.json:
            return ()
        return (self.name,) if self.formats is None else tuple(self.formats)

    @cached_property
    def clues(self) -> list[re.Pattern[bytes]]:
        return [re.compile(each.encode()) for each in listed(self.clue)]

    @cached_property
    def record_start(self) -> str:
        """The pattern by which its lines are recognised."""
        return self.expanded(self.recognise or self.line[-1]["pattern"])

    def expanded(self, pattern: Texts) -> str:
        """A regular expression, with each `{piece}`, `"<field>"` and `<field>` written out."""
        pieces = {**_SHARED_PIECES, **self.pieces}
        text = re.sub(
            r"(?<![\\p])\{([a-z_]+)\}",
            lambda found: self.expanded(pieces[found[1]]),
            "".join(pattern),
        )
        text = re.sub(r'"<(\w+)>"', lambda found: f'"(?P<{found[1]}>{QUOTED})"', text)
        return re.sub(r"(?<!\(\?P)<(\w+)>", r"(?P<\1>[^ \\t]+)", text)


def listed(texts: Texts) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


@cache
def layout_outlines() -> Sequence[LayoutFile]:
    """Of each file only the first paragraph, which tells whether the rest is worth parsing."""
    return [
        LayoutFile(path.stem, **tomllib.loads(path.read_text("utf-8").partition("\n\n")[0]))
        for path in sorted(FOLDER.glob("*.toml"), key=lambda path: path.stem)
    ]


@cache
def layout_file(name: str) -> LayoutFile:
    return LayoutFile(name, **_keys(name))


def _keys(name: str) -> dict[str, Any]:
    # The samples come last, and are most of what there is to parse. Only tests need them.
    text = (FOLDER / f"{name}.toml").read_text("utf-8").partition("\n[[sample]]")[0]
    keys = tomllib.loads(text)
    inherited = _keys(keys.pop("like")) if "like" in keys else {}
    return inherited | keys
