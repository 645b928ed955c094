"""Results in each format beside the plain export, `split` beside `load`, and stopping."""

import argparse
import shlex
from pathlib import Path

from harness import PYTHON, URLYARD, WORK, Case, compare, remove, run_once, url_list

DB, SCRATCH = "outputs.duckdb", "scratch.duckdb"
SLOW = "(a{1,100}){1,10}b"
WORKBOOK_ROWS = (100_000, 1_200_000)
STRAIGHT = f"""
import duckdb
duckdb.connect({DB!r}, read_only=True).sql("SELECT url, host, path FROM urls ORDER BY id").pl()
"""
THROUGH = f"""
import polars, urlyard
result = urlyard.open({DB!r}).export("url,host,path")
"""


def export(options: str) -> Case:
    return Case(f"`export {options}`", f"{URLYARD} export --db {DB} {options}")


def python(name: str, program: str) -> Case:
    return Case(name, f"{PYTHON} -c {shlex.quote(program)}")


def files(urls: Path, runs: int) -> None:
    others = (
        "--fields url,host,hits -o out.csv",
        "--fields url,host,hits -o out.jsonl",
        "--fields url,host,path -o out.parquet",
        "--defang -o out.txt",
    )
    compare([*map(export, ("-o out.txt", *others))], runs)


def split(urls: Path, runs: int) -> None:
    load = Case("load", f"{URLYARD} load -q --db {SCRATCH} {urls.name}", remove(SCRATCH))
    splits = [
        Case(f"`split {options}`", f"{URLYARD} split {urls.name} {options}", remove("out.csv"))
        for options in ("-o out.csv", "--fields url,host -o out.csv")
    ]
    compare([load, *splits], runs)


def frames(urls: Path, runs: int) -> None:
    cases = [
        python("straight from DuckDB", STRAIGHT),
        python("`polars.DataFrame(result)`", THROUGH + "polars.DataFrame(result)"),
        python("`result.to_polars()`", THROUGH + "result.to_polars()"),
    ]
    compare(cases, runs)


def workbook(urls: Path, runs: int) -> None:
    """Its peak memory should be the CSV file's, however many rows it has."""
    for rows in WORKBOOK_ROWS:
        shared = f"--memory 500MB --limit {rows} --fields url,host,hits"
        compare([export(f"{shared} -o out.{ending}") for ending in ("csv", "xlsx")], runs)


def stopping(urls: Path, runs: int) -> None:
    """Each is minutes of work, and should end within two seconds of its signal."""
    (WORK / "long.txt").write_text(
        "".join(f"https://example.com/{n}/{'a' * 2000}\n" for n in range(2000))
    )
    questions = {
        "count": f"count -i long.txt --where 'path~{SLOW}'",
        "sql": f"sql -i long.txt \"SELECT regexp_matches(path, '{SLOW}') FROM urls\"",
    }
    stopped = [
        Case(
            f"`{name}`, with SIG{signal} after 2 s",
            f"timeout -s {signal} 2 {URLYARD} {words} 2> said.txt; test $? = 124",
        )
        for name, words in questions.items()
        for signal in ("INT", "TERM")
    ]
    compare([Case("sleep 2", "sleep 2"), *stopped], runs)


def main() -> None:
    parts = {each.__name__: each for each in (files, split, frames, workbook, stopping)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=3_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", action="append", choices=parts)
    args = parser.parse_args()
    urls, chosen = url_list(args.lines), args.only or parts
    if {*chosen} - {"split", "stopping"}:
        run_once(Case("load", f"{URLYARD} load -q --db {DB} {urls.name}", remove(DB)))
    for name in chosen:
        parts[name](urls, args.runs)
    endings = ("txt", "csv", "jsonl", "parquet", "xlsx")
    remove(SCRATCH, "long.txt", *(f"out.{ending}" for ending in endings))()


if __name__ == "__main__":
    main()
