"""All that a host's name says about it."""

import polars as pl

from urlyard.parse.readable import unicode_host
from urlyard.parse.suffixes import SuffixRules

# The mixes that UTS 39 calls highly restrictive: ordinary Japanese, Chinese and Korean.
_USUAL_MIXES = ("Latin Han Hiragana Katakana", "Latin Han Bopomofo", "Latin Han Hangul")
_SINGLE_SCRIPTS = """
    Arabic Armenian Bengali Canadian_Aboriginal Cherokee Coptic Cyrillic Devanagari Ethiopic
    Georgian Greek Gujarati Gurmukhi Hebrew Kannada Khmer Lao Lisu Malayalam Myanmar Oriya
    Sinhala Tamil Telugu Thaana Thai Tibetan Tifinagh
"""


def describe_hosts(names: pl.Series, rules: SuffixRules) -> pl.DataFrame:
    """Every column of the host table but `id`, for canonical host names."""
    name, labels, kind = pl.col("name"), pl.col("labels"), pl.col("kind")
    hosts = (
        names.rename("name")
        .to_frame()
        .lazy()
        .with_columns(
            kind=pl.when(name.str.starts_with("["))
            .then(pl.lit("ipv6"))
            .when(name.str.contains(r"^[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+$"))
            .then(pl.lit("ipv4"))
            .otherwise(pl.lit("name")),
            idn_flag=name.str.starts_with("xn--") | name.str.contains(".xn--", literal=True),
            bare=name.str.strip_suffix("."),
        )
        .with_columns(labels=pl.col("bare").str.split(".").list.reverse())
        .with_columns(
            reversed_name=pl.when(kind == "name").then(labels.list.join(".")).otherwise(name) + "."
        )
        .collect()
    )
    lengths = rules.suffix_lengths(hosts["labels"])
    reversed_name = pl.col("reversed_name")
    has_empty_label = reversed_name.str.starts_with(".") | reversed_name.str.contains(
        "..", literal=True
    )

    def last_labels(count: pl.Expr) -> pl.Expr:
        is_there = (kind == "name") & ~has_empty_label & (labels.list.len() >= count)
        return pl.when(is_there).then(pl.col("forward").list.tail(count).list.join("."))

    return (
        pl.concat(
            [hosts, lengths, _international(hosts["name"], hosts["idn_flag"])], how="horizontal"
        )
        .lazy()
        .with_columns(forward=pl.col("bare").str.split("."))
        .select(
            "name",
            "idn_flag",
            "idn_name",
            "kind",
            suffix=last_labels(pl.col("icann")),
            domain=last_labels(pl.col("icann") + 1),
            site=last_labels(pl.col("all") + 1),
            mixed_script="mixed_script",
            reversed_name="reversed_name",
        )
        .collect()
    )


def _international(names: pl.Series, is_idn: pl.Series) -> pl.DataFrame:
    rows = is_idn.arg_true()
    unicode = pl.Series([unicode_host(name) for name in names.gather(rows)], dtype=pl.String)
    idn_name, mixed = names.clear(names.len()), pl.repeat(False, names.len(), eager=True)
    if rows.len():
        idn_name.scatter(rows, unicode)
        mixed.scatter(rows, ~unicode.str.contains(_unmixed_pattern()).fill_null(True))
    return pl.DataFrame({"idn_name": idn_name, "mixed_script": mixed})


def _unmixed_pattern() -> str:
    """Matches a name in which each label keeps to one script or one usual mix."""

    def letters(scripts: str) -> str:
        return "".join(rf"\p{{scx={script}}}" for script in scripts.split())

    groups = [letters(group) for group in (*_USUAL_MIXES, *_SINGLE_SCRIPTS.split())]
    rare_scripts = f"[^{''.join(groups)}]"
    label = "|".join(
        rf"[{group}\p{{scx=Common}}\p{{scx=Inherited}}--.]*" for group in (*groups, rare_scripts)
    )
    return rf"^(?:(?:{label})(?:\.|$))*$"
