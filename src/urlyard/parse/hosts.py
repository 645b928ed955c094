"""All that a host's name says about it."""

import polars as pl

from urlyard.parse.readable import unicode_host
from urlyard.parse.suffixes import SuffixRules, reverse_labels

# The mixes that UTS 39 calls highly restrictive: ordinary Japanese, Chinese and Korean.
_USUAL_MIXES = ("Latin Han Hiragana Katakana", "Latin Han Bopomofo", "Latin Han Hangul")
_SINGLE_SCRIPTS = """
    Arabic Armenian Bengali Canadian_Aboriginal Cherokee Coptic Cyrillic Devanagari Ethiopic
    Georgian Greek Gujarati Gurmukhi Hebrew Kannada Khmer Lao Lisu Malayalam Myanmar Oriya
    Sinhala Tamil Telugu Thaana Thai Tibetan Tifinagh
"""


def describe_hosts(names: pl.Series, rules: SuffixRules) -> pl.DataFrame:
    """Every column of the host table but `id`, for canonical host names."""
    name, bare, kind, reversed_name = map(pl.col, ("name", "bare", "kind", "reversed_name"))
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
        .with_columns(
            reversed_name=pl.when(kind == "name").then(reverse_labels(bare)).otherwise(name + ".")
        )
        .collect()
    )
    lengths = rules.suffix_lengths(hosts["reversed_name"])
    has_empty_label = reversed_name.str.starts_with(".") | reversed_name.str.contains(
        "..", literal=True
    )

    def suffix_and_label(rule_kind: str) -> pl.Expr:
        length = pl.when("has_suffix").then(rule_kind)
        return bare.str.tail(length + reversed_name.str.slice(length).str.find(".", literal=True))

    return (
        hosts.hstack(lengths)
        .hstack(_international(hosts["name"], hosts["idn_flag"]))
        .lazy()
        .with_columns(has_suffix=(kind == "name") & ~has_empty_label)
        .select(
            "name",
            "idn_flag",
            "idn_name",
            "kind",
            suffix=bare.str.tail(pl.when("has_suffix").then(pl.col("icann") - 1)),
            domain=suffix_and_label("icann"),
            site=suffix_and_label("all"),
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
