"""The one place where errors become messages and exit statuses."""

import io
import os
import re
import sys

import click

from urlyard.errors import UrlyardError, UsageError
from urlyard.outputs.cells import for_terminal


def report_failure(error: BaseException) -> int:
    if isinstance(error, click.ClickException):
        shown = io.StringIO()
        error.show(shown)
        click.echo(_without_passwords(shown.getvalue()), err=True, nl=False)
        return error.exit_code
    if isinstance(error, KeyboardInterrupt | click.Abort):
        click.echo("Interrupted.", err=True)
        return 130
    if isinstance(error, UrlyardError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "Ran out of memory. Lower --memory, so that more is spilled to disk."
    elif isinstance(error, OSError):
        silence_stdout()
        if isinstance(error, BrokenPipeError):
            return 0
        message = f"{error.strerror or error}. Check the disk and where the output goes."
    else:
        raise error
    for line in f"Error: {_without_passwords(message)}".split("\n"):
        click.echo(for_terminal(line), err=True)
    return 2 if isinstance(error, UsageError) else 1


def _without_passwords(message: str) -> str:
    """A database's address ends up in a message when --db is forgotten before it."""
    message = re.sub(r"(:/+[^\s:/@]*):\S*@", r"\1@", message)
    return re.sub(r"(?i)(password=)[^\s&]+", r"\1***", message)


def silence_stdout() -> None:
    """Or Python would fail again, noisily, when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
