"""Every page on each kind of store, and while a load runs."""

import subprocess
import sys
import threading

import pytest
from support.browser import serving
from support.explorer import EVERY_CASE, PAGES, count_on, get, text_of

import urlyard
from urlyard.web.app import ROUTES

pytestmark = pytest.mark.usefixtures("short_pages")
OTHER_KINDS = ["postgresql", "mysql", "parquet"]


@pytest.fixture
def copy_on(whole_yard, new_database, tmp_path):
    def copy(kind):
        files = {"duckdb": str(tmp_path / "copy.duckdb"), "parquet": f"parquet:{tmp_path / 'copy'}"}
        db = files.get(kind) or new_database(kind).url
        whole_yard.copy(db)
        return db

    return copy


def assert_whole(answer, path):
    assert (answer.status, PAGES[path] in text_of(answer.body)) == (200, True), path


def test_no_page_is_left_out_of_these_tests():
    own = {path for path in ROUTES if not path.startswith(("/ask/", "/download/", "/static/"))}
    assert own <= {path.partition("?")[0] for path in PAGES}


@pytest.mark.parametrize("kind", OTHER_KINDS)
def test_every_page_on_the_other_databases(kind, copy_on, whole_yard):
    with serving(copy_on(kind)) as origin:
        for path in PAGES:
            assert_whole(get(origin, path), path)
        downloaded = get(origin, "/download/urls.txt").body.splitlines()
    assert sorted(downloaded) == sorted(whole_yard.urls(redact=True))


@pytest.mark.parametrize("kind", ["duckdb", *OTHER_KINDS * EVERY_CASE])
def test_every_page_during_a_long_load(kind, copy_on):
    """The load reads from a pipe for as long as it takes to see every page, and then stores."""
    db, lines = copy_on(kind), 20_000 if EVERY_CASE else 500
    command = [sys.executable, "-m", "urlyard", "load", "-", "--source", "later", "--db", db, "-q"]
    with serving(db, wait=0) as origin, subprocess.Popen(command, stdin=subprocess.PIPE) as load:
        before = count_on(origin, "/urls")
        for n, path in enumerate(PAGES):
            # More than a pipe holds, so the load has begun when this returns.
            urls = (f"https://later.example/{n}/{m}/{'x' * 150}\n" for m in range(lines))
            load.stdin.write("".join(urls).encode())
            assert_whole(get(origin, path), path)
        assert count_on(origin, "/urls") == before
        load.stdin.close()
        after = before + lines * len(PAGES)
        for path in PAGES if EVERY_CASE else [*PAGES][:3]:
            if load.poll() is not None:
                break
            answer = get(origin, path)
            if answer.status != 503 or kind != "duckdb":
                assert_whole(answer, path)
        assert load.wait() == 0
        assert count_on(origin, "/urls") == after


def test_every_page_says_so_while_a_load_has_the_file(copy_on):
    yard, storing, asked = urlyard.open(copy_on("duckdb")), threading.Event(), threading.Event()

    def hold_on(_):
        storing.set()
        asked.wait(120)

    load = threading.Thread(target=lambda: yard.add(["https://later.example/"], on_new=hold_on))
    with serving(yard.name, wait=0) as origin:
        load.start()
        assert storing.wait(120)
        statuses = {path: get(origin, path).status for path in PAGES}
        asked.set()
        load.join()
    assert statuses == dict.fromkeys(PAGES, 503)
