"""Templates in which every value is escaped and masked, unless it asks not to be."""

import unicodedata
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from urlyard.parse.readable import readable_text, readable_url
from urlyard.web import text
from urlyard.web.charts import other_spelling
from urlyard.web.fields import FIELDS, GROUPS
from urlyard.web.view import host_term, link


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(f"{template}.html").render(values)


def static_text(name: str) -> str:
    return (files("urlyard.web") / "static" / name).read_text(encoding="utf-8")


def short_name(db: str) -> str:
    """A store's name without the folders or the server that it lives in."""
    return PurePath(db.partition("?")[0]).name or db


def _finalize(value: Any) -> Any:
    if value is None:
        return ""
    return text.shown(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _percent(part: int, whole: int) -> str:
    share = part / whole if whole else 0
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _unusual_letters(name: str) -> list[tuple[str, str]]:
    letters = dict.fromkeys(letter for letter in name if not letter.isascii())
    return [(c, f"U+{ord(c):04X} {unicodedata.name(c, '').lower()}") for c in letters]


_ENVIRONMENT = Environment(
    loader=PackageLoader("urlyard.web"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.globals.update(link=link, FIELDS=FIELDS, GROUPS=GROUPS, live=True)
_ENVIRONMENT.tests.update(linkable=text.linkable)
_ENVIRONMENT.filters.update(
    clipped=text.clipped,
    counted=_counted,
    # For a form's values, which must come back as they went.
    exact=escape,
    host_term=host_term,
    mask=text.mask,
    mask_entry=text.mask_entry,
    number="{:,}".format,
    other_spelling=other_spelling,
    percent=_percent,
    readable_text=readable_text,
    readable_url=readable_url,
    short_name=short_name,
    unusual_letters=_unusual_letters,
)
