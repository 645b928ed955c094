"""The Parquet store, with and without Spark. Give one case first; `costs` needs Linux's /proc.

local   a local load of the list, beside sort -u (3M lines)
log     a Spark load of the log with --keep all, beside Spark by hand (10M lines)
add     adding 1% to a store, beside its first load, locally and on Spark (30M lines)
costs   what a URL and a record cost on Spark, apart from its start (3M lines of each)
"""

import os
import shlex
import shutil
import sys
import threading
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from harness import (
    PYTHON,
    URLYARD,
    WORK,
    Case,
    access_log,
    arguments,
    compare,
    run_once,
    sort_unique,
    url_list,
)

import urlyard

MASTER = shlex.quote(os.environ.get("BENCHMARK_MASTER", "local[*]"))
STORE, PLAIN = WORK / "spark-store", WORK / "spark-plain"
ON_SPARK, KEEPING = f"--spark {MASTER}", "--keep all --base https://www.example.com"
BY_HAND = r"""
import sys
from pyspark.sql import SparkSession, functions as f
spark = (SparkSession.builder.master(sys.argv[1]).config("spark.driver.memory", "1907m")
    .config("spark.ui.enabled", "false").getOrCreate())
line = r'^(\S+) \S+ (\S+) \[([^]]+)\] "(\S+) (\S+) [^"]*" (\d+) (\S+) "([^"]*)" "([^"]*)"$'
names = "client user time method url status bytes referrer agent".split()
# One match for each line, where regexp_extract would make one for each column.
cells = f.split(f.regexp_replace("value", line, "\t".join(f"${n}" for n in range(1, 10))), "\t")
rows = spark.read.text(sys.argv[2]).select(cells.alias("cells"))
rows = rows.select(*(f.get("cells", n).alias(name) for n, name in enumerate(names)))
rows.withColumns({
    "time": f.try_to_timestamp("time", f.lit("dd/MMM/yyyy:HH:mm:ss Z")),
    "status": f.col("status").try_cast("int"),
    "bytes": f.col("bytes").try_cast("long"),
}).write.parquet(sys.argv[3])
spark.stop()
"""


def load(name: str, path: Path, options: str = "", *, is_first: bool = True) -> Case:
    command = f"{URLYARD} load -q --db parquet:{STORE.name} {path.name} {options}"
    return Case(name, command, lambda: is_first and shutil.rmtree(STORE, ignore_errors=True))


def local(lines: int, runs: int) -> None:
    compare([sort_unique(url_list(lines)), load("urlyard load", url_list(lines))], runs)


def log(lines: int, runs: int) -> None:
    path = access_log(lines)
    by_hand = f"{PYTHON} -c {shlex.quote(BY_HAND)} {MASTER} {path.name} {PLAIN.name} 2> spark.log"
    cases = [
        Case("Spark by hand", by_hand, lambda: shutil.rmtree(PLAIN, ignore_errors=True)),
        load("urlyard load --spark --keep all", path, f"{ON_SPARK} {KEEPING}"),
    ]
    compare(cases, runs)
    print("\nPeak memory is that of the Python driver alone.")


def add(lines: int, runs: int) -> None:
    """The added lines are on the store's own hosts, all over it. Half of them are new."""
    whole, more = url_list(lines), WORK / "spark-more.txt"
    with whole.open("rb") as every:
        some = enumerate(islice(every, 0, None, 100))
        more.write_bytes(b"".join(line.rstrip() + b"~" * (n % 2) + b"\n" for n, line in some))
    for where, options in (("locally", ""), ("on Spark", ON_SPARK)):
        before: set[Path] = set()
        adding = load(f"Adding 1% {where}", more, options).command
        noting = Case(f"Adding 1% {where}", adding, lambda b=before: note_large_files(b))
        compare([load(f"The first load {where}", whole, options), noting], runs)
        gone = sum(not path.exists() for path in before)
        print(f"\nOf {len(before)} files of hosts, URLs and sightings, it rewrote {gone}.")


def note_large_files(found: set[Path]) -> None:
    found.clear()
    found.update(path for name in ("host", "url", "sighting") for path in STORE.glob(f"{name}/*"))


class Meter(threading.Thread):
    """Samples the marked processes, since nobody waits for Spark's JVM and its workers."""

    def __init__(self, mark: str) -> None:
        super().__init__(daemon=True)
        self.mark, self.stopped = mark.encode(), threading.Event()
        self.seconds: dict[int, float] = {}
        self.is_driver: dict[int, bool] = {}
        self.drafts: dict[str, int] = {}

    def run(self) -> None:
        while not self.stopped.wait(0.1):
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if self.mark in (process / "environ").read_bytes().split(b"\0"):
                        facts = (process / "stat").read_text().rpartition(")")[2].split()
                        ticks = int(facts[11]) + int(facts[12])
                        self.seconds[int(process.name)] = ticks / os.sysconf("SC_CLK_TCK")
                        # Until it becomes Java, the driver's child has the driver's command.
                        if command := (process / "cmdline").read_bytes():
                            self.is_driver[int(process.name)] = b"\0load\0" in command
            with suppress(OSError):
                files = STORE.glob("_drafts/*/*-*")
                self.drafts |= {path.name: path.stat().st_size for path in files}


def measured(path: Path, options: str) -> Counter[str]:
    mark, case = f"URLYARD_BENCHMARK={os.getpid()}", load("urlyard", path, options)
    meter = Meter(mark)
    meter.start()
    timing = run_once(Case(case.name, f"{mark} {case.command}", case.before))
    meter.stopped.set()
    meter.join()
    drivers = [number for number, is_driver in meter.is_driver.items() if is_driver]
    found = Counter(
        {
            "CPU of all processes, µs": sum(meter.seconds.values()) * 1e6,
            "CPU of the driver's Python, µs": sum(meter.seconds[n] for n in drivers) * 1e6,
            "Memory of the driver's Python, bytes": timing.peak_mb * 1e6,
            "Input, bytes": path.stat().st_size,
            "Stored, bytes": sum(each.stat().st_size for each in STORE.glob("*/*.parquet")),
        }
    )
    for name, size in meter.drafts.items():
        is_dealt_out = name.startswith(("shares", "numbers"))
        found["Shuffled, bytes" if is_dealt_out else "Staged, bytes"] += size
    return found


def costs(lines: int, _: int) -> None:
    """What a load has beyond one of a tenth of its lines, for each further URL or record."""
    columns = []
    for make, options, table in ((url_list, "", "url"), (access_log, KEEPING, "record")):
        found = []
        for count in (lines // 10, lines):
            totals = measured(make(count), f"{ON_SPARK} {options}")
            ((rows,),) = urlyard.open(f"parquet:{STORE}").sql(f"SELECT count(*) FROM {table}")
            found.append((totals, rows))
        (small, few), (large, many) = found
        columns.append({name: (large[name] - small[name]) / (many - few) for name in large})
    print("\n| | For each distinct URL of the list | For each record of the log |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {columns[0][name]:.1f} | {columns[1][name]:.1f} |")


CASES = {
    "local": (local, 3_000_000, 3),
    "log": (log, 10_000_000, 1),
    "add": (add, 30_000_000, 1),
    "costs": (costs, 3_000_000, 1),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in CASES:
        sys.exit(__doc__)
    case, lines, runs = CASES[sys.argv.pop(1)]
    args = arguments(__doc__, lines, runs)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    case(args.lines, args.runs)


if __name__ == "__main__":
    main()
