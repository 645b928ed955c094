"""Inputs of other shapes, each beside the usual input of as many lines."""

import argparse
import gzip
import random
import shutil
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from harness import URLYARD, WORK, Case, access_log, compare, remove, url_list

FILES = 1000
WIDTH = 500
STORE = "shape.duckdb"
LOAD = f"{URLYARD} load -q --db {STORE}"
LOG_OPTIONS = "--base https://www.example.com --keep all"


def load(name: str, arguments: str) -> Case:
    return Case(name, f"{LOAD} {arguments}", remove(STORE))


def cut_into_files(path: Path, lines: int) -> str:
    shutil.rmtree(WORK / "small", ignore_errors=True)
    (WORK / "small").mkdir()
    with path.open("rb") as whole:
        for number in range(FILES):
            part = WORK / "small" / f"{number:04}{path.suffix}"
            part.write_bytes(b"".join(islice(whole, lines // FILES)))
    return "small"


def hosts(lines: int, runs: int) -> None:
    urls = url_list(lines)
    with (
        urls.open() as whole,
        (WORK / "bare.txt").open("w") as bare,
        (WORK / "one.txt").open("w") as one,
    ):
        for number, line in enumerate(whole):
            host, _, rest = line.rstrip().partition("://")[2].partition("/")
            # Every name differs, which is the hard case.
            bare.write(f"h{number}.{host.partition(':')[0]}\n")
            one.write(f"https://www.example.com/{rest}\n")
    cases = [
        load("the usual list", urls.name),
        load("Bare host names, all different", "bare.txt"),
        load("One host", "one.txt"),
    ]
    compare(cases, runs)


def small_lists(lines: int, runs: int) -> None:
    urls = url_list(lines)
    folder = cut_into_files(urls, lines)
    compare([load("one list", urls.name), load("1,000 small lists", folder)], runs)


def small_logs(lines: int, runs: int) -> None:
    log = access_log(lines // 30)
    folder = cut_into_files(log, lines // 30)
    cases = [
        load("one log", f"{log.name} {LOG_OPTIONS}"),
        load("1,000 small logs", f"{folder} {LOG_OPTIONS}"),
        Case("The same again, unchanged", f"{LOAD} {folder} {LOG_OPTIONS}"),
    ]
    compare(cases, runs)


def log_with_a_hole(lines: int, runs: int) -> None:
    log = access_log(lines // 30)
    with (WORK / "hole.log").open("wb") as out:
        out.seek(300 * lines)
        out.write(log.read_bytes())
    after_hole = load(f"After {300 * lines / 1e6:,.0f} MB of NUL bytes", f"hole.log {LOG_OPTIONS}")
    compare([load("one log", f"{log.name} {LOG_OPTIONS}"), after_hole], runs)
    remove("hole.log")()


def table(rows: int, width: int) -> str:
    """Whole numbers, fractions, words and dates, in turn."""
    rng = random.Random(1)
    kinds: list[Callable[[], str]] = [
        lambda: str(rng.randrange(10**6)),
        lambda: f"{rng.random() * 1000:.2f}",
        lambda: f"word{rng.randrange(10**5)}",
        lambda: f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
    ]
    path = WORK / f"table-{rows}x{width}.csv"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        with path.with_suffix(".part").open("w") as out:
            print("url", *(f"c{at}" for at in range(1, width)), sep=",", file=out)
            for row in range(rows):
                cells = (kinds[at % len(kinds)]() for at in range(1, width))
                out.write(f"https://example.com/{row},{','.join(cells)}\n")
        path.with_suffix(".part").rename(path)
    return path.name


def wide_table(lines: int, runs: int) -> None:
    rows = lines // 150
    cases = [
        load("as many cells in 10 columns", f"{table(rows * WIDTH // 10, 10)} --keep all"),
        load(f"{WIDTH} columns, {rows:,} rows", f"{table(rows, WIDTH)} --keep all"),
    ]
    compare(cases, runs)


def wide_records(lines: int, runs: int) -> None:
    """Peak memory should not grow with the rows."""
    rows = lines // 150
    name, cases = table(rows, WIDTH), []
    for copies in (1, 2, 3):
        cases.append(Case(f"load, copy {copies}", f"{LOAD} {name} --keep all --source s{copies}"))
        if copies != 2:
            listing = f"{URLYARD} records --db {STORE} --memory 1GB"
            cases.append(Case(f"`records --memory 1GB`, {copies * rows:,} rows", listing))
    compare([Case(cases[0].name, cases[0].command, remove(STORE)), *cases[1:]], runs)


def blank_lines(lines: int, runs: int) -> None:
    """Each load must be refused, whatever `lines` is."""
    starts = {
        "txt": "https://example.com/\n",
        "csv": "url,title\nhttps://example.com/,Home\n",
        "log": '::1 - - [01/Nov/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 9\n',
        "jsonl": '{"url": "https://example.com/"}\n',
    }
    cases = [load("a list", url_list(lines // 10).name)]
    for ending, start in starts.items():
        path = WORK / f"blank.{ending}.gz"
        path.write_bytes(gzip.compress(start.encode()) + gzip.compress(b"\n" * 10**7) * 100)
        refused = f"{path.name} {LOG_OPTIONS} 2>&1 | grep -q 'blank lines'"
        cases.append(load(f"A billion blank lines in {path.name}", refused))
    compare(cases, runs)


SHAPES = {
    "hosts": hosts,
    "small-lists": small_lists,
    "small-logs": small_logs,
    "hole": log_with_a_hole,
    "wide": wide_table,
    "wide-records": wide_records,
    "blanks": blank_lines,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=3_000_000, help="the others are in proportion")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=SHAPES, action="append")
    args = parser.parse_args()
    for name in args.only or SHAPES:
        SHAPES[name](args.lines, args.runs)


if __name__ == "__main__":
    main()
