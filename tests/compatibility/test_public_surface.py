"""Nothing public goes away, and nothing becomes public by accident."""

import dataclasses
import inspect
from pathlib import Path

import click

import urlyard
from urlyard import summaries
from urlyard.cli.common import FILTERS
from urlyard.cli.main import urlyard as command_line
from urlyard.query.diff import Diff
from urlyard.query.filters import Filters
from urlyard.web.app import ROUTES

RETURNED = (Diff, summaries.Removed, summaries.Reject, summaries.InputSummary, summaries.Progress)


def callable_lines(name, function):
    yield name
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = (
            ""
            if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
            else f" at {position}"
        )
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        if parameter.name != "self":
            yield f"{name}({parameter.name}{default}){place}"


def library():
    yield from (f"filter {name}" for name in Filters.__annotations__)
    for item in (*(getattr(urlyard, name) for name in urlyard.__all__), *RETURNED):
        if inspect.isfunction(item):
            yield from callable_lines(item.__name__, item)
            continue
        yield item.__name__
        if issubclass(item, Exception):
            yield from (f"{item.__name__} is {base.__name__}" for base in item.__bases__)
        if dataclasses.is_dataclass(item):
            yield from (f"{item.__name__}.{field.name}" for field in dataclasses.fields(item))
        for name, member in vars(item).items():
            if isinstance(member, property):
                yield f"{item.__name__}.{name}"
            elif inspect.isfunction(member) and not name.startswith("_"):
                yield from callable_lines(f"{item.__name__}.{name}", member)


def commands(command=command_line, path="urlyard"):
    yield path
    for parameter in command.params:
        if parameter in FILTERS:
            yield from (f"{path} [filters]", f"filter {parameter.opts[0]}")
        elif isinstance(parameter, click.Option):
            yield from (f"{path} {flag}" for flag in parameter.opts + parameter.secondary_opts)
            yield from (
                f"{path} {parameter.opts[-1]} {choice}"
                for choice in getattr(parameter.type, "choices", ())
            )
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), f"{path} {name}")


def routes():
    return [f"route {route}" for route in ROUTES]


def surface():
    return {*library(), *commands(), *routes()}


def test_the_public_surface_is_the_listed_one():
    listed = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
    assert sorted(listed - surface()) == [], "Programs rely on these. Bring them back."
    assert sorted(surface() - listed) == [], (
        "If these are meant to be public, add them to surface.txt."
    )
