"""The shared filters, as the fields of a form."""

from dataclasses import dataclass
from enum import Enum

# A form sends its blank fields too, so "" cannot stand for this as it does on the command line.
NO_EXTENSION = "(none)"


class Kind(Enum):
    TEXTS = "texts"
    NUMBERS = "numbers"
    NUMBER = "number"
    SWITCH = "switch"


@dataclass(frozen=True)
class Field:
    label: str
    example: str = ""
    kind: Kind = Kind.TEXTS


GROUPS = {
    "Host": {
        "domain": Field("Domain", "example.com"),
        "not_domain": Field("Not domain", "ads.example.com"),
        "host": Field("Host", "www.example.com"),
        "suffix": Field("Suffix", "co.uk"),
        "idn": Field("International host", kind=Kind.SWITCH),
        "mixed_script": Field("Mixed-script host", kind=Kind.SWITCH),
        "ip_host": Field("IP address for a host", kind=Kind.SWITCH),
    },
    "URL": {
        "contains": Field("Contains"),
        "match": Field("Matches", "RE2 expression"),
        "path_prefix": Field("Path starts", "/blog/"),
        "ext": Field("Extension", f"pdf, or {NO_EXTENSION}"),
        "param": Field("Parameter", "name or name=value"),
        "url": Field("Exact URL"),
        "id": Field("Id", kind=Kind.NUMBERS),
    },
    "Shape": {
        "scheme": Field("Scheme", "https"),
        "port": Field("Port", "8080", Kind.NUMBERS),
        "min_depth": Field("Min depth", kind=Kind.NUMBER),
        "max_depth": Field("Max depth", kind=Kind.NUMBER),
        "min_length": Field("Min length", kind=Kind.NUMBER),
        "max_length": Field("Max length", kind=Kind.NUMBER),
    },
    "Source and DNS": {
        "source": Field("Source"),
        "not_source": Field("Not source"),
        "ip": Field("Address", "192.0.2.0/24"),
        "ptr": Field("Reverse name", "example.net"),
        "dns": Field("DNS status", "nxdomain"),
        "limit": Field("Limit", kind=Kind.NUMBER),
    },
}
FIELDS = {name: field for group in GROUPS.values() for name, field in group.items()}
