"""Checking a load's records once they are written, and saying in `kept_column` what they hold."""

from collections import Counter
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from urlyard.errors import InputError
from urlyard.load.files.parts import State
from urlyard.load.records.column_names import header_text
from urlyard.load.records.plan import RecordPlan
from urlyard.load.records.rows import Tally
from urlyard.load.summary import ColumnSummary, TimeSpan
from urlyard.store.backend import Session
from urlyard.store.schema import KEPT_COLUMN, RECORD
from urlyard.store.statement import joined, sql
from urlyard.support.frames import to_frame
from urlyard.support.stream import ZonedTime


def delete_earlier_records(session: Session, plan: RecordPlan) -> None:
    """Of the stored inputs whose records are written anew."""
    if ids := _gaining_records(plan):
        for table in (RECORD, KEPT_COLUMN):
            session.delete(table, sql("input_id IN ({ids})", ids=joined(", ", ids)))


def enter_columns(
    session: Session, plan: RecordPlan, tally: Tally, files: Sequence[str]
) -> tuple[ColumnSummary, ...]:
    for part in plan.to_write:
        if part.state is not State.REWRITTEN and tally.records[part.input_id] != part.accepted:
            raise _read_differently(files[part.file])
    _require_the_same_urls(session, plan, files)
    rows = [
        (part.input_id, place, each.name, header_text(each.key[0]), each.type, each.read_with,
         *vars(tally.columns[part.input_id, each.name]).values())
        for part, columns in plan.to_write.items()
        for place, each in enumerate(columns, start=1)
    ]  # fmt: skip
    session.append(KEPT_COLUMN, to_frame(list(rows), KEPT_COLUMN.types))
    misfits: Counter[tuple[str, str, str]] = Counter()
    for part, columns in plan.columns.items():
        for each in columns:
            count = 0 if each.is_blank else tally.columns[part.input_id, each.name].misfits
            misfits[each.name, header_text(each.key[0]), each.type] += count
    return tuple(ColumnSummary(*column, count) for column, count in misfits.items())


def time_span(plan: RecordPlan, tally: Tally) -> TimeSpan | None:
    if not tally.span:
        return None
    first, last = map(ZonedTime(ZoneInfo(plan.timezone or "UTC")).local, tally.span)
    return TimeSpan(first, last, plan.assumes_a_zone)


def _gaining_records(plan: RecordPlan) -> list[int]:
    return [each.input_id for each in plan.to_write if each.state is State.STORED]


def _require_the_same_urls(session: Session, plan: RecordPlan, files: Sequence[str]) -> None:
    query = """
        SELECT min(input_id) FROM record r WHERE input_id IN ({ids}) AND NOT EXISTS (
            SELECT 1 FROM sighting s WHERE s.input_id = r.input_id AND s.url_id = r.url_id)
    """
    ids = _gaining_records(plan)
    if ids and (wrong := session.count(sql(query, ids=joined(", ", ids)))):
        raise _read_differently(
            next(files[each.file] for each in plan.to_write if each.input_id == wrong)
        )


def _read_differently(file: str) -> InputError:
    return InputError(
        f"{file} is in this source already, but gave other URLs then, so its cells cannot be put "
        "beside them. Load the source's files again with --replace."
    )
