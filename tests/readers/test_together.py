"""Small logs are read as one batch, and each gives what it would alone."""

import io
import zipfile

import pytest

import urlyard
from urlyard.load.files.finding import documents_in, find_files
from urlyard.readers.base import ReadOptions
from urlyard.readers.logs.line_reader import LineReader

BASE = "https://example.com"
LINE = '192.0.2.1 - {} [01/Nov/2026:10:00:00 +0000] "GET /{} HTTP/1.1" 200 {} "-" "Tester"{}\n'
W3C = "#Fields: date time cs-host cs-uri-stem time-taken\n"
FILES = {
    "a.log": LINE.format("-", "a", 9, "") + "# note\n\nno request\n" + LINE.format("-", "b", 9, ""),
    "b.log": LINE.format("kim", "c", "-", "") * 30 + LINE.format("-", "d", 9, " 0.123"),
    "c.log": LINE.format("-", "e", 9, " 1.10") * 2 + LINE.format("-", "f", 9, "")[:70],
    "d.log": W3C + "2026-11-01 10:00:00 a.example /g 0.250\n2026-11-01 10:00:00 - /h 7\n",
    "e.log": W3C + "2026-11-01 10:00:00 a.example /i 5\n" + W3C + "2026-11-01 x b.example /j 6\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "logs").mkdir()
    for name, text in FILES.items():
        (tmp_path / "logs" / name).write_text(text)
    return tmp_path / "logs"


@pytest.fixture
def batch_sizes(monkeypatch):
    sizes, entries = [], LineReader.entries
    monkeypatch.setattr(
        LineReader, "entries", lambda self, parts: sizes.append(len(parts)) or entries(self, parts)
    )
    return sizes


def contents(paths, options):
    def plain(entries):
        filled = [
            (cells.header, each.dtype, each.to_list())
            for cells in entries.cells
            for each in (cells.values, cells.misfits)
            if each is not None and each.count()
        ]
        return entries.frame.rows(), entries.skipped, entries.schemeless, *entries.malformed, filled

    return [
        ([*map(plain, each.batches)], each.headers(), each.digest(), each.left_last_line())
        for _, each in documents_in(find_files(map(str, paths), None, ()), options, None, ())
    ]


@pytest.mark.parametrize("options", [{"base": BASE}, {}, {"columns": ("url", "client")}])
def test_each_file_gives_what_it_would_alone(folder, batch_sizes, options):
    (folder / "d.log").write_text(FILES["d.log"].replace("time-taken", "c-ip"))
    if "columns" in options:
        (folder / "e.log").unlink()
    else:
        (folder / "f.log").write_text(FILES["d.log"])
    options = ReadOptions(wants_cell=lambda header: True, **options)
    together = contents([folder], options)
    assert batch_sizes[0] == 3
    assert together == [contents([path], options)[0] for path in sorted(folder.iterdir())]


def test_unchanged_files_are_not_parsed_unless_they_gain_columns(embedded, folder, batch_sizes):
    (folder / "c.log").unlink()
    (folder / "e.log").unlink()
    first = embedded.load(folder, base=BASE, source="logs")
    batch_sizes.clear()
    again = embedded.load(folder, base=BASE)
    assert (batch_sizes, again.read, again.already_there) == ([], 0, first.read)
    assert {each.source for each in again.inputs} == {"logs"}
    embedded.load(folder, base=BASE, keep="all", timezone="Asia/Tokyo")
    assert len(list(embedded.records())) == first.new + first.duplicate
    assert not embedded.load(folder, base=BASE, keep="all", timezone="Asia/Tokyo").warnings


def test_a_fault_in_an_archives_last_file_stops_the_load(embedded, tmp_path, monkeypatch):
    def fail(self, parts):
        raise urlyard.InputError("a late fault")

    monkeypatch.setattr(LineReader, "entries", fail)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.log", FILES["a.log"])
    (tmp_path / "logs.zip").write_bytes(packed.getvalue())
    with pytest.raises(urlyard.InputError, match="a late fault"):
        embedded.load(tmp_path / "logs.zip", base=BASE)


def test_logs_after_a_file_that_fails_are_only_tried(embedded, folder):
    (folder / "b.pdf").write_bytes(b"%PDF-1.7\n")
    with pytest.raises(urlyard.InputError, match=r"b\.pdf: it is a binary file"):
        embedded.load(folder, base=BASE)
