"""Path templates, and the crawler traps among them."""

from typing import Any

from urlyard.api import Yard
from urlyard.web.catalogue import Catalogue
from urlyard.web.questions import Asked
from urlyard.web.text import linkable
from urlyard.web.view import View

SETTINGS = ("traps", "collapse")


def patterns(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    asked = Asked("patterns", view, options={"n": 0, **{n: view.is_on(n) for n in SETTINGS}})
    return {"page": asked.page(yard, view), "asked": asked}


def of_pattern(view: View, row: Any) -> View | None:
    """The URLs that a row of `patterns` counts."""
    pattern = f"{row.pattern}?{row.params}"
    return view.to("/urls", pattern=pattern, limit=None) if linkable(pattern) else None
