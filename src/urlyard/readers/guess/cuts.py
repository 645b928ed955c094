"""Whether a line's URL ends at a mark or a space, with other fields after it.

A URL may hold commas, semicolons, bars and, as people type it, spaces. So both tests ask the same
thing: could what follows be the rest of the URL?
"""

import re
from collections.abc import Sequence
from enum import IntEnum

from urlyard.parse.typed import split_line, trim
from urlyard.readers.guess.likeness import Likeness, likeness

PAGE_ENDING = r"\.(?:html?|php|aspx?|jsp)$"
COMMON_STATUS = "(?:200|30[12478]|40[0134]|410|50[023])"
URL_AND_NOTE = r"^(.*?\S) +(\|(?: .*)?|\[.*\])\s*$"

_COMMENT = re.compile(r"\s#|\t")
_HOST_ALONE = re.compile(r"(?:\w+://)?[^/?#]*")
_USER_INFO = re.compile(r"[^/?#\s]*@[\w.:-]+/")
_RELATIVE_PATH = re.compile(r"[^\s:]*(?:/|\.[A-Za-z]\w{1,4}$)")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}(?:[?#]\S*)?$")
_FINISHED = re.compile(rf"[^?#]*(?:/$|{PAGE_ENDING}|\.(?:pdf|jpe?g|png|gif|css|js|xml)$)")
_REST_OF_URL = re.compile(r"[_%+]|\S*[/=&?#]")
_FOLDER = re.compile(r"(?:\.\.?|[^\W\d_][\w-]*)(?=/)")
_END_OF_URL = re.compile(rf"=|/.*{_FILE_NAME.pattern}")
_PARAMETER_VALUE = re.compile(r"(?:\?[^#]*=|#|@(?=[-\d.]+$))([^=&#]*)$")
_NUMBER = re.compile(r"-?[\d.]+")
_SHORT_VALUE = re.compile(r"-?[\d.,:%]+(?:[Ee][+-]\d+)?|[A-Z]+|(?i:true|false)")
_DATE_OR_TYPE = re.compile(r"\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|(?:text|image|application)/[\w.+-]+")
_SECOND_ADDRESS = re.compile(r"""\s(?:\w+=)?["']?/\S|^[^?]*\swww\.[\w.-]+/""")
_LOG_FIELD = re.compile(
    r"(?:^|\s)(?:\S*\d\d:\d\d:\d\d\S*|\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\d{10}[\d.]*)(?:\s|$)"
    r"""|\s(?:"[A-Z]+\s|(?:text|image|application)/|\[(?:\x1b\[\d+m)?[1-5]\d\d\D|\|\s)"""
)
# A name goes on in the style in which it began, as `/New York` and `/red shoes` do.
_CHANGE_OF_STYLE = re.compile(r"\S*[/=_-](?:[a-z]+ +[^a-z]|[^\W_]*\d[^\W_]* )")


class Cut(IntEnum):
    INSIDE_URL = 0
    """What follows reads as more of the URL: `/w_200,h_100/a.jpg`, `/annual report.pdf`."""
    UNCLEAR = 1
    """`/wiki/Paris,Texas`, `?ids=1,2`, `/a,img/a.png`, `/wiki/New York`."""
    LIKELY = 2
    """It reads as a field, though a URL might end so: `/about,200`, `/about Who we are`."""
    CERTAIN = 3
    """`example.com,7`, `/about.html,News`, `/about,2026-11-01`, `/about 10:00:00`."""


def cut_at_mark(line: str, row: Sequence[str], mark: str, *, has_base: bool) -> Cut | None:
    """For a line, and the cells that `mark` would make of it. None if it would give no URL."""
    url = trim(row[0])
    starts_with_url = likeness(url) or (has_base and _RELATIVE_PATH.match(url))
    if not (starts_with_url or any(map(likeness, row[1:]))):
        return Cut.UNCLEAR if has_base and len(row) > 1 else None
    if len(row) == 1 or _COMMENT.search(url):
        return Cut.INSIDE_URL
    if not starts_with_url or line.startswith('"'):
        return Cut.CERTAIN
    rest = _COMMENT.split(mark.join(row[1:]))[0].rstrip()
    if _HOST_ALONE.fullmatch(url):
        return Cut.INSIDE_URL if _USER_INFO.match(rest) else Cut.CERTAIN
    cells = rest.split(mark)
    value = _PARAMETER_VALUE.search(url)
    cut = _cut_before(cells, url, rest, is_in_parameter=bool(value))
    if not value:
        return cut
    # A parameter often holds several values, all of a kind.
    are_alike = _NUMBER.sub("0", value[1]) == _NUMBER.sub("0", cells[0])
    is_unclear = are_alike and not re.fullmatch(COMMON_STATUS, cells[0])
    return min(cut, Cut.UNCLEAR if is_unclear else Cut.LIKELY)


def _cut_before(cells: Sequence[str], url: str, rest: str, *, is_in_parameter: bool) -> Cut:
    after = cells[0]
    if _DATE_OR_TYPE.match(after) or any(likeness(cell) is Likeness.URL for cell in cells):
        return Cut.CERTAIN
    if likeness(after) is Likeness.PATH:
        return Cut.LIKELY
    folder = after.upper() != "N/A" and _FOLDER.match(after)
    # Options such as `w_200,h_100/` go on as they began, and a relative path does not.
    if folder and not ("_" in folder[0] and "_" in url.rpartition("/")[2]):
        return Cut.LIKELY if _FINISHED.match(url) else Cut.UNCLEAR
    is_word = after[:1].isupper() and not is_in_parameter  # `N/A`, `Q&A`
    if (_REST_OF_URL.match(after) and not is_word) or (" " in url and _FILE_NAME.search(rest)):
        return Cut.INSIDE_URL
    if _FINISHED.match(url) or not any(cells) or any(map(_DATE_OR_TYPE.match, cells)):
        return Cut.CERTAIN
    is_value = _SHORT_VALUE.fullmatch(after.strip())
    goes_on = _END_OF_URL.search(cells[-1]) and (is_in_parameter or not is_value)
    if " " not in rest and (goes_on or re.search(PAGE_ENDING, rest)):
        return Cut.INSIDE_URL
    if " " in rest and " " not in url + after[:1] and not _FILE_NAME.search(rest):
        return Cut.CERTAIN
    is_title = after[:1] == " " and _CHANGE_OF_STYLE.match(url + after)
    return Cut.LIKELY if is_value or is_title else Cut.UNCLEAR


def cut_at_space(line: str, *, has_base: bool) -> Cut | None:
    """None if the line would give no URL, and shows none."""
    entries = split_line(line)
    stored = [entry for entry in entries if has_base or likeness(entry.partition(" ")[0])]
    if len(entries) > 1 and not all(map(_is_whole_url, stored)):
        return max(Cut.LIKELY, *map(_cut_in_entry, stored))
    # A bullet or a date before a URL is only rejected, but a path or a URL there would be lost.
    words = (word for entry in entries if entry not in stored for word in entry.split())
    if any(likeness(re.sub(r"^(?:\w+=)?\W?(?=/|http)", "", word)) for word in words):
        return Cut.LIKELY
    return max(map(_cut_in_entry, stored), default=None)


def _is_whole_url(entry: str) -> bool:
    """Before another URL, a path or a bare host may be a field: a redirect's start, or a client."""
    kind = likeness(entry)
    is_url = kind is Likeness.URL or (kind is Likeness.HOST and not _HOST_ALONE.fullmatch(entry))
    return is_url and not _cut_in_entry(entry)


def _cut_in_entry(entry: str) -> Cut:
    url, space, _ = entry.partition(" ")
    if not space:
        return Cut.INSIDE_URL
    if _SECOND_ADDRESS.search(entry):
        return Cut.CERTAIN
    if likeness(url) and _HOST_ALONE.fullmatch(url):
        return Cut.LIKELY  # Left to the parser, which rejects a host with a space.
    if _FILE_NAME.search(entry) and (likeness(url) or not _LOG_FIELD.search(entry)):
        return Cut.LIKELY if _FINISHED.match(url) else Cut.INSIDE_URL
    if _FINISHED.match(url) or _LOG_FIELD.search(entry):
        return Cut.CERTAIN
    return Cut.LIKELY if _CHANGE_OF_STYLE.match(entry) else Cut.UNCLEAR


def url_before_note(line: str) -> str | None:
    """If the line ends like httpx's `[200] [Title]` or OneTab's `| Title`."""
    found = ("|" in line or line.rstrip().endswith("]")) and re.match(URL_AND_NOTE, line)
    if not found or " " in found[1] or "\t" in line:
        return None
    url, note = found[1], found[2][1:].strip()
    if found[2].startswith("["):
        return url if likeness(url) else None
    # Around a bar, a bare host or a second URL means a table.
    whole = (Likeness.URL, Likeness.PATH)
    return url if likeness(url) in whole and (note == url or likeness(note) not in whole) else None
