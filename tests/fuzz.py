"""Coverage-guided fuzzing: `make fuzz`. Make each finding a test.

URLYARD_FUZZ=name,name picks targets; those that call polars are far slower than the rest.
"""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["urlyard"]):
    from support import fuzz_targets

CHOSEN = os.environ.get("URLYARD_FUZZ")
TARGETS = [each for each in fuzz_targets.TARGETS if not CHOSEN or each.__name__ in CHOSEN]


def run(data):
    if data:
        TARGETS[data[0] % len(TARGETS)](data[1:])


with tempfile.TemporaryDirectory() as corpus:
    for target in range(len(TARGETS)):
        for number, seed in enumerate(fuzz_targets.SEEDS):
            Path(corpus, f"{target}-{number}").write_bytes(bytes([target]) + seed)
    atheris.Setup([*sys.argv, "-max_len=300", corpus], run)
    atheris.Fuzz()
