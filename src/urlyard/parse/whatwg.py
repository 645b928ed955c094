"""The WHATWG parser.

ada-url's `URL` class costs three times the parse itself, so this calls its C functions. They
are not public, which the exact pin on its version makes safe.
"""

from ada_url._ada_wrapper import ffi, lib

PARSER_VERSION = "ada-url 4.0.0"


def href(text: str, base: str | None = None) -> str | None:
    """The serialised URL, or None if the standard says that parsing fails."""
    data = text.encode()
    if base is None:
        url = lib.ada_parse(data, len(data))
    else:
        base_data = base.encode()
        url = lib.ada_parse_with_base(data, len(data), base_data, len(base_data))
    try:
        if not lib.ada_is_valid(url):
            return None
        found = lib.ada_get_href(url)
        return str(ffi.unpack(found.data, found.length), "ascii")
    finally:
        lib.ada_free(url)
