"""Questions beside another installed urlyard, such as the last release. Each has its own store."""

import argparse
import shlex
from pathlib import Path

from harness import URLYARD, Case, compare, remove, run_once, url_list


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other's `urlyard` command")
    parser.add_argument("--lines", type=int, default=3_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", action="append", metavar="QUESTION")
    args = parser.parse_args()
    urls = url_list(args.lines)
    commands = {"other": shlex.quote(str(args.other.absolute())), "this": URLYARD}
    for name, command in commands.items():
        db = f"{name}.duckdb"
        run_once(Case("load", f"{command} load -q --db {db} {urls.name}", remove(db)))
    for question in args.only or ("patterns", "params", "tree"):
        cases = [
            Case(f"{name}: {question}", f"{command} {question} --db {name}.duckdb")
            for name, command in commands.items()
        ]
        compare(cases, args.runs)
    remove("other.duckdb", "this.duckdb")()


if __name__ == "__main__":
    main()
