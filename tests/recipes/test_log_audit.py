"""The log audit recipe agrees with plain Python."""

import json
import random
from collections import Counter, namedtuple
from datetime import UTC, datetime, timedelta

import openpyxl
from support.recipes import ROOT, run_recipe

import urlyard

Visit = namedtuple("Visit", "time client bot path status")
AGENTS = {
    "Googlebot": "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "GPTBot": "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)",
    "": "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
}
NETWORKS = {"Googlebot": "192.0.2", "GPTBot": "198.51.100", "": "203.0.113"}
MONDAY = datetime(2026, 11, 9, tzinfo=UTC)


def make_files(folder):
    rng = random.Random(5)
    paths = [f"/{section}/{n}" for section in ("blog", "shop", "help") for n in range(60)]
    visits = []
    for second in sorted(rng.sample(range(-10 * 86_400, 7 * 86_400), 900)):
        bot = rng.choice(["Googlebot", *AGENTS])
        client = f"{NETWORKS[bot if rng.random() < 0.8 else '']}.{rng.randrange(1, 9)}"
        # Nobody asks for the old section any more.
        path = "/old/1" if second < 0 and rng.random() < 0.1 else rng.choice(paths)
        status = rng.choice([200, 200, 200, 200, 301, 304, 404])
        visits.append(Visit(MONDAY + timedelta(seconds=second), client, bot, path, status))
    line = (
        '{0.client} - - [{0.time:%d/%b/%Y:%T %z}] "GET {0.path} HTTP/1.1" {0.status} 9 "-" "{1}"\n'
    )
    (folder / "access.log").write_text("".join(line.format(v, AGENTS[v.bot]) for v in visits))
    clicks = dict(zip(paths, [0] * 30 + rng.sample(range(1, 900), 150), strict=True))
    pages = "".join(f"https://www.example.com{path},{n}\n" for path, n in clicks.items())
    (folder / "Pages.csv").write_text("Top pages,Clicks\n" + pages)
    for bot in ("Googlebot", "GPTBot"):
        ranges = {"prefixes": [{"ipv4Prefix": f"{NETWORKS[bot]}.0/24"}]}
        (folder / f"{bot.lower()}.json").write_text(json.dumps(ranges))
    return visits, clicks


def cells(table, names):
    rows = (dict(zip(table[0], row, strict=True)) for row in table[1:])
    return {(row["value"], name): int(row[name]) for row in rows for name in names}


def test_log_audit(tmp_path):
    visits, clicks = make_files(tmp_path)
    claimed, sections, missed = run_recipe("Log audit", tmp_path)

    real = [v for v in visits if v.bot and v.client.startswith(NETWORKS[v.bot])]
    verdicts = Counter((v.bot, "yes" if v in real else "no") for v in visits if v.bot)
    assert cells(claimed, ["yes", "no"]) == verdicts

    expected = Counter()
    for visit in real:
        section = visit.path.split("/")[1]
        if visit.time >= MONDAY:
            expected.update((section, n) for n in ("hits", "change", f"{visit.status // 100}xx"))
        elif visit.time >= MONDAY - timedelta(7):
            expected[section, "previous"] += 1
            expected[section, "change"] -= 1
    found = cells(sections, ["hits", "2xx", "3xx", "4xx", "previous", "change"])
    assert Counter(found) == expected and found["old", "change"] < 0

    fetched = {v.path for v in real if v.bot == "Googlebot"}
    never = sorted(((n, p) for p, n in clicks.items() if n and p not in fetched), reverse=True)
    assert missed[1:] == [[f"https://www.example.com{path}", str(n)] for n, path in never] != []

    (tmp_path / "bing.log").write_text(
        '192.0.2.9 - - [10/Nov/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 9 "-" "bingbot/2.0"\n'
    )
    yard, plan = urlyard.open(tmp_path / "urlyard.duckdb"), ROOT / "examples/log-audit.toml"
    yard.load(tmp_path / "bing.log", base="https://example.com", source="logs", keep="all")
    for name in ("audit.html", "audit.xlsx"):
        urlyard.report(yard, tmp_path / name, plan=plan, since="2026-11-09", until="2026-11-16")
    _, days, went, _, unfetched, _ = (
        [*sheet.values][1:] for sheet in openpyxl.load_workbook(tmp_path / "audit.xlsx")
    )
    heads, *_, bing = openpyxl.load_workbook(tmp_path / "audit.xlsx").worksheets[0].values
    assert [(head, n) for head, n in zip(heads[4:], bing[4:], strict=True) if n] == [
        ("Not checked", 1)
    ]
    assert sum(row[1] for row in days) == sum(v.time >= MONDAY for v in real)
    assert {row[0]: row[5] for row in went} == {
        s: n for (s, c), n in found.items() if c == "change"
    }
    assert [[url, str(n)] for url, n in unfetched] == missed[1:]
    assert missed[1][0] in (tmp_path / "audit.html").read_text("utf-8")
