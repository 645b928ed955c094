"""Running commands that are killed at seeded moments. `make faults` sets URLYARD_KILLS=50."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

import urlyard

KILLS = int(os.environ.get("URLYARD_KILLS", 2))
# Says when its imports are done, so that kills fall on the work.
WARM_COMMAND = """
import urlyard.api, urlyard.maintenance.copy, urlyard.load.run, urlyard.resolve.run
import urlyard.load.records.writer, urlyard.maintenance.drop
from urlyard.cli.main import main
print(flush=True)
main()
"""


def urls(tag, count):
    return [f"http://h{n % 150}.{tag}.test/{n}/{n * 7919 % 100_003:x}" for n in range(count)]


def content(db):
    """What a user can see of a store, once `check` has passed it."""
    yard = urlyard.open(db)
    try:
        assert yard.check() == []
    except urlyard.NoStoreError:
        return None
    return list(yard.export("url,hits")), [source[:5] for source in yard.sources()]


class Runner:
    def __init__(self, folder):
        self.folder, self.spill = folder, folder / "spill"
        self.spill.mkdir()
        self.rng = random.Random(1)
        self.prelude = ""

    def start(self, *args):
        process = subprocess.Popen(
            [sys.executable, "-c", self.prelude + WARM_COMMAND, *map(str, args)],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.spill)},
        )  # fmt: skip
        process.stdout.readline()
        return process

    def run(self, *args, status=0):
        """Runs to the end, and notes how long that takes."""
        process = self.start(*args)
        started = time.monotonic()
        said = process.communicate()[1]
        self.seconds = time.monotonic() - started
        assert (process.returncode, "Traceback" in said) == (status, False), said
        return said

    def kill(self, *args):
        process = self.start(*args)
        time.sleep(self.rng.uniform(0, self.seconds))
        process.kill()
        process.communicate()
        self.landed += process.returncode == -signal.SIGKILL

    def rounds(self, kills=KILLS):
        """Goes on until so many kills have landed: one after the end proves nothing."""
        self.landed = 0
        for number in range(1, 4 * kills + 20):
            yield number
            if self.landed == kills:
                return
        pytest.fail("The command keeps ending before it is killed.")

    def leftovers(self):
        hidden = [path for path in self.folder.iterdir() if path.name.startswith(".")]
        return [*self.spill.iterdir(), *hidden]
