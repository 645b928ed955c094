"""The command line starts Spark itself, and keeps the JVM's noise to itself."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

pytest.importorskip("pyspark")

LOAD = ("load", "--db", "parquet:store", "list", "--spark")


@pytest.fixture(autouse=True)
def listed(tmp_path):
    (tmp_path / "list").write_text("https://example.com/a\nHTTPS://example.com/a\nhttp://\n")


def refusal(done, tmp_path):
    assert not (tmp_path / "store").exists()
    (line,) = done.stderr.splitlines()
    return line


def test_a_load_is_read_back_with_no_java(java, cli, monkeypatch, tmp_path):
    done = cli(*LOAD, "local[1]", "--json")
    totals = {"read": 3, "new": 1, "duplicate": 1, "rejected": 1}
    assert totals.items() <= json.loads(done.stdout).items()
    assert "WARN" not in done.stderr.upper()
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert cli("export", "--db", "parquet:store").stdout == "https://example.com/a\n"


def test_missing_java(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "Install Java 17" in refusal(cli(*LOAD, "local[1]", status=1), tmp_path)


def test_missing_extra(tmp_path):
    without = "import sys; sys.modules['pyspark'] = None; from urlyard.cli.main import main; main()"
    command = [sys.executable, "-c", without]
    done = subprocess.run([*command, *LOAD, "local"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "urlyard[spark]" in refusal(done, tmp_path)


def test_unreachable_master(cli, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{unused.getsockname()[1]}"
        assert f"answers at {master}" in refusal(cli(*LOAD, master, status=1), tmp_path)


def test_wrong_usage(cli, tmp_path):
    assert "no Spark master" in refusal(cli(*LOAD, "cluster", status=2), tmp_path)
    assert "is a stream" in refusal(cli(*LOAD, "local", "-", status=2), tmp_path)


@pytest.mark.skipif(not os.environ.get("URLYARD_EVERY_CASE"), reason="only in `make faults`")
@pytest.mark.parametrize(
    ("number", "sign", "status"),
    [
        (signal.SIGINT, "temporary/tmp*/", 130),
        (signal.SIGINT, "store/_drafts/*/places-*", 130),
        (signal.SIGTERM, "store/_drafts/*/shares-*", -signal.SIGTERM),
    ],
    ids=["while Java starts", "while reading", "while storing"],
)
def test_a_signal_leaves_no_store_and_no_java(java, tmp_path, number, sign, status):
    (tmp_path / "list").write_text("".join(f"https://a.example/{n}\n" for n in range(300_000)))
    (tmp_path / "temporary").mkdir()
    settings = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    command = [sys.executable, "-m", "urlyard", *LOAD, "local[1]"]
    load = subprocess.Popen(command, cwd=tmp_path, env=settings, stderr=subprocess.PIPE, text=True)
    children = []
    while load.poll() is None and not (children and any(tmp_path.glob(sign))):
        children = subprocess.getoutput(f"pgrep -P {load.pid}").split()
    load.send_signal(number)
    assert load.communicate()[1].strip() == "Interrupted. Nothing was changed."
    assert (load.returncode, (tmp_path / "store").exists()) == (status, False)
    deadline = time.monotonic() + 60
    while subprocess.getoutput(f"ps -o stat= -p {children[0]}").strip()[:1] not in "Z":
        assert time.monotonic() < deadline
        time.sleep(0.1)
