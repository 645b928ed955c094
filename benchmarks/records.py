"""Questions about a log's records, beside awk on the log."""

import argparse
import shlex
import shutil

from harness import URLYARD, Case, access_log, compare, remove, run_once

STORE = "records.duckdb"
# The quicker of the usual two.
AWK = f"LC_ALL=C {'mawk' if shutil.which('mawk') else 'awk'}"
COUNTS = "END { for (key in n) print n[key], key }"
QUESTIONS = {
    "top status --by hits": f"{AWK} '{{ n[$9]++ }} {COUNTS}' LOG | sort -rn",
    "export --where status=404 --fields url,hits --sort hits --limit 20": (
        f"{AWK} '$9 == 404 {{ n[$7]++ }} {COUNTS}' LOG | sort -rn | sed 20q"
    ),
    "timeline --timezone +09:00": (
        f"{AWK} '{{ day = substr($4, 2, 11); hits[day]++; if (!seen[day, $7]++) urls[day]++; "
        "if (!ever[$7]++) new[day]++ } "
        "END { for (day in hits) print day, hits[day], urls[day], new[day] }' LOG"
    ),
}


def load(log: str, db: str) -> Case:
    options = f"--base https://www.example.com --keep all --db {shlex.quote(db)}"
    return Case("load --keep all", f"{URLYARD} load -q {log} {options}")


def asked(question: str, db: str) -> Case:
    return Case(question, f"{URLYARD} {question} --db {shlex.quote(db)}")


def beside_awk(lines: int, runs: int) -> None:
    log = access_log(lines).name
    remove(STORE)()
    timing = run_once(load(log, STORE))
    print(f"{lines:,} lines load in {timing.seconds:.1f} s, within {timing.peak_mb:,.0f} MB.")
    for question, pipeline in QUESTIONS.items():
        compare([Case("awk", pipeline.replace("LOG", log)), asked(question, STORE)], runs)


def parts_beside_a_column(lines: int, runs: int) -> None:
    """A part should take at most twice as long as a plain column."""
    remove(STORE)()
    run_once(load(access_log(lines).name, STORE))
    names = ("status", "agent.bot", "referrer.domain", "status.class", "time.day")
    compare([asked(f"top {name}", STORE) for name in names], runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000_000, help="the parts get a tenth")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=("awk", "parts"))
    args = parser.parse_args()
    if args.only in (None, "awk"):
        beside_awk(args.lines, args.runs)
    if args.only in (None, "parts"):
        parts_beside_a_column(args.lines // 10, args.runs)


if __name__ == "__main__":
    main()
