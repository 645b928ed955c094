"""Questions on a store of many small sources, beside `count`. --lines is the number of URLs."""

import argparse
import shutil

import duckdb
from harness import URLYARD, WORK, Case, compare, remove, run_once

DB = "many_sources.duckdb"
URLS_A_SOURCE = 50
SHARED_WITH_THE_NEXT = 5
QUESTIONS = (
    "export --fields url,clicks:sum",
    "export --fields url,sources",
    "export --fields url,clicks:sum,sources",
    "export --fields url,title:last,source,file",
    "columns",
    "overlap",
    "overlap --pairs",
    "sources",
    "secrets",
    "records",
    "top source --by clicks:sum",
)


def build_store(sources: int) -> None:
    """One load, whose files then each become a source. A load for each would take minutes."""
    folder = WORK / "many_sources"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for source in range(sources):
        first = source * (URLS_A_SOURCE - SHARED_WITH_THE_NEXT)
        rows = (
            f"https://site{n % 97}.example/page/{n},{n % 13},Page {n},200\n"
            for n in range(first, first + URLS_A_SOURCE)
        )
        (folder / f"{source:05}.csv").write_text("url,clicks,title,status\n" + "".join(rows))
    run_once(Case("load", f"{URLYARD} load -q --db {DB} {folder.name} --keep all", remove(DB)))
    shutil.rmtree(folder)
    with duckdb.connect(WORK / DB) as store:
        store.execute("""DELETE FROM source; UPDATE input SET source_id = id;
            INSERT INTO source SELECT id, 's' || id FROM input""")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", action="append", metavar="QUESTION")
    args = parser.parse_args()
    build_store(args.lines // URLS_A_SOURCE)
    questions = ["count", *(args.only or QUESTIONS)]
    compare([Case(f"`{q}`", f"{URLYARD} {q} --db {DB}") for q in questions], args.runs)


if __name__ == "__main__":
    main()
