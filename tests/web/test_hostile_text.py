"""Markup, formulas and passwords in the store do no harm on a page or in a download."""

import csv
import re
from urllib.parse import quote

import polars as pl
import pytest
from support.browser import serving
from support.explorer import final, get, links, text_of
from support.nameservers import ScriptedServer

import urlyard
from urlyard.web.catalogue import holding

pytestmark = pytest.mark.usefixtures("short_pages")
MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>"
PASSWORD = "hunter2"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    db = tmp_path_factory.mktemp("hostile") / "hostile.duckdb"
    yard = urlyard.open(db)
    entries = [
        f"HTTPS://ann:{PASSWORD}@a.example/{MARKUP}?{MARKUP}",
        f"https://a.example/go/https://ann:{PASSWORD}@b.example/?to=ftp://ann:{PASSWORD}@b.example/",
        "https://a.example/sheet?=1+1",
        f"https://ann:{PASSWORD}@a.example:99999/",
        f"javascript:{MARKUP}",
        "=SUM(1)",
        "two\u202eways",
    ]
    yard.add(entries, source=MARKUP)
    yard.add(["https://b.example/"], source="=other")
    cells = {MARKUP: [MARKUP, MARKUP, "=1+2", "=1+2"], "referrer": [entries[0]] * 4}
    frame = pl.DataFrame({"url": ["https://b.example/"] * 4, **cells})
    yard.add(frame, column="url", keep="all", source="cells")
    records = {"a.example": ["A 192.0.2.1"], "1.2.0.192.in-addr.arpa": ["PTR <img>.example."]}
    with ScriptedServer(records) as server:
        yard.resolve(resolver=server.address)
    with holding(yard), serving(db) as origin:
        yield origin


def test_hostile_text_stays_text(hostile):
    source = quote(MARKUP)
    shown = {
        f"/?source={source}": MARKUP,
        "/urls": "https://ann:••••@a.example/",
        f"/urls?contains={source}": "a.example",
        f"/urls?scheme={source}": "<script>",
        "/url?id=1": f"HTTPS://ann:••••@a.example/{MARKUP}",
        "/url?id=2": "to=ftp://ann:••••@b.example/",
        "/host?name=a.example": "<img>.example",
        "/address?ip=192.0.2.1": "<img>.example",
        "/url?id=4": MARKUP,
        "/records": "HTTPS://ann:••••@a.example/",
        "/?source=cells": MARKUP,
        "/patterns": "/go/https://ann:••••@b.example/",
        "/urls?fields=userinfo&fields=target": "ann:••••",
        "/records?fields=userinfo": "b.example",
        "/addresses": "<img>.example",
        "/sources": MARKUP,
        f"/diff?left={source}&right=%3Dother": "https://ann:••••@a.example/",
        "/rejects": f"javascript:{MARKUP}",
        "/rejects?reason=not+a+URL": "two\\u202eways",
    }
    for path, expected in shown.items():
        page = final(hostile, path)[1]
        assert expected in text_of(page), path
        assert not re.search(f"<img|<script|{PASSWORD}", page), path
        assert all(re.match("/(?!/)|#", to) for to in links(page)), path


def test_downloads_hold_no_formulas_or_logins(hostile):
    names = (
        "urls.csv",
        "rejects.csv",
        "records.csv",
        f"diff.csv?left={quote(MARKUP)}&right=%3Dother",
    )
    bodies = [get(hostile, f"/download/{name}").body for name in names]
    cells = {cell for body in bodies for row in csv.reader(body.splitlines()) for cell in row}
    assert {"'=1+1", "'=SUM(1)", "'=1+2"} <= cells
    assert not any(cell.startswith("=") for cell in cells)
    assert not any(PASSWORD in cell for cell in cells)
