"""Load and export, beside sort -u, DuckDB by hand and, if chdb is installed, ClickHouse."""

import shutil
from importlib.util import find_spec

from harness import (
    HERE,
    PYTHON,
    URLYARD,
    WORK,
    Case,
    arguments,
    compare,
    remove,
    sort_unique,
    url_list,
)


def main() -> None:
    args = arguments(__doc__)
    urls = url_list(args.lines)
    by_hand = f"{PYTHON} '{HERE}/by_hand.py'"
    load = f"{URLYARD} load {urls.name} -q --db"
    cases = [
        sort_unique(urls),
        Case("`urlyard load`", f"{load} load.duckdb", remove("load.duckdb")),
        Case(
            "`load` again, as another source",
            f"{load} again.duckdb --source again",
            lambda: shutil.copy(WORK / "load.duckdb", WORK / "again.duckdb"),
        ),
        Case("`urlyard export`", f"{URLYARD} export --db load.duckdb > exported.txt"),
        Case("DuckDB by hand", f"{by_hand} duckdb {urls.name} hand.duckdb", remove("hand.duckdb")),
    ]
    if find_spec("chdb"):
        cases.append(
            Case(
                "ClickHouse",
                f"{by_hand} clickhouse {urls.name} clickhouse",
                lambda: shutil.rmtree(WORK / "clickhouse", ignore_errors=True),
            )
        )
    compare(cases, args.runs)
    size = (WORK / "load.duckdb").stat().st_size
    print(f"\nThe store is {size / 1e6:,.0f} MB, {size / urls.stat().st_size:.0%} of the list.")
    compare(
        [
            Case("python -c pass", f"{PYTHON} -c pass"),
            Case("`urlyard --help`", f"{URLYARD} --help"),
        ],
        21,
    )


if __name__ == "__main__":
    main()
