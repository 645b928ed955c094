"""Where lines end."""

import gzip
import random
import re

import pytest

import urlyard
from urlyard.parse.batch import MAX_LINE_BYTES
from urlyard.readers.streams import blank_lines
from urlyard.readers.streams.lines import line_frames, whole_lines


def test_lines_do_not_depend_on_where_blocks_end():
    rng = random.Random(1)
    for _ in range(400):
        data = b"".join(
            rng.choices([b"\r", b"\n", b"\r\n", b"x^", b"h", "é".encode(), b"\xef\xbb\xbf"], k=12)
        )
        size = rng.randint(1, 9)
        blocks = [data[start : start + size] for start in range(0, len(data), size)]
        expected = re.split(r"\r\r\n|\r\n|\r|\n", data.decode())
        expected = expected if expected[-1] else expected[:-1]
        assert [row for frame in line_frames(blocks) for row in frame.rows()] == list(
            enumerate(expected, 1)
        )


def test_an_endless_line_is_one_reject_and_is_not_held(embedded, tmp_path):
    blocks = [b"http://a.example/\nhttp://b.example/", *[b"x" * 2**20] * 40, b"\nhttp://c.example/"]
    assert max(map(len, whole_lines(blocks))) < 2 * MAX_LINE_BYTES
    (tmp_path / "long.txt").write_bytes(b"".join(blocks))
    embedded.load(tmp_path / "long.txt")
    assert list(embedded.urls()) == ["http://a.example/", "http://c.example/"]
    assert [(r.line, r.reason, len(r.text)) for r in embedded.rejects()] == [
        (2, "URL over 2 MiB", 4096)
    ]


@pytest.mark.parametrize(
    ("line", "blank"),
    [
        ("http://a.example/{}", "\n"),
        ("http://a.example/{},Title", " \r\n"),
        ('{{"url": "http://a.example/{}"}}', "\t\n"),
        ('::1 - - [01/Nov/2026:10:00:00 +0000] "GET /{} HTTP/1.1" 200 9', "\r"),
    ],
)
def test_blank_lines_are_skipped_up_to_a_limit(read, monkeypatch, line, blank):
    monkeypatch.setattr(blank_lines, "MOST_BLANK_LINES", 1000)
    first, second = (line.format(number) + blank[-1] for number in (1, 2))
    options = {"base": "http://a.example", "columns": ("1",) * ("," in line)}
    got = read(first + blank * 1000 + second, **options)
    assert (got.lines, got.skipped, got.rejects) == ([1, 1002], 1000, [])
    assert len(read((first + blank * 10) * 200, **options).urls) == 200
    with pytest.raises(urlyard.InputError, match="over 1,000 blank lines"):
        read(first + blank * 1001 + second, **options)


def test_a_file_that_fails_is_not_read_to_its_end(embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(blank_lines, "MOST_BLANK_LINES", 1000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"\n" * 4_000_000)[:-20])
    with pytest.raises(urlyard.InputError, match="blank lines"):
        embedded.load(tmp_path / "a.gz", format="list")
