"""Lists of other shapes, beside the usual list of as many lines."""

import shutil
from itertools import islice

from harness import URLYARD, WORK, Case, arguments, compare, remove, url_list

FILES = 1000


def main() -> None:
    args = arguments(__doc__)
    urls = url_list(args.lines)
    with (
        urls.open() as lines,
        (WORK / "bare.txt").open("w") as bare,
        (WORK / "one.txt").open("w") as one,
    ):
        for number, line in enumerate(lines):
            host, _, rest = line.rstrip().partition("://")[2].partition("/")
            # Every name differs, which is the hard case.
            bare.write(f"h{number}.{host.partition(':')[0]}\n")
            one.write(f"https://www.example.com/{rest}\n")
    shutil.rmtree(WORK / "small", ignore_errors=True)
    (WORK / "small").mkdir()
    with urls.open() as lines:
        for number in range(FILES):
            (WORK / "small" / f"{number:04}.txt").write_text(
                "".join(islice(lines, args.lines // FILES))
            )
    shapes = {
        "the usual list": urls.name,
        "Bare host names, all different": "bare.txt",
        "One host": "one.txt",
        "1,000 small files": "small",
    }
    load = f"{URLYARD} load -q --db shape.duckdb"
    compare(
        [Case(name, f"{load} {path}", remove("shape.duckdb")) for name, path in shapes.items()],
        args.runs,
    )


if __name__ == "__main__":
    main()
