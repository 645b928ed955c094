"""The explorer's pages beside `sort -u` on the list: for the list's store, and for a log's.

The log has a third as many lines as the list, and is loaded with all its columns.
Each time is one whole request by curl to a running `urlyard serve`, which caches none of them.
The memory shown for a page is curl's, not the server's.
"""

import json
import re
import shlex
import subprocess
import sys

from harness import (
    URLYARD,
    WORK,
    Case,
    access_log,
    arguments,
    compare,
    remove,
    sort_unique,
    url_list,
)

STORE = "explorer.duckdb"
BESIDE_COMMANDS = {
    "rank clients": (
        "/rank?dimension=client&by=hits&where=status%3D404",
        "top client --by hits -n 25 --where status=404",
    ),
    "rank bots, split": (
        "/rank?dimension=agent.bot&by=hits&split=status.class",
        "top agent.bot --by hits -n 25 --split status.class",
    ),
    "secrets": ("/ask/secrets", "secrets"),
    "follow": ("/ask/follow?next_column=referrer", "follow referrer"),
    "links": (
        "/ask/links?links_source=logs&from_=referrer&ignore=www&start={start}",
        "links logs --from referrer --ignore www --start {start}",
    ),
}


def main() -> None:
    options = arguments(__doc__, runs=5)
    path = url_list(options.lines)
    remove(STORE)()
    urlyard(f"load {path.name} -q")
    largest = json.loads(urlyard("top host -n 1 --json"))["value"]
    pages = {
        "overview": "/",
        "search, few matches": "/urls?contains=12345",
        "search, many matches": "/urls?contains=.pdf",
        "largest host": f"/host?name={largest}",
        "URLs, a third of the lines deep": f"/urls?after={options.lines // 3}",
    }
    time_pages(pages, sort_unique(path), options.runs)

    remove(STORE)()
    log = access_log(options.lines // 3)
    urlyard(f"load {log.name} --base https://example.com --source logs --keep all -q")
    busiest = urlyard("export --fields id --sort hits --limit 1").strip()
    start = urlyard("export --where referrer!= --not-contains '?' --sort hits --limit 1").strip()
    pages = {
        "overview": "/",
        "overview of one day": "/?since=2026-11-03&until=2026-11-04",
        "URLs": "/urls",
        "the 404s by hits": "/urls?where=status%3D404&sort=hits",
        "search": "/urls?contains=.pdf",
        "records": "/records",
        "a robot's latest records": "/records?where=agent~Googlebot&sort=time",
        "the URL with most records": f"/url?id={busiest}",
        "hosts": "/hosts",
        "the host": "/host?name=example.com",
        "patterns": "/patterns",
        "traps": "/patterns?traps=1",
        "sources": "/sources",
        **{name: page.format(start=start) for name, (page, _) in BESIDE_COMMANDS.items()},
    }
    time_pages(
        {f"log: {name}": page for name, page in pages.items()}, sort_unique(path), options.runs
    )
    commands = (
        f"{words.format(start=start)} --db {STORE}" for _, words in BESIDE_COMMANDS.values()
    )
    compare([Case(f"`{each}`", f"{URLYARD} {each}") for each in commands], options.runs)


def time_pages(pages: dict[str, str], peer: Case, runs: int) -> None:
    serve = shlex.split(f"{URLYARD} serve --db {STORE} --port 0 --no-token --no-open --timeout 600")
    with subprocess.Popen(serve, cwd=WORK, stderr=subprocess.PIPE, text=True) as server:
        try:
            origin = re.findall(r"http://[^/]+", server.stderr.readline())[0]
            cases = [
                Case(name, f"curl -sSfL --noproxy '*' {shlex.quote(origin + page)}")
                for name, page in pages.items()
            ]
            compare([peer, *cases], runs)
        finally:
            server.terminate()
            sys.stderr.write(server.stderr.read())


def urlyard(words: str) -> str:
    return subprocess.check_output(
        f"{URLYARD} {words} --db {STORE}", shell=True, cwd=WORK, text=True
    )


if __name__ == "__main__":
    main()
