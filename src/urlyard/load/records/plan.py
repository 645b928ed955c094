"""Which inputs get records, and the name, type and spelling of each of their columns."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from urlyard.errors import InputError
from urlyard.load.files.history import changed_meanwhile
from urlyard.load.files.input import Input
from urlyard.load.files.parts import Part, State
from urlyard.load.records.column_names import ColumnKey, find_column, header_text, name_columns
from urlyard.load.records.keeping import CellOptions, Keeping
from urlyard.load.summary import IdleFlag
from urlyard.readers.values.cell_types import (
    CellType,
    Evidence,
    Spelling,
    can_be_read_two_ways,
    day_is_first,
    decimal_mark,
    is_meant_as_text,
    judge,
    number_range,
    open_question,
    weigh_texts,
)
from urlyard.readers.values.times import TimeStyle, day_comes_first
from urlyard.store.backend import Session
from urlyard.store.catalogue import COMMON_TYPES, needed_flag, widest

_NO_EVIDENCE = Evidence()
_REMEDIES = {
    "number": "such as 1.234 or 1,234. Give --decimal . or --decimal , to name the decimal mark",
    "time": "such as 03/04/2026. Give --time-format '%d/%m/%Y' or --time-format '%m/%d/%Y'",
}
_TIME_REMEDY = (
    "Name their spelling with --time-format, or give the name to another column: "
    "--keep all,time=HEADER."
)
# A flag has an effect if a column of this type shows one of these signs.
_EFFECTS = {
    "--decimal": ("number", ("point", "comma", "open_points", "open_commas")),
    "--time-format": ("time", ("formatted", "open_dates", "day_first", "month_first")),
    "--timezone": ("time", ("zoneless", "stamps")),
}


class PlannedColumn(NamedTuple):
    key: ColumnKey
    name: str
    options: CellOptions
    type: CellType = "text"
    spelling: Spelling = Spelling(None, TimeStyle())
    answer: tuple[tuple[str, object], ...] = ()
    """How cells that could be read two ways are read, and what range its numbers need."""
    is_blank: bool = False
    """Whether it has only marks such as `n/a`. Stored as misfits, they fit in with any type."""

    @property
    def is_ambiguous(self) -> bool:
        return any(value is None for _, value in self.answer)

    @property
    def read_with(self) -> str:
        """As `kept_column.options` holds it."""
        return _as_json(self.options, self.answer)


@lru_cache
def _as_json(options: CellOptions, answer: tuple[tuple[str, object], ...]) -> str:
    return json.dumps(options.given | dict(answer))


_Columns = dict[Part, list[PlannedColumn]]


@dataclass(frozen=True)
class _StoredColumn:
    name: str
    header: str
    type: CellType
    options: str
    fitting: int
    """How many cells are of its type."""


class RecordPlan:
    def __init__(
        self,
        session: Session,
        inputs: Sequence[Input],
        evidence: dict[tuple[int, ColumnKey], Evidence],
        parts: Sequence[Part],
        keeping: Keeping,
        chosen: Sequence[dict[ColumnKey, str]],
    ) -> None:
        self._inputs, self._keeping = inputs, keeping
        self._evidence = evidence
        self._stored = _stored_columns(session)
        self.warnings: list[str] = []
        planned = {}
        for part in parts:
            has_entries = part.accepted or part.state is not State.NEW
            wants_records = chosen[part.file] or part.state is State.REWRITTEN
            if not (part.input_id and has_entries and wants_records):
                continue
            if columns := self._with_earlier(part, chosen[part.file]):
                planned[part] = self._spelled(part, columns)
        self.columns = self._typed(planned)
        """For each part that has records after this load."""
        self.to_write = {
            each: columns for each, columns in self.columns.items() if self._must_write(each)
        }
        """Those whose records must be written."""
        self.warnings = [*dict.fromkeys(self.warnings), *self._idle_flags()]

    @property
    def timezone(self) -> str | None:
        return self._keeping.options.timezone

    @property
    def assumes_a_zone(self) -> bool:
        """Whether some `time` names no zone."""
        return any(
            column.name == "time" and self._evidence_of(part.file, column)["zoneless"]
            for part, columns in self.to_write.items()
            for column in columns
        )

    def _with_earlier(self, part: Part, chosen: dict[ColumnKey, str]) -> list[PlannedColumn]:
        """What an earlier load kept of the same bytes stays, read as it was then."""
        columns = {
            key: PlannedColumn(key, name, self._keeping.options) for key, name in chosen.items()
        }
        file = self._inputs[part.file]
        earlier = self._stored_in(part)
        default_names = name_columns(file.headers) if earlier else {}
        for stored in earlier:
            same = {
                key: name
                for key, name in default_names.items()
                if header_text(key[0]) == stored.header
            }
            key = find_column(stored.name, same) or next(iter(same), None)
            if key is None or key in columns:
                continue
            if not self._keeping.wants(key[0]):
                raise changed_meanwhile(file.source)
            name = stored.name
            while any(name == each.name for each in columns.values()):
                name += "_2"
            columns[key] = PlannedColumn(key, name, CellOptions.parse(stored.options))
        return [columns[key] for key in default_names or columns if key in columns]

    def _spelled(self, part: Part, columns: list[PlannedColumn]) -> list[PlannedColumn]:
        """The type and spelling that each column would have if its file were alone."""
        index = part.file
        answers = {each.header: json.loads(each.options) for each in self._stored_in(part)}
        types = [
            _judge(each.name, self._evidence_of(index, each), each.options) for each in columns
        ]
        in_file: dict[CellType, Evidence] = defaultdict(Evidence)
        if any(can_be_read_two_ways(self._evidence_of(index, each)) for each in columns):
            for sample in map(weigh_texts, self._inputs[index].samples_left_out):
                in_file[_judge("", sample, CellOptions())].update(sample)
        for column, kind in zip(columns, types, strict=True):
            in_file[kind].update(self._evidence_of(index, column))
        spelled = []
        for column, kind in zip(columns, types, strict=True):
            own, given = self._evidence_of(index, column), column.options
            # Lines that were settled when they were first stored stay settled.
            earlier = answers.get(header_text(column.key[0]), {})
            mark = given.decimal or decimal_mark(own, in_file["number"]) or earlier.get("mark")
            day_first = day_is_first(own, in_file["time"])
            if day_first is None:
                day_first = earlier.get("day_first")
            if given.time_format:
                day_first = day_comes_first(given.time_format)
            style = TimeStyle(given.timezone, given.time_format, day_first, column.name == "time")
            spelling = Spelling(mark, style)
            needs = number_range(own) if kind == "number" else {}
            answer = tuple((open_question(own, kind, spelling) | needs).items())
            spelled.append(column._replace(type=kind, spelling=spelling, answer=answer))
        return spelled

    def _typed(self, planned: _Columns) -> _Columns:
        """Each file's column keeps its own type, and questions see the widest in the source.

        Only beside text is it stored as text too, so that it stays as it was written.
        """
        replanned = {each.input_id for each in planned}
        stored: dict[tuple[str, str], set[CellType]] = defaultdict(set)
        for source, inputs in self._stored.items():
            for input_id, earlier in inputs.items():
                for each in earlier if input_id not in replanned else ():
                    if each.fitting and _is_settled(each.name, each.type, each.options):
                        stored[source, each.name].add(each.type)
        types = defaultdict(set, {place: {*found} for place, found in stored.items()})
        for part, columns in planned.items():
            for column in columns:
                is_settled = _is_settled(column.name, column.type, column.read_with)
                if is_settled and self._has_values(part, column):
                    types[self._inputs[part.file].source, column.name].add(column.type)
        typed: _Columns = {part: [] for part in planned}
        for part, columns in planned.items():
            file = self._inputs[part.file]
            for column in columns:
                place = file.source, column.name
                in_source = widest(types[place]) if types[place] else None
                if self._has_values(part, column):
                    _require_readable(file.name, column, in_source)
                    self.warnings += _warnings(file.name, column, in_source, stored[place])
                    kind = "text" if column.is_ambiguous or in_source == "text" else column.type
                    typed[part].append(column._replace(type=kind))
                else:
                    kind = in_source or column.type
                    has_marks = self._evidence_of(part.file, column)["blanks"] > 0
                    is_blank = has_marks and kind == "text" != COMMON_TYPES.get(column.name)
                    typed[part].append(column._replace(type=kind, is_blank=is_blank))
        return typed

    def _has_values(self, part: Part, column: PlannedColumn) -> bool:
        evidence = self._evidence_of(part.file, column)
        return evidence["filled"] > evidence["blanks"]

    def _must_write(self, part: Part) -> bool:
        stored = self._stored_in(part)
        held = {(each.name, each.header, each.type, each.options) for each in stored}
        planned = {
            (each.name, header_text(each.key[0]), each.type, each.read_with)
            for each in self.columns[part]
        }
        return part.state is State.REWRITTEN or planned != held

    def _idle_flags(self) -> Iterator[str]:
        for flag in self._keeping.options.flags if self.columns else ():
            kind, signs = _EFFECTS[flag]
            if not any(
                column.type == kind
                and any(self._evidence_of(each.file, column)[sign] for sign in signs)
                for each, columns in self.columns.items()
                for column in columns
            ):
                yield IdleFlag.of(flag, f"no kept {kind} depends on it")

    def _stored_in(self, part: Part) -> list[_StoredColumn]:
        return self._stored[self._inputs[part.file].source].get(part.input_id, [])

    def _evidence_of(self, index: int, column: PlannedColumn) -> Evidence:
        return self._evidence.get((index, column.key), _NO_EVIDENCE)


def _is_settled(name: str, cell_type: CellType, read_with: str) -> bool:
    """Not if the column is only waiting for the flag that says how to read it."""
    return not needed_flag(read_with) and not name == "time" != cell_type


def _require_readable(file: str, alone: PlannedColumn, type_in_source: CellType | None) -> None:
    """Stop where sums or spans of time would silently lack a whole file's cells."""
    if alone.is_ambiguous and type_in_source == alone.type:
        raise InputError(
            f"The column {alone.name} of {file} has values that can be read two ways, "
            f"{_REMEDIES[alone.type]}."
        )
    if alone.name == type_in_source == "time" != alone.type:
        raise InputError(
            f"The column time of {file} holds no times that urlyard knows, unlike the rest of "
            f"its source. {_TIME_REMEDY}"
        )


