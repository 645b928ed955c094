"""User agents as labels. Most start alike, so a narrow column would show only that."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from urlyard.query.fields.bots import claims
from urlyard.query.sql.engine import Engine
from urlyard.query.sql.templates import analysis
from urlyard.store.statement import joined

# Matching takes long to set up, and a log's pages show the same few agents over and over.
_remembered: dict[str, str] = {}
_MOST_REMEMBERED = 2000


def is_agent(column: str) -> bool:
    return column.rpartition(".")[2] == "agent"


def agent_labels(
    engine: Callable[[], AbstractContextManager[Engine]], agents: Iterable[object]
) -> dict[str, str]:
    """Each with its bot's name first. The engine is opened only for an agent that is new."""
    texts = {each for each in agents if isinstance(each, str)}
    labels = {text: label for text in texts if (label := _remembered.get(text))}
    if new := texts - labels.keys():
        with engine() as opened:
            labels |= _labelled(opened, new)
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        _remembered.update(labels)
    return labels


def _labelled(engine: Engine, texts: set[str]) -> dict[str, str]:
    listed = analysis("SELECT unnest([{texts}]) AS cell", texts=joined(", ", texts))
    query = analysis("SELECT cell, bot FROM ({claims})", claims=claims(engine, listed))
    bots: dict[str, str] = dict(engine.rows(query))
    short = {text: text.removeprefix("Mozilla/5.0 ") for text in texts}
    return {
        text: rest if rest.startswith(bots.get(text, "")) else f"{bots[text]} · {rest}"
        for text, rest in short.items()
    }
