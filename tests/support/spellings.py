"""Seeded entries that lean on the edges of the URL rules."""

import random

SCHEMES = (
    ["http://"] * 6
    + ["https://"] * 6
    + ["", "", "HTTP://", "ftp://", "ws://", "wss://", "//", "http:", "httpſ://", "mailto:"]
)
LABELS = [
    "a",
    "example",
    "www",
    "EXAMPLE",
    "x_y",
    "-",
    "a--b",
    "1",
    "0x7f",
    "09",
    "",
    "xn--",
    "xn--a",
    "xn--r8jz45g",
    "XN--R8JZ45G",
    "例え",
    "ß",
    "%41",
    "K",
    "a" * 130,
]
ENDINGS = ["com"] * 8 + [
    "jp",
    "COM",
    "test",
    "zzzz",
    "1",
    "0x1",
    "com.",
    "x1",
    "xn--p1ai",
    "localhost",
]
PORTS = [""] * 10 + [":80", ":443", ":21", ":080", ":0", ":8080", ":65535", ":65536", ":", ":x"]
PIECES = [
    *map(chr, range(0x21, 0x7F)),
    *"////aaabbb",
    "/.",
    "/..",
    "/%2e",
    "/%2E%2e",
    "/.%2e",
    "%2f",
    "%",
    "%zz",
    "%C3%A9",
    "%c3%a9",
    "%E2%80%AE",
    "%C2%A0",
    "%E9",
    "é",
    "日本",
    "\\x41",
    "\\x00",
    "\\xe9",
    " ",
    "\x7f",
    "\0",
    "\udce9",
]


def spellings(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        labels = [
            rng.choice(LABELS[:3] if rng.random() < 0.7 else LABELS)
            for _ in range(rng.randint(0, 3))
        ]
        user = rng.choice(["ann@", "ann:pw@", ":@"]) if rng.random() < 0.04 else ""
        rest = "".join(rng.choices(PIECES, k=rng.randint(0, 6)))
        host = ".".join([*labels, rng.choice(ENDINGS)])
        origin = rng.choice(SCHEMES) + user + host + rng.choice(PORTS)
        yield origin + rng.choice(["/", "/", "/", ""]) + rest
