"""Sources that one statement reads together give what each gives alone."""

import pytest

from urlyard.query.fields import kept_columns

TABLES = {
    "plain": "url,clicks,status,note\nhttp://a.test/,1,200,x\nhttp://b.test/,1,404,\n",
    "alike": "url,note,clicks,own\nhttp://b.test/,ann@example.com,2.50,y\nhttp://c.test/,x,3,y\n",
    "words": "url,clicks,status\nhttp://b.test/,bo@example.com,fine\nhttp://c.test/,few,gone\n",
    "apart": "url,clicks,when\nhttp://d.test/,7,2026-01-02\n",
}


@pytest.fixture
def filled(yard, tmp_path):
    for name, text in TABLES.items():
        (tmp_path / name).with_suffix(".csv").write_text(text)
        yard.load(tmp_path / f"{name}.csv", source=name, keep="all")
    return yard


def test_many_sources(filled, monkeypatch):
    together = [*filled.columns()], [*filled.secrets()]
    assert together[0] == [row for name in TABLES for row in filled.columns(source=name)]
    assert ("alike", "clicks", "number", 2, 2, "2.5") in together[0]
    assert [*filled.columns(limit=4)] == together[0][:4]
    assert [(row.kind, row.urls) for row in together[1]] == [("email", 1)]
    monkeypatch.setattr(kept_columns, "_COLUMNS_READ_TOGETHER", 1)
    assert ([*filled.columns()], [*filled.secrets()]) == together

    filled.view("on_a", host="a.test")
    pairs = [("alike", "words", 2), ("plain", "alike", 1), ("plain", "words", 1)]
    assert [*filled.overlap(pairs=True)] == pairs
    assert [*filled.overlap(pairs=True, source=["on_a", "plain"])] == [("plain", "on_a", 1)]
