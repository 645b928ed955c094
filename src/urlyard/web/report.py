"""The overview as one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from urlyard.api import Yard
from urlyard.web.pages.overview import summary_of
from urlyard.web.templating import render, static_text
from urlyard.web.view import View


def report(yard: Yard, filters: Mapping[str, Any], title: str | None = None) -> str:
    view, style = View.of(filters), static_text("style.css")
    # The filters go as given: a view has no way to say "any of no domains".
    every = {name: value for name, value in filters.items() if name != "limit"}
    return render(
        "report",
        summary=summary_of(yard, view, every),
        sources=[row for row in yard.sources(**every) if row.urls or row.rejected],
        db=yard.name,
        view=view,
        title=title,
        live=False,
        made=datetime.now(UTC),
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