def _warnings(
    file: str, alone: PlannedColumn, type_in_source: CellType | None, stored: set[CellType]
) -> Iterator[str]:
    if alone.is_ambiguous:
        yield (
            f"The column {alone.name} has values that can be read two ways and stay text, "
            f"{_REMEDIES[alone.type]}, and load again."
        )
    elif type_in_source == "text" and stored and widest(stored) not in ("text", alone.type):
        yield (
            f"The column {alone.name} held {widest(stored)}s, and is now text, since {file} has "
            f"something else there. To use its {widest(stored)}s, load that file into a source of "
            "its own."
        )
    elif type_in_source == "text" != alone.type:
        yield (
            f"The column {alone.name} is text in this source, since its files differ, so its "
            f"{alone.type}s stay text. To use them, load their files into a source of their own."
        )
    elif alone.name == "time" != alone.type:
        yield f"The column time holds no times that urlyard knows, so it is text. {_TIME_REMEDY}"


def _judge(name: str, evidence: Evidence, given: CellOptions) -> CellType:
    common = COMMON_TYPES.get(name)
    # A user or a client is a name, even where it is all digits.
    if common == "text" or evidence["filled"] == evidence["blanks"]:
        return common or "text"
    kind = judge(evidence, digits_are_times=common == "time", codes_are_text=not common)
    # A common name, or the flag for its spelling, asks for text to be read as a value.
    is_asked_for = common or (given.time_format if kind == "time" else given.decimal)
    return "text" if is_meant_as_text(evidence, kind) and not is_asked_for else kind


def _stored_columns(session: Session) -> dict[str, dict[int | None, list[_StoredColumn]]]:
    """By source and input."""
    found: dict[str, dict[int | None, list[_StoredColumn]]] = defaultdict(dict)
    for source, input_id, *column in session.rows(
        """
        SELECT s.name, k.input_id, k.name, k.header, k.type, k.options, k.filled - k.misfits
        FROM kept_column k JOIN input i ON i.id = k.input_id JOIN source s ON s.id = i.source_id
        ORDER BY k.input_id, k.place
        """
    ):
        found[source].setdefault(input_id, []).append(_StoredColumn(*column))
    return found
