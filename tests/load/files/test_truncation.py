"""Logs that are truncated: while they are read, or under their writer."""

import gzip

import pytest

import urlyard

LINE = '192.0.2.1 - - [01/Nov/2026:10:00:00 +0000] "GET /{} HTTP/1.1" 200 9 "-" "Tester"\n'
OLD, NEW = ("".join(LINE.format(f"{tag}{n}") for n in range(2000)) for tag in ("old", "new"))


def load_while_it_becomes(yard, log, text, mode):
    waiting = [text]

    def change(progress):
        if waiting and progress.done:
            with log.open(mode) as file:
                file.write(waiting.pop())

    log.write_text(OLD)
    return yard.load(log, base="https://example.com", progress=change)


@pytest.mark.parametrize("text", ["", OLD[:50_000], NEW + NEW], ids=["empty", "short", "refilled"])
def test_a_truncated_log_stops_the_load(embedded, tmp_path, text):
    embedded.add(["https://example.com/"])
    with pytest.raises(urlyard.InputError, match=r"a\.log was truncated.*copytruncate"):
        load_while_it_becomes(embedded, tmp_path / "a.log", text, "w")
    assert embedded.count() == 1


def test_a_log_may_grow(embedded, tmp_path):
    assert load_while_it_becomes(embedded, tmp_path / "a.log", NEW, "a").new in (2000, 4000)


@pytest.mark.parametrize("hole", [4, 2**20, 2**21 + 7])
def test_the_hole_that_truncation_leaves_is_passed_over(embedded, tmp_path, hole):
    log, options = tmp_path / "a.log", {"base": "https://example.com", "source": "logs"}
    log.write_bytes(bytes(hole) + OLD.encode())
    summary = embedded.load(log, **options)
    assert (summary.read, summary.new) == (2000, 2000)
    assert f"starts with {hole:,} NUL bytes" in summary.warnings[0]
    (tmp_path / "a.gz").write_bytes(gzip.compress(log.read_bytes() + LINE.encode()))
    summary = embedded.load(tmp_path / "a.gz", **options)
    assert (summary.read, summary.already_there) == (1, 2000)


def test_a_hole_alone_is_no_log(embedded, tmp_path):
    (tmp_path / "a.log").write_bytes(bytes(5000))
    with pytest.raises(urlyard.InputError, match="only NUL bytes"):
        embedded.load(tmp_path / "a.log")
