import gzip
import html
import re

import pytest

from urlyard.errors import InputError


@pytest.fixture
def read_file(read, data):
    return lambda name, **options: read((data / name).read_bytes(), name, **options)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("lists/www_cdc_gov.txt", 46_054),
        ("lists/www_grassley_senate_gov.txt", 20_952),
        ("lists/www_blm_gov.txt", 25_715),
        ("lists/smallweb.txt", 36_513),
        ("tables/cdc-html-urls.csv", 46_045),
    ],
)
def test_distinct_urls(read_file, name, count):
    assert len(set(read_file(name).urls)) == count


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("lists/ccf-mil-web-graph-2024-jun-jul-aug.txt", 10_249),
        ("lists/govspeakurls1124.txt", 8_817),
        ("lists/submission-utf16.txt", 133),
        ("tables/PURL_server_domains_20240214.csv", 1_693),
        ("tables/Military-Departments-A-Z-List.csv", 10_902),
        ("tables/ARPA-H.xlsx", 412),
        ("tables/regions.csv", 3_718),
    ],
)
def test_entries(read_file, name, count):
    got = read_file(name)
    assert len(got.urls) + len(got.rejects) == count
    assert len(got.rejects) < count / 100
    assert not any(re.search("\r|%0D", url) for url in got.urls)


def test_hosts_of_the_small_web(embedded, data):
    summary = embedded.load(data / "lists/smallweb.txt")
    assert (summary.new, summary.new_hosts) == (36_513, 36_225)


def test_comments_are_not_stored(read_file):
    got = read_file("lists/smallyt.txt")
    assert got.urls
    assert not any("#" in url or "%20" in url for url in got.urls)


def test_two_lists_of_one_site(read_file):
    text = set(read_file("lists/www_cdc_gov.txt").urls)
    table = set(read_file("tables/cdc-html-urls.csv").urls)
    assert (len(text - table), len(table - text), len(text & table)) == (77, 68, 45_977)


def test_two_url_columns(read_file):
    with pytest.raises(InputError, match="--column"):
        read_file("tables/cdc-dataset-urls.csv")
    got = read_file("tables/cdc-dataset-urls.csv", columns=("2",))
    assert len(got.urls) + len(got.rejects) == 1_418


def test_shift_jis(read_file):
    urls = read_file("tables/localgovjp-sjis.csv").urls
    assert urls == read_file("tables/localgovjp-utf8.csv").urls
    assert len(set(urls)) == 1_916


@pytest.mark.parametrize("name", ["news_sitemap.xml", "sitemap_index.xml", "zipped_sitemap.xml.gz"])
def test_sitemaps(read_file, data, name):
    content = (data / "sitemaps" / name).read_bytes()
    text = (gzip.decompress(content) if name.endswith(".gz") else content).decode()
    locations = [html.unescape(each.strip()) for each in re.findall("<loc>([^<]*)", text)]
    assert read_file(f"sitemaps/{name}").urls == locations != []
