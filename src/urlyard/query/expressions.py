"""Values worked out from a row `u` of the urls view. Portable SQL unless said otherwise."""

from urlyard.parse.entry import DEFAULT_PORTS

_DEFAULT_PORT = " ".join(f"WHEN '{scheme}' THEN {port}" for scheme, port in DEFAULT_PORTS.items())
PORT = f"coalesce(u.port, CASE u.scheme {_DEFAULT_PORT} END)"

DEPTH = """(length(u.path) - length(replace(u.path, '/', ''))
    - CASE WHEN u.path LIKE '%/' THEN 1 ELSE 0 END)"""

# DuckDB only. A version number's end, as in /v1.2, is no extension.
DOTTED_EXTENSION = r"""CASE WHEN contains(u.path, '.')
    THEN regexp_extract(u.path, '\.[0-9]?[A-Za-z][A-Za-z0-9]{0,15}$') ELSE '' END"""
EXTENSION = f"lower(replace({DOTTED_EXTENSION}, '.', ''))"

# DuckDB only. Twice as quick as building the URL to measure it.
LENGTH = """(strlen(u.scheme) + 3 + strlen(u.host) + strlen(u.path)
    + coalesce(strlen(u.userinfo) + 1, 0) + coalesce(strlen(u.port::VARCHAR) + 1, 0)
    + coalesce(strlen(u.query) + 1, 0) + coalesce(strlen(u.fragment) + 1, 0))"""

# DuckDB only. `www.com` and `www.gov.uk` are registrable domains themselves.
HOST_WITHOUT_WWW = """CASE WHEN starts_with(u.host, 'www.') AND rtrim(u.host, '.') <> u.domain
    THEN u.host[5:] ELSE u.host END"""

# DuckDB only. Label by label: chr(1) sorts before anything that a label can hold.
HOST_ORDER = "replace(u.reversed_name, '.', chr(1))"
