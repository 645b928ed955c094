"""Coverage-guided fuzzing: `make fuzz`. Put each finding in tests/test_fuzz_findings.py."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["urlyard"]):
    from support.fuzz_targets import SEEDS, TARGETS


def run(data):
    if data:
        TARGETS[data[0] % len(TARGETS)](data[1:])


with tempfile.TemporaryDirectory() as corpus:
    for target in range(len(TARGETS)):
        for number, seed in enumerate(SEEDS):
            Path(corpus, f"{target}-{number}").write_bytes(bytes([target]) + seed)
    atheris.Setup([*sys.argv, "-max_len=300", corpus], run)
    atheris.Fuzz()
