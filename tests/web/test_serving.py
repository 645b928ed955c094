"""Who is let in, what the server holds, and `serve` itself."""

import os
import re
import signal
import socket
import subprocess
import sys
from urllib.parse import quote

import duckdb
import pytest
from support.browser import serving
from support.explorer import get, text_of
from support.stories import run_command

from urlyard.errors import UrlyardError

TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("[::1]:9000", 200),
        ("127.0.0.1", 200),
        ("rebound.example", 403),
        ("localhost.rebound.example", 403),
        ("127.0.0.1.rebound.example:80", 403),
    ],
)
def test_only_loopback_names_are_answered(origin, host, status):
    answer = get(origin, "/addresses", {"Host": host})
    assert answer.status == status
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none';")


def test_other_sites_may_link_but_not_embed(origin):
    for use, status in (("document", 200), ("image", 403), ("empty", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
        assert get(origin, "/addresses", headers).status == status


def test_nothing_can_be_posted(origin):
    assert get(origin, "/urls", method="POST").status == 405


def test_a_token_guards_everything(example_db):
    with serving(example_db, token=TOKEN) as origin:
        for path in ("/", "/download/urls.txt", "/?token=wrong", "/?token=%C3%A9"):
            assert get(origin, path).status == 401
        entry = get(origin, f"/urls?token={TOKEN}&ext=pdf")
        assert entry.headers["Location"] == "/urls?ext=pdf"
        cookie = entry.headers["Set-Cookie"]
        assert "HttpOnly" in cookie and TOKEN not in cookie
        cookie = cookie.partition(";")[0]
        assert get(origin, "/hosts", {"Cookie": cookie, "Host": "yard.example"}).status == 200
        assert get(origin, "/hosts", {"Cookie": cookie + "0"}).status == 401
        assert get(origin, "/hosts", {"Authorization": f"Bearer {TOKEN}"}).status == 200
        assert get(origin, f"//other.example/?token={TOKEN}").headers["Location"] == "/"


@pytest.mark.parametrize("token", ["abcd+efgh/ijkl+mnop==", "abcd%41efgh&ijkl=mnop"])
def test_a_token_is_taken_as_it_is_pasted(example_db, token):
    with serving(example_db, token=token) as origin:
        for start in ("/urls?ext=pdf&token=", "/urls?ext=pdf?token="):
            for spelling in (token, quote(token, safe="")):
                assert get(origin, start + spelling).headers["Location"] == "/urls?ext=pdf"
        file = get(origin, f"/download/urls.txt?ext=zip&token={token}")
        assert file.body == "https://www.example.com/press/kit.zip\n"
        assert get(origin, f"/download/urls.txt?token={token[:-1]}").status == 401


def test_a_busy_store_says_so_until_it_is_free(embedded):
    embedded.add(["https://example.com/"])
    with serving(embedded.name, wait=0) as origin:
        with duckdb.connect(embedded.name):
            busy = get(origin, "/")
        assert (busy.status, busy.headers["Refresh"]) == (503, "5")
        assert "The store is busy" in busy.body
        assert get(origin, "/").status == 200


@pytest.fixture
def bulky(embedded):
    """Its download is more than a connection's buffers hold."""
    embedded.add(f"https://example.com/{n}/{'x' * 4000}" for n in range(5000))
    return embedded


def test_a_stalled_download_does_not_keep_a_load_out(bulky, cli):
    with serving(bulky.name) as origin:
        with socket.create_connection(("127.0.0.1", int(origin.rpartition(":")[2]))) as client:
            client.sendall(b"GET /download/urls.txt HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert client.recv(12) == b"HTTP/1.1 200"
            cli("load", "-", "--wait", "0", input="https://example.org/new\n")
        assert "https://example.org/new" in get(origin, "/urls?domain=example.org").body


def test_a_query_has_a_time_limit(bulky):
    with serving(bulky.name, timeout=0.001) as origin:
        answer = get(origin, "/?match=(x%7Cy)*x.{200}z")
    assert answer.status == 504
    assert "--timeout" in answer.body


def test_serve_makes_a_token_opens_a_browser_and_stops(example_db, cli, tmp_path, monkeypatch):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    os.mkfifo(opened)
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.delenv("URLYARD_TOKEN", raising=False)
    command = [sys.executable, "-m", "urlyard", "serve", "--db", example_db, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            origin, port, token = re.search(
                r"(http://127.0.0.1:(\d+))/\?token=(\w{32})", server.stderr.readline()
            ).groups()
            assert get(origin, "/").status == 401
            assert get(origin, f"/?token=+{token}%20").status == 303
            # Other users can see the browser's arguments, so those let in only once.
            entry = opened.read_text().removeprefix(origin)
            cookie = get(origin, entry).headers["Set-Cookie"].partition(";")[0]
            assert (token in entry, get(origin, entry).status) == (False, 401)
            assert "168 URLs" in text_of(get(origin, "/", {"Cookie": cookie}).body)
            assert "--port 0" in cli("serve", "--port", port, status=1).stderr
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read().strip() == "Interrupted."
    assert server.returncode == 130


@pytest.mark.parametrize(
    ("words", "token", "said"),
    [
        ("--bind 0.0.0.0 --no-token", None, "other machines"),
        (f"--token {TOKEN} --no-token", None, "contradicts"),
        ("--token abc", None, "too easy to guess"),
        ("--db list.txt", None, "not a urlyard store"),
        ("", "", "URLYARD_TOKEN is empty"),
    ],
)
def test_serve_refuses_what_is_unsafe_or_wrong(tmp_path, monkeypatch, words, token, said):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("URLYARD_TOKEN", raising=False)
    if token is not None:
        monkeypatch.setenv("URLYARD_TOKEN", token)
    (tmp_path / "list.txt").write_text("https://example.com/\n")
    with pytest.raises(UrlyardError, match=said):
        run_command(f"serve --port 0 {words}")
