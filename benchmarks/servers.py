"""Loads and questions on each server at its default settings, beside the embedded store."""

import argparse
import shlex
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import HERE, URLYARD, WORK, Case, access_log, remove, run_once, url_list

import urlyard

sys.path.insert(0, str(HERE.parent / "tests"))
from support import servers

STORE, HEAD, MORE_URLS, MORE_LINES = "peer.duckdb", "head.txt", "more.txt", "more.log"
Timer = Callable[[str, str], None]
"""Runs a command, and notes its time under a name."""


def write_additions(urls: Path, log: Path, lines: int) -> None:
    """A tenth more of each: on the same hosts with a fifth known, and in the next month."""
    commands = (
        f"head -n {lines // 30} {urls.name} > {HEAD}",
        f"""awk 'NR % 10 == 0 {{ print $0 (NR % 50 ? "-2" : "") }}' {urls.name} > {MORE_URLS}""",
        f"awk 'NR % 10 == 0' {log.name} | sed 's,/Nov/,/Dec/,' > {MORE_LINES}",
    )
    run_once(Case("additions", " && ".join(commands)))


def on_the_list(time: Timer, db: str, urls: Path, with_questions: bool) -> None:
    time("Load the list", f"load -q --source all {urls.name}")
    if with_questions:
        time("Load its head as a second source", f"load -q --source head {HEAD}")
        domain = next(iter(urlyard.open(db).top("domain", 1))).value
        time("`count --domain`, of the largest", f"count --domain {domain}")
        for question in ("count", "top domain", "stats", "params", "patterns", "variants"):
            time(f"`{question}`", question)
        time("`diff --ignore`", "diff all head --ignore scheme,www")
    time("A tenth more URLs", f"load -q --source all {MORE_URLS}")


def on_the_log(time: Timer, db: str, log: Path, with_questions: bool) -> None:
    load = "load -q --source log --base https://www.example.com --keep all"
    time("Load the log with `--keep all`", f"{load} {log.name}")
    if with_questions:
        for question in ("top status --by hits", "timeline"):
            time(f"`{question}`", question)
        most_hit = "export --where status=404 --fields url,hits --sort hits --limit 20"
        time("The 20 most hit 404s", most_hit)
        (url,) = urlyard.open(db).urls(id=1000)
        time("One URL's records", f"records --url {shlex.quote(url)}")
    time("A tenth more lines", f"{load} {MORE_LINES}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=3_000_000, help="the log gets a third")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--only", choices=("list", "log"))
    parser.add_argument("--no-questions", action="store_true")
    parser.add_argument("--servers", nargs="+", choices=servers.KINDS, default=servers.KINDS)
    parser.add_argument("--urlyard", default=URLYARD, help="another version's program to time")
    args = parser.parse_args()
    urls, log = url_list(args.lines), access_log(args.lines // 3)
    write_additions(urls, log, args.lines)
    jobs = {"list": partial(on_the_list, urls=urls), "log": partial(on_the_log, log=log)}
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def time(store: str, db: str, name: str, command: str) -> None:
        case = Case(name, f"{args.urlyard} {command} --db {shlex.quote(db)} 2> said.txt")
        seconds[name][store].append(run_once(case).seconds)

    def measure(store: str, new_db: Callable[[], str]) -> None:
        for job in ([jobs[args.only]] if args.only else [*jobs.values()]) * args.runs:
            db = new_db()
            job(partial(time, store, db), db, with_questions=not args.no_questions)

    def new_file() -> str:
        remove(STORE)()
        return str(WORK / STORE)

    measure("embedded", new_file)
    for kind in args.servers:
        with servers.start(kind, durable=True) as server:
            measure(kind, lambda server=server: server.new_database().url)
    remove(STORE, HEAD, MORE_URLS, MORE_LINES)()

    print(f"\n| Work | Embedded | {' | '.join(args.servers)} |")
    print("|---" * (2 + len(args.servers)) + "|")
    for name, by_store in seconds.items():
        peer, *others = map(statistics.median, by_store.values())
        cells = (f"{each:.2f} s, {each / peer:.1f} times |" for each in others)
        print(f"| {name} | {peer:.2f} s |", *cells)


if __name__ == "__main__":
    main()
