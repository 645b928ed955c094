"""A question stops when told to, even in the middle of one slow batch of rows."""

import signal
import subprocess
import sys
import time

import pytest

import urlyard
from urlyard.support.stopping import has_calls_left

SLOW = "(a{1,100}){1,10}b"
"""Minutes of work on these URLs, all of it in DuckDB's first batch."""
LONG_URLS = [f"https://example.com/{n}/{'a' * 2000}" for n in range(2000)]
SLOW_SQL = f"SELECT regexp_matches(repeat('a', 2000) || n, '{SLOW}') FROM range(%d) t(n)"
# Signals itself once a statement has been running for a moment.
SIGNALLED = """
import os, sys, threading, urlyard
from urlyard.store.backends.duckdb.session import DuckDBSession
number, real = int(sys.argv.pop(1)), DuckDBSession.user_query
def user_query(*args):
    threading.Timer(0.2, os.kill, [os.getpid(), number]).start()
    return real(*args)
DuckDBSession.user_query = user_query
"""
COMMAND = "from urlyard.cli.main import main; main()"
PROGRAM = "urlyard.open().sql(sys.argv[2]).save('out.csv')"


def test_a_slow_search_ends_at_the_time_limit_and_frees_the_store(yard, db):
    yard.add(LONG_URLS)
    with pytest.raises(urlyard.TimeLimitError):
        urlyard.open(db, timeout=0.3).count(where=f"path~{SLOW}")
    assert urlyard.open(db, wait=10).add(["a.example"]).new == 1


def test_padding_a_search_changes_no_answer(embedded):
    embedded.add([f"https://example.com/{'a' * n}{end}" for n in (1, 60_000) for end in "bc"])
    for pattern in ("ab$", "^/a+x{0,999}b"):
        assert [url[-1] for url in embedded.urls(where=f"path~{pattern}")] == ["b", "b"]
        assert [url[-1] for url in embedded.urls(not_where=f"path~{pattern}")] == ["c", "c"]


def test_a_statement_that_cannot_be_cut_short_is_left_to_end_and_then_closed(embedded, monkeypatch):
    monkeypatch.setattr("urlyard.support.stopping._PATIENCE_SECONDS", 0)
    embedded.add(["a.example"])
    with pytest.raises(urlyard.TimeLimitError):
        list(urlyard.open(embedded.name, timeout=0.05).sql(SLOW_SQL % 8))
    assert has_calls_left()
    assert embedded.add(["b.example"]).new == 1
    while has_calls_left():
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("program", "number", "status"),
    [
        (COMMAND, signal.SIGINT, 130),
        (PROGRAM, signal.SIGINT, -signal.SIGINT),
        (PROGRAM, signal.SIGTERM, -signal.SIGTERM),
    ],
    ids=["command", "program", "program terminated"],
)
def test_a_signal_ends_a_slow_statement_and_leaves_nothing(
    embedded, tmp_path, monkeypatch, program, number, status
):
    embedded.add(["a.example"])
    (folder := tmp_path / "work").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("URLYARD_DB", embedded.name)
    words = [str(int(number)), "sql", SLOW_SQL % 2000, "-o", "out.csv"]
    ended = subprocess.run(
        [sys.executable, "-c", SIGNALLED + program, *words],
        cwd=folder,
        capture_output=True,
        timeout=30,
        # A background job inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (ended.returncode, list(folder.iterdir())) == (status, [])
