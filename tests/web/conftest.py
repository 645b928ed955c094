import os

import pytest
from support import browser as browsers
from support.explorer import fill, fill_for_every_page
from support.site import load_site

import urlyard
from urlyard.web.catalogue import holding


@pytest.fixture(scope="session")
def example_db(tmp_path_factory):
    db = tmp_path_factory.mktemp("explorer") / "example.duckdb"
    fill(urlyard.open(db))
    return db


@pytest.fixture(scope="module")
def origin(example_db):
    # Nothing writes to these stores, and opening one is a third of a request's time.
    with holding(urlyard.open(example_db)), browsers.serving(example_db) as served:
        yield served


@pytest.fixture(scope="session")
def site_yard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    return load_site(urlyard.open(folder / "site.duckdb"), folder)


@pytest.fixture(scope="module")
def site(site_yard):
    with holding(site_yard), browsers.serving(site_yard.name) as served:
        yield served


@pytest.fixture(scope="session")
def whole_yard(site_yard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    site_yard.copy(folder / "whole.duckdb")
    return fill_for_every_page(urlyard.open(folder / "whole.duckdb"), folder)


@pytest.fixture(scope="module")
def whole(whole_yard):
    with holding(whole_yard), browsers.serving(whole_yard.name) as served:
        yield served


@pytest.fixture
def short_pages(monkeypatch):
    """Drawing a hundred rows takes longer than finding them."""
    monkeypatch.setattr("urlyard.web.paging.PAGE_ROWS", 10)


# Not for the session: Playwright keeps an event loop running, which `resolve` would meet.
@pytest.fixture(scope="module")
def browser():
    if not browsers.CHROMIUM:
        refuse = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        refuse("chromium is not on PATH; `make test` installs it")
    with browsers.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def page(browser):
    """One for a module, since a new one costs as much as several clicks."""
    with browser.new_context() as context:
        context.set_default_timeout(20_000)
        yield context.new_page()
