"""The explorer's pages beside `sort -u` on the same list.

Each time is one whole request by curl to a running `urlyard serve`, which keeps no cache.
The memory shown for a page is curl's, not the server's.
"""

import json
import re
import shlex
import subprocess
import sys

from harness import URLYARD, WORK, Case, arguments, compare, remove, sort_unique, url_list

STORE = "explorer.duckdb"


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
    serve = shlex.split(f"{URLYARD} serve --db {STORE} --port 0 --timeout 600")
    with subprocess.Popen(serve, cwd=WORK, stderr=subprocess.PIPE, text=True) as server:
        try:
            origin = re.findall(r"http://[^/]+", server.stderr.readline())[0]
            cases = [
                Case(name, f"curl -sSf --noproxy '*' {shlex.quote(origin + page)}")
                for name, page in pages.items()
            ]
            compare([sort_unique(path), *cases], options.runs)
        finally:
            server.terminate()
            sys.stderr.write(server.stderr.read())


def urlyard(words: str) -> str:
    return subprocess.check_output(
        f"{URLYARD} {words} --db {STORE}", shell=True, cwd=WORK, text=True
    )


if __name__ == "__main__":
    main()
