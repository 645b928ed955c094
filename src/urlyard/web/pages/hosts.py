"""Hosts and their addresses."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from urlyard.api import Yard
from urlyard.web.paging import by_position
from urlyard.web.view import View, host_term

_ROWS = 15
_DIRECTORIES = 10
_SUBDIRECTORIES = 3


def hosts(yard: Yard, view: View) -> dict[str, Any]:
    return {
        "page": by_position(view, lambda count: yard.top("host", 0, limit=count, **view.filters)),
        "command": view.command(yard.name, "top", "host", "-n", "0"),
    }


def host(yard: Yard, view: View) -> dict[str, Any]:
    found = next(iter(list(yard.hosts(host=view.need("name")))), None)
    if found is None:
        return {"found": None}
    name, addresses = host_term(found.name), getattr(found, "addresses", [])
    questions = {
        "patterns": yard.patterns(_ROWS + 1, host=name),
        "tree": yard.tree(n=_DIRECTORIES, host=name),
        "params": yard.params(host=name, limit=_ROWS + 1),
    }
    if found.idn_flag:
        questions["mixed"] = yard.hosts(host=name, mixed_script=True)
    if addresses:
        questions["addresses"] = yard.addresses(host=name)
        questions["neighbours"] = yard.hosts(ip=addresses, limit=_ROWS + 2)
    # Side by side: one host's URLs are too few for any one question to use every core.
    with ThreadPoolExecutor(max_workers=3) as pool:
        fetched: Iterable[list[Any]] = pool.map(list, questions.values())
        answers = dict(zip(questions, fetched, strict=True))
    answers["tree"] = _fullest_first(answers["tree"])
    answers["neighbours"] = [row for row in answers.get("neighbours", []) if row.name != found.name]
    return {"found": found, "most": _ROWS, "mixed": [], "addresses": [], **answers}


def _fullest_first(tree: list[Any]) -> list[Any]:
    """`tree` has each directory before its subdirectories, in the order of their names."""
    branches: list[list[Any]] = []
    for row in tree:
        if row.directory.count("/") <= 2:
            branches.append([])
        branches[-1].append(row)
    return [
        row
        for branch in sorted(branches, key=lambda rows: -rows[0].urls)
        for row in sorted(branch, key=lambda row: -row.urls)[: 1 + _SUBDIRECTORIES]
    ]


def addresses(yard: Yard, view: View) -> dict[str, Any]:
    return {
        "page": by_position(view, lambda count: yard.addresses(limit=count, **view.filters)),
        "command": view.command(yard.name, "addresses"),
    }


def address(yard: Yard, view: View) -> dict[str, Any]:
    ip = view.need("ip")
    found = next(iter(list(yard.addresses(ip=ip, limit=1))), None)
    if found is None:
        return {"found": None}
    return {
        "found": found,
        "page": by_position(view, lambda count: yard.hosts(ip=found.ip, limit=count)),
        "command": View.of({"ip": found.ip}).command(yard.name, "hosts"),
    }
