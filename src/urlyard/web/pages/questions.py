"""A form, a table and downloads for any declared question."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from unicodedata import normalize

from urlyard.api import Yard, declared
from urlyard.errors import NoSourceError, UsageError
from urlyard.query.declaring.parameters import FileOption, Parameter
from urlyard.query.filters.operands import parts_of
from urlyard.question_list import QUESTIONS
from urlyard.web.catalogue import Catalogue
from urlyard.web.fields import FIELDS
from urlyard.web.paging import by_position
from urlyard.web.questions import Asked
from urlyard.web.typed import COMPOSERS
from urlyard.web.view import PAGING, View

PATHS = {f"/ask/{name}": name for name in QUESTIONS if declared(name).question.in_explorer}
# A template could put a password where it is not recognised, and `redact` is always on.
_NOT_OFFERED = ("template", "redact")
_TAKEN = {*FIELDS, *COMPOSERS, *PAGING}
_USUAL_CONDITIONS = {
    "follow": {
        "Not ok": "verdict!=ok",
        "Broken": "verdict=broken",
        "Loops": "verdict=loop",
        "More than one hop": "hops>1",
    },
    "links": {
        "Over 3 clicks deep": "click_depth>3",
        "Unreachable": "click_depth=",
        "No links in": "inlinks=0",
        "No links out": "outlinks=0",
    },
}
"""For the questions that take conditions on their own columns."""
_FIRST = ("follow", "links", "secrets")


def questions(_: Yard, view: View, __: Catalogue) -> dict[str, Any]:
    links = {
        name: view.to(path) if declared(name).question.takes_filters else View(path)
        for path, name in PATHS.items()
    }
    sections: dict[str, list[tuple[str, str, View]]] = {}
    for name in sorted(links, key=lambda name: name not in _FIRST):
        section = sections.setdefault(declared(name).question.section, [])
        section.append((name, QUESTIONS[name][2], links[name]))
    return {"sections": sections}


def answer(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    name = PATHS[view.path]
    form = {"declared": declared(name), "parameters": _parameters(name)}
    if not all(view.get(key) for key, each in _parameters(name).items() if each.is_required):
        return {**form, "details": _details(name)}
    asked = asked_by(name, view)
    try:
        with asked.masked(yard) as stream:
            page = by_position(view, lambda count: islice(stream.rows(), count), obeys_limit=False)
    except (UsageError, NoSourceError) as error:
        # Beside the form, where it can be put right.
        return {**form, "refusal": str(error), "status": 400}
    shown = {"columns": list(stream.columns), "page": page, "next_steps": _next_steps(name, view)}
    return {**form, **shown, "asked": asked}


def _details(name: str) -> str:
    """Its help past the summary, without the sentences about options that a page lacks."""
    offered = _parameters(name).values()
    lacking = [each.flag for each in declared(name).parameters if each not in offered]
    sentences = re.split(r"(?<=\.)\s+", " ".join(declared(name).help.splitlines()[2:]))
    return " ".join(each for each in sentences if not any(flag in each for flag in lacking))


def _next_steps(name: str, view: View) -> dict[str, View]:
    """By their labels."""
    if name == "secrets":
        return {
            "URLs that hold one": view.to("/urls", has_secret=True),
            "Records: who sent them": view.to("/records", has_secret=True),
        }
    every_row, conditions = for_other_pages(view), _USUAL_CONDITIONS.get(name, {})
    narrowed = {label: every_row.adding("where", each) for label, each in conditions.items()}
    return {"All": every_row, **narrowed} if narrowed else {}


def own_columns(view: View) -> list[str]:
    """Those that a condition can name on this page alone."""
    name = PATHS.get(view.path)
    return [*declared(name).question.columns][1:] if name and name in _USUAL_CONDITIONS else []


def for_other_pages(view: View) -> View:
    """Without the conditions on its own columns."""
    if not (own := own_columns(view)):
        return view
    dropped = []
    for name, value in view.pairs:
        with suppress(UsageError):
            if name in ("where", "not_where") and parts_of(value)[0] in own:
                dropped.append((name, value))
    return view.without(*dropped)


def known_names(name: str) -> tuple[str, ...]:
    """What the address of a question's page may hold."""
    return (*FIELDS,) * declared(name).question.takes_filters + (*_parameters(name), "skip")


def asked_by(name: str, view: View) -> Asked:
    question = declared(name)
    given = {
        each.name: _value(view, key, each)
        for key, each in _parameters(name).items()
        if each.is_required or view.get(key)
    }
    given["redact"] = True
    return Asked(name, view, [*question.positional(given)], question.keywords(given))


def _parameters(name: str) -> dict[str, Parameter]:
    """By their names in the address. One that means something on every page gains a `_`."""
    offered = (
        each
        for each in declared(name).parameters
        if each.name not in _NOT_OFFERED and not isinstance(each.about, FileOption)
    )
    return {each.name + "_" * (each.name in _TAKEN): each for each in offered}


def _value(view: View, key: str, parameter: Parameter) -> Any:
    last, typed = view.need(key), normalize("NFKC", ",".join(view.values(key))).casefold()
    if "userinfo" in typed and parameter.name != "strip":
        raise UsageError("The explorer shows no passwords. Ask for userinfo on the command line.")
    if parameter.is_switch:
        return view.is_on(key)
    if parameter.is_number:
        return view.number(key)
    return view.values(key) if parameter.is_repeatable else last


def choices_for(parameter: Parameter, catalogue: Catalogue) -> Sequence[str]:
    if parameter.names_a_source:
        return catalogue.origins
    if parameter.about.metavar == "COLUMN":
        return [*dict.fromkeys(column.name for column in catalogue.columns)]
    return parameter.about.choices
