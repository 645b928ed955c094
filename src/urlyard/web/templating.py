"""Templates in which every value is escaped and masked, unless it asks not to be."""

import shlex
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from urlyard.dns.statuses import FAILURES
from urlyard.parse.readable import readable_text, readable_url
from urlyard.query.filters import FILTERS
from urlyard.query.questions.diff import UNITS
from urlyard.query.scope.sameness import SWITCHES
from urlyard.support.wording import plural
from urlyard.web import charts, fields, passwords, text
from urlyard.web.catalogue import as_named
from urlyard.web.messages import on_a_page
from urlyard.web.pages.patterns import of_pattern
from urlyard.web.pages.questions import choices_for, for_other_pages, own_columns
from urlyard.web.questions import saving_command
from urlyard.web.search import SEARCHES, in_any_case
from urlyard.web.url_addresses import page_of_url
from urlyard.web.view import host_term, link, quoted

_STYLES = ("page", "forms", "charts", "tables", "media")


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(f"{template}.html").render(values)


def prepare() -> None:
    """What the first page would otherwise wait for. Compiling takes longer than most pages do."""
    parts = _ENVIRONMENT.list_templates(filter_func=lambda name: name.startswith("parts/"))
    for name in ("overview.html", "base.html", "frame.html", *parts):
        _ENVIRONMENT.get_template(name)
    fields.zones()


def static_text(name: str) -> str:
    return (files("urlyard.web") / "static" / name).read_text(encoding="utf-8")


def stylesheet() -> str:
    return "".join(static_text(f"{name}.css") for name in _STYLES)


def _finalize(value: Any) -> Any:
    if value is None:
        return ""
    return text.shown(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_ENVIRONMENT = Environment(
    loader=PackageLoader("urlyard.web"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.globals.update(
    FAILURES=FAILURES,
    FILTERS=FILTERS,
    SEARCHES=SEARCHES,
    SWITCHES=SWITCHES,
    URL_COLUMNS=("url", "final_url", "via"),
    labels=None,
    UNITS=UNITS,
    form=fields,
    link=link,
    live=True,
)
_ENVIRONMENT.tests.update(linkable=text.linkable, numeric=text.is_number)
_ENVIRONMENT.filters.update(
    as_named=as_named,
    cell=text.cell,
    choices_for=choices_for,
    clipped=text.clipped,
    elided=text.elided,
    # For a form's values, which must come back as they went.
    exact=escape,
    figure_in=lambda column, row: row.figures[column].value or 0,
    for_other_pages=for_other_pages,
    host_term=host_term,
    on_a_page=on_a_page,
    own_columns=own_columns,
    page_of_url=page_of_url,
    saving_command=saving_command,
    in_any_case=in_any_case,
    in_form_order=fields.in_form_order,
    last_name=text.last_name,
    mask=passwords.mask,
    mask_spelling=passwords.mask_spelling,
    number="{:,}".format,
    of_pattern=of_pattern,
    other_spelling=charts.other_spelling,
    percent=text.percent,
    plural=plural,
    quoted=quoted,
    readable_text=readable_text,
    readable_url=readable_url,
    shell_word=shlex.quote,
    unusual_letters=text.unusual_letters,
)
