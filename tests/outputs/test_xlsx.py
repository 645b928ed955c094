"""Workbooks, as openpyxl reads them."""

import tempfile
from contextlib import nullcontext
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import urlyard
from urlyard.outputs.xlsx import book
from urlyard.result import Result
from urlyard.support.stream import Stream, ZonedTime


@pytest.fixture
def saved(tmp_path):
    def save(columns, rows):
        Result(lambda: nullcontext(Stream.of_rows(columns, rows))).save(tmp_path / "a.xlsx")
        return openpyxl.load_workbook(tmp_path / "a.xlsx")

    return save


def test_a_command_writes_a_sheet_that_is_ready_to_use(cli, embedded, tmp_path):
    embedded.add(["https://example.com/a/long/path/to/a/page", "http://b.example:8080/"])
    cli("export", "--fields", "url,port,hits", "-o", "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert list(sheet.values) == [("url", "port", "hits"), *embedded.export("url,port,hits")]
    assert [cell.font.bold for cell in sheet["A"]] == [True, False, False]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C3")
    assert sheet.column_dimensions["A"].width > 41 > sheet.column_dimensions["B"].width
    assert (sheet["B3"].number_format, sheet["C3"].number_format) == ("0", "#,##0")


def test_a_wide_sheet_keeps_each_cell_in_its_column(saved):
    row = tuple(n if n % 3 else None for n in range(1, 705))
    sheet = saved({f"c{n}": int for n in range(704)}, [row]).active
    assert ([*sheet.values][1], sheet.auto_filter.ref) == (row, "A1:AAB2")


def test_every_database_gives_real_numbers_and_dates(yard, tmp_path):
    (tmp_path / "a.csv").write_text("url,time,bytes\nhttp://a.test/,2026-01-02 03:04:05,7\n")
    yard.load(tmp_path / "a.csv", keep="all")
    yard.top("host", fields="bytes:sum,last_seen").save(tmp_path / "a.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert row == ("a.test", 1, 1, 1, 1, 7, datetime(2026, 1, 2, 3, 4, 5))


def test_text_stays_text(saved, tmp_path):
    texts = [
        "=1+1", "{=1}", "@a", "https://a.example/", "mailto:a@b.example", "007", " a ", "a\r\nb",
        "<r><t>x</t></r>", "_x0041_", "a_x0041_x0042_", "_x0041\x01", "a&b 'c' \"d\"", "\ufffe",
        "😀" * 16_383,
    ]  # fmt: skip
    sheet = saved({"=heading": str}, [(text,) for text in texts]).active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert (sheet["A2"].quotePrefix, sheet["A5"].quotePrefix) == (True, False)
    # openpyxl leaves Excel's own escapes undone.
    read = CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_index(0).to_python()
    assert [row[0] for row in read] == ["=heading", *texts]


@pytest.mark.parametrize(
    ("declared", "value", "cell"),
    [
        (bool, False, False),
        (float, -2.5, -2.5),
        (float, float("inf"), "inf"),
        (int, 10**15 - 1, 10**15 - 1),
        (int, 10**15 + 1, "1000000000000001"),
        (object, Decimal("1.10"), 1.1),
        (object, Decimal("0.12345678901234567"), "0.12345678901234567"),
        (list, ["a", "b"], "a,b"),
        (date, date(2026, 11, 1), datetime(2026, 11, 1)),
        (datetime, datetime(1899, 1, 1), "1899-01-01T00:00:00"),
        (ZonedTime(ZoneInfo("Asia/Tokyo")), datetime(2026, 11, 1), datetime(2026, 11, 1, 9)),
    ],
)
def test_a_value_is_real_where_a_sheet_can_hold_it(saved, declared, value, cell):
    found = saved({"a": declared}, [(value,)]).active["A2"].value
    assert (found, type(found)) == (cell, type(cell))


@pytest.mark.parametrize(("count", "heights"), [(0, [0]), (6, [3, 3]), (7, [3, 3, 1])])
def test_rows_go_on_in_further_sheets(saved, monkeypatch, count, heights):
    monkeypatch.setattr(book, "SHEET_ROWS", 4)
    rows = [(n,) for n in range(count)]
    sheets = [list(sheet.values) for sheet in saved({"n": int}, rows)]
    assert [(sheet[0], len(sheet) - 1) for sheet in sheets] == [(("n",), n) for n in heights]
    assert [row for sheet in sheets for row in sheet[1:]] == rows


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["ascii", "astral"])
def test_a_long_cell_is_an_error_and_leaves_nothing(saved, tmp_path, monkeypatch, text):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(urlyard.UrlyardError, match="in url has 32,768 characters"):
        saved({"url": str}, [("a",), (text,)])
    assert not list(tmp_path.iterdir())


def test_another_format_does_not_take_a_workbooks_name(embedded, tmp_path):
    with pytest.raises(urlyard.UsageError, match="a workbook's name"):
        embedded.urls().save(tmp_path / "a.xlsx", "csv")
