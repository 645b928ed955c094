"""The page and the downloads that every declared question gets."""

import html
import re

import pytest
from support.browser import serving
from support.explorer import get, links, main_text
from support.stories import run_command

from urlyard.web.catalogue import holding


def test_a_question_that_lacks_its_argument_shows_only_its_form(origin):
    page = get(origin, "/ask/top")
    assert (page.status, "<table" in page.body) == (200, False)
    assert "What to rank" in main_text(page.body)
    assert get(origin, "/download/ask/top.csv").status == 400


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("/ask/top?dimension=host&n=few", "Give a whole number"),
        ("/ask/timeline?every=decade", "Choose from hour"),
        ("/ask/hosts?ignore=www", "no filter named"),
        ("/ask/rejects?domain=example.com", "no filter named"),
        ("/ask/export?template={url}", "no filter named"),
        ("/ask/diff?left=crawl&right=sitemap&fields=UserInfo", "shows no passwords"),
    ],
)
def test_a_wrong_setting_is_named(origin, address, said):
    page = get(origin, address)
    assert (page.status, said in main_text(page.body)) == (400, True)


def test_the_command_shown_prints_the_download(origin):
    query = "n=3&per=domain&seed=2&not_ext=pdf&fields=url,hits&sort=hits&reverse=1"
    page = get(origin, f"/ask/sample?{query}").body
    command = html.unescape(re.search(r"command line</span> <code>urlyard (.*?)</code>", page)[1])
    file = get(origin, f"/download/ask/sample.jsonl?{query}")
    assert file.body == run_command(f"{command} --json").stdout != ""
    assert 'filename="sample.jsonl"' in file.headers["Content-Disposition"]


def test_only_the_command_line_reads_a_list_from_a_file(origin, example_db, tmp_path):
    (tmp_path / "mine.txt").write_text("examp1e.com\n")
    listed = f"@{tmp_path / 'mine.txt'}"
    assert "example.com" in run_command(f"lookalikes {listed} --db {example_db}").stdout
    for path in ("/ask/lookalikes", "/download/ask/lookalikes.csv"):
        assert get(origin, f"{path}?domains={listed}").status == 400


def test_pages_hold_each_row_once(origin):
    first = get(origin, "/ask/export?fields=id").body
    (following,) = links(first, 'class="button" rel="next"')
    pages = first + get(origin, following).body
    assert re.findall(r"<bdi>(\d+)</bdi>", pages) == [str(n) for n in range(1, 169)]


def test_a_limit_means_what_it_does_on_the_command_line(origin):
    assert "length" in main_text(get(origin, "/ask/stats?limit=1").body)


def test_no_question_shows_a_password(embedded):
    embedded.add(
        ["ht\ttps://ann:se\tqret@a.example/?a=1", "https://bo:qret@a.example/?b=1"], source="a"
    )
    embedded.add(["HTTPS://cy:qret@a.example/?b=1", "ann:qret@a.example:99999"], source="b")
    asked = ["sightings?", "rejects?", "params?", "patterns?", "export?original=1"]
    asked += ["sample?n=5", "diff?left=a&right=b"]
    with holding(embedded), serving(embedded.name) as origin:
        for each in asked:
            for address in (f"/ask/{each}", f"/download/ask/{each.replace('?', '.csv?')}"):
                body = get(origin, address).body
                assert "a.example" in body and "qret" not in body, address


def test_a_condition_on_a_questions_own_column_stays_on_its_page(whole):
    page = get(whole, "/ask/follow?next_column=location&source=old&where=verdict%3Dbroken").body
    assert '<optgroup label="This answer"><option value="hops"' in page
    elsewhere = [to for to in links(page) if not re.match("(/download)?/ask/follow|#", to)]
    assert "/urls?source=old" in elsewhere and "verdict" not in "".join(elsewhere)
