import subprocess
import sys
from pathlib import Path

import pytest

import urlyard

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(params=["duckdb"])
def db(request, tmp_path):
    """A --db value that holds no store yet, once for each database."""
    return str(tmp_path / "store.duckdb")


@pytest.fixture
def yard(db):
    """An empty store, once for each database."""
    with urlyard.open(db) as opened:
        yield opened


@pytest.fixture
def embedded(tmp_path):
    """An empty embedded store, for what does not depend on the database."""
    with urlyard.open(tmp_path / "urlyard.duckdb") as opened:
        yield opened


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the real command in a temporary folder, where `embedded` is the default store."""
    monkeypatch.delenv("URLYARD_DB", raising=False)

    def run(*args, input=None, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "urlyard", *map(str, args)],
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            cwd=tmp_path,
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def data():
    """The public test data, which a plain clone lacks."""
    if not DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return DATA
