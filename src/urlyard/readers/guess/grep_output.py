"""Noticing a log that grep copied with each line's file or number in front."""

import re

from urlyard.readers.guess.doubt import DoubtError
from urlyard.readers.streams.input_file import InputFile

# A host's port is no such thing, and nor is the start of a time or an IPv6 address.
_PLACE = re.compile(
    r"""[^\s:"\[]*(?:log|/|\.gz|\.txt)[^\s:]*:(?![0-9]+\s)(?=\S) | [0-9]+:(?=[^\s:]*\.)""",
    re.VERBOSE,
)


def require_bare_lines(file: InputFile) -> None:
    """That text would become part of the first field, which is the client or the host."""
    places = [found[0] for line in file.first_lines if (found := _PLACE.match(line))]
    if len(places) * 2 > len(file.first_lines):
        raise DoubtError(
            f"The lines of {file.name} start with {places[0]!r} or the like, as grep writes them",
            "Run grep with -h and without -n, or describe the lines with --log-format.",
        )
