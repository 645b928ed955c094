"""A table of many columns, which is typed in stacks and listed in runs."""

from datetime import UTC, datetime

from urlyard.query.questions import records

KINDS = [
    (lambda n: str(n), lambda n: n),
    (lambda n: f"{n}.50", lambda n: n + 0.5),
    (lambda n: f'"{n},5"', lambda n: n + 0.5),
    (lambda n: f'"a ""{n}"", b"', lambda n: f'a "{n}", b'),
    (lambda n: f"{2000 + n}-01-02", lambda n: datetime(2000 + n, 1, 2, tzinfo=UTC)),
    (lambda n: f"13/01/{2000 + n}", lambda n: datetime(2000 + n, 1, 13, tzinfo=UTC)),
    (lambda n: "", lambda n: None),
]
COLUMNS = list(enumerate(KINDS * 15))
CELLS = slice(4, 4 + len(COLUMNS))


def test_every_cell_comes_back_in_its_place(embedded, tmp_path, monkeypatch):
    lines = [["url", *(f"c{at}" for at, _ in COLUMNS)]]
    lines += [
        [f"https://example.com/{row}", *(text(row + at) for at, (text, _) in COLUMNS)]
        for row in range(5)
    ]
    lines.append([*lines[-1], "one too many"])
    (tmp_path / "wide.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    summary = embedded.load(tmp_path / "wide.csv", keep="all")
    assert [(each.line, each.reason) for each in summary.first_rejects] == [
        (7, "row has too many cells")
    ]
    expected = [tuple(value(row + at) for at, (_, value) in COLUMNS) for row in range(5)]
    monkeypatch.setattr(records, "_BYTES_A_CELL", 2_000_000_000 // 350)
    assert [row[CELLS] for row in embedded.records()] == expected
    assert [row[CELLS] for row in embedded.records(reverse=True, where="c0>0")] == expected[:0:-1]
