"""A file of domains, one a line, as watch lists and block lists are kept."""

from urlyard.errors import InputError, UsageError
from urlyard.parse import typed
from urlyard.query import terms
from urlyard.textfile import read_text

_HOSTS_FILE_ADDRESSES = ("0.0.0.0", "127.0.0.1", "::", "::1")


def read_domain_list(name: str) -> list[str]:
    domains = []
    for number, line in enumerate(read_text(name).splitlines(), start=1):
        words = line.partition("#")[0].split()
        if len(words) > 1 and words[0] in _HOSTS_FILE_ADDRESSES:
            del words[0]
        if number == 1 and typed.is_heading(line):
            continue
        try:
            domains += [terms.domain(word.strip("\"'")) for word in words]
        except UsageError as error:
            raise InputError(f"Line {number} of {name}: {error}") from error
    return domains
