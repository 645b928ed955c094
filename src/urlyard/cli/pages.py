"""The commands that make pages."""

from __future__ import annotations

import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from urlyard.cli.common import with_yard
from urlyard.cli.filter_options import Filtered
from urlyard.cli.help_page import WithExample
from urlyard.cli.input_files import InputFiles, with_input_files
from urlyard.cli.output import say
from urlyard.errors import BusyError, NoStoreError, UsageError

if TYPE_CHECKING:
    from urlyard.api import Yard

_DOWNLOAD_PATIENCE = 20


# A page that says "busy" serves better than one that hangs, so the wait is short.
@click.command(
    cls=WithExample, example="serve --port 8000", context_settings={"default_map": {"wait": 2}}
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8765,
    show_default=True,
    help="The port to listen on; 0 for any free one.",
)
@click.option(
    "--bind",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on.",
)
@click.option(
    "--token",
    metavar="SECRET",
    envvar="URLYARD_TOKEN",
    help="What visitors must give, as ?token=SECRET. [default: $URLYARD_TOKEN, or a new one]",
)
@click.option("--no-token", is_flag=True, help="Let every user of this machine in.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    metavar="SECONDS",
    default=30,
    show_default=True,
    help=f"The time limit on a query. Downloads and redirect maps get "
    f"{_DOWNLOAD_PATIENCE} times as long.",
)
@with_yard
@with_input_files
def serve(
    yard: Yard,
    files: InputFiles,
    port: int,
    bind: str,
    token: str | None,
    no_token: bool,
    no_open: bool,
    timeout: float,
) -> None:
    """Explore the store in a browser. The explorer only reads, and `load` works beside it.

    A page waits only 2 seconds for a busy store, unless you give --wait.
    """
    from secrets import token_hex

    from urlyard import api
    from urlyard.web.app import explorer
    from urlyard.web.server import address_of, listen, open_in_browser, server_for
    from urlyard.web.templating import prepare

    limited = partial(api.with_timeout, yard)
    if token is None and os.environ.get("URLYARD_TOKEN") == "":
        raise UsageError("URLYARD_TOKEN is empty. Give it a token, or unset it for a new one.")
    if no_token and token is not None:
        raise UsageError("--no-token contradicts --token or URLYARD_TOKEN. Give one of them.")
    # The user's own token may be in use elsewhere, so it is kept out of logs.
    shown = "TOKEN" if token else token_hex(16)
    token = None if no_token else token or shown
    ticket = token_hex(16)
    with listen(bind, port, token) as listener:
        files.load_into(yard, {})
        # A wrong --db is better told now; these two pass by themselves.
        try:
            yard.count(limit=1)
        except (NoStoreError, BusyError) as error:
            say(str(error))
        patient = limited(timeout * _DOWNLOAD_PATIENCE)
        app = explorer(limited(timeout), patient, token, ticket, files.as_typed)
        address = address_of(listener) + ("?token={}" if token else "")
        explored = ", ".join(files.paths) or yard.name
        say(f"Exploring {explored} at {address.format(shown)} (Ctrl-C stops).")
        if not no_open:
            open_in_browser(address.format(ticket))
        prepare()  # While the browser starts.
        server_for(app).run([listener])


@click.command(cls=Filtered, example="report --domain example.com -o report.html")
@click.option(
    "-o",
    "--output",
    "path",
    metavar="FILE",
    help="The file to write: .html or .xlsx. [default: report.html, or standard output in a pipe]",
)
@click.option(
    "--plan",
    metavar="FILE",
    help="A TOML file with a title, a sentence and a question for each [[section]].",
)
@click.option("--title", metavar="TEXT", help="The heading. [default: the domain that it is about]")
@click.option(
    "--top-urls",
    metavar="N",
    type=click.IntRange(min=0),
    default=0,
    help="List the N URLs that have the most hits.",
)
@click.option("--defang", is_flag=True, help="Write URLs and hosts as hxxps://example[.]com.")
@with_yard
@with_input_files
def report(
    yard: Yard, files: InputFiles, filters: Any, path: str | None, plan: str | None, **look: Any
) -> None:
    """Write a redacted report, for someone who has no urlyard.

    With no --plan, it picks the sections that the selection can answer: errors, bots, the site's
    sections and what changed. The filters narrow every section.
    """
    from urlyard.cli.plans import read_plan
    from urlyard.web.report import report, write_report

    path = path or ("report.html" if sys.stdout.isatty() else "-")
    look["plan"] = None if plan is None else read_plan(plan)
    files.load_into(yard, filters)
    if path == "-":
        sys.stdout.buffer.write(report(yard, filters, **look).encode())
        return
    write_report(yard, Path(path), filters, **look)
    say(f"Wrote {path}.")
    if Path(path).suffix.lower() not in ("", ".html", ".htm", ".xlsx"):
        say(f"Warning: {path} holds HTML. Name it .html or .xlsx; a browser prints it as a PDF.")
