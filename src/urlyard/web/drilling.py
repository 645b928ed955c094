"""From a value in a ranking to the filters that select what its row counts."""

from typing import NamedTuple

from urlyard.parse import terms
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.dns_values import DnsValue
from urlyard.query.fields.names import Names
from urlyard.query.fields.sighting_values import SOURCE
from urlyard.support.arguments import split_commas
from urlyard.web.fields import FIELDS
from urlyard.web.text import linkable
from urlyard.web.view import View, name_term, value_term

NONE = "(none)"
_EVERY_ADDRESS = "0.0.0.0/0,::/0"


class Dimension(NamedTuple):
    name: str
    filter: str
    """The one that takes its values: `where`, unless it has its own. Empty if there is none."""
    is_of_another_source: bool
    is_of_records: bool
    lacking: frozenset[int]
    """The selected sources that have no such column, so that no condition finds it empty."""

    @classmethod
    def of(cls, names: Names, name: str) -> "Dimension":
        value = names.dimension(name)
        filter = "where"
        if isinstance(value, DnsValue):
            filter = "ip" if name == "network" else name * (name in FIELDS)
        elif value == SOURCE:
            # A source is more than the part of it that a saved view selects.
            filter = "" if names.slices else "source"
        if value.prefix or not isinstance(value, ColumnValue):
            return cls(name, filter, bool(value.prefix), False, frozenset())
        lacking = frozenset(names.selected_ids) - {*value.cell.source_ids}
        return cls(name, filter, False, True, lacking)

    def narrowed(self, view: View | None, text: str) -> View | None:
        """None if no filter selects just that."""
        if view is None or not self.filter or not linkable(text):
            return None
        if self.filter == "ip":
            return _on_address(view, text)
        if self.filter != "where":
            return view.to(**{self.filter: text}) if text else None
        if not text and self.is_of_another_source:
            return view.adding("not_where", f"{name_term(self.name)}!=")
        return view.where(self.name, text) if text or not self.lacking else None

    def other_than(self, view: View | None, texts: list[str]) -> View | None:
        is_plain = self.filter == "where" and not self.lacking and not self.is_of_another_source
        if view is None or not is_plain or not all(map(linkable, texts)):
            return None
        conditions = (f"{name_term(self.name)}={value_term(text)}" for text in texts)
        return view.to(not_where=[*view.values("not_where"), *conditions])


def _on_address(view: View, text: str) -> View | None:
    """A second address would mean "or", so it can only stand in for one that holds it."""
    if not text:
        return view.adding("not_ip", _EVERY_ADDRESS)
    given, meant = [*map(terms.network, split_commas(view.values("ip")))], terms.network(text)
    is_within = any(meant[0] in each and meant[-1] in each for each in given)
    return view.to(ip=text) if is_within or not given else None
