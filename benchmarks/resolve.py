"""`urlyard resolve` beside a bare aiodns loop and dnsperf, against nsd on loopback.

--lines is the number of hosts. Each has an address of its own, which has a reverse name.
All three send the same queries: A and AAAA for each host, and PTR for each address.
"""

import json
import shlex
import shutil
import subprocess
import sys
from ipaddress import ip_address

from harness import HERE, PYTHON, URLYARD, WORK, Case, arguments, compare

sys.path.append(str(HERE.parent / "tests"))
from support.nameservers import nsd

BARE_LOOP = """
import asyncio, sys, aiodns

async def main(server, path):
    resolver = aiodns.DNSResolver([server])
    queries = (line.split() for line in open(path))

    async def work():
        for name, kind in queries:
            try:
                await resolver.query_dns(name, kind)
            except aiodns.error.DNSError as error:
                if error.args[0] != aiodns.error.ARES_ENODATA:
                    raise

    await asyncio.gather(*(work() for _ in range(100)))
    await resolver.close()

asyncio.run(main(*sys.argv[1:]))
"""


def main() -> None:
    options = arguments(__doc__, lines=100_000)
    count, fewer = options.lines, max(options.lines // 3, 1)
    hosts = {f"h{n}.bench.test": ip_address("10.0.0.1") + n for n in range(count)}
    WORK.mkdir(exist_ok=True)
    (WORK / "queries.txt").write_text(
        "".join(f"{host} A\n{host} AAAA\n" for host in hosts)
        + "".join(f"{ip.reverse_pointer} PTR\n" for ip in hosts.values())
    )
    zones = {
        "bench.test": "\n".join(f"{host}. A {ip}" for host, ip in hosts.items()),
        "10.in-addr.arpa": "\n".join(f"{ip.reverse_pointer}. PTR {h}." for h, ip in hosts.items()),
    }
    with nsd(zones) as server:
        ip, port = server.split(":")
        cases = [
            Case("aiodns", f"{PYTHON} -c {shlex.quote(BARE_LOOP)} {server} queries.txt"),
            Case("dnsperf", f"dnsperf -s {ip} -p {port} -d queries.txt -n 1"),
            resolve_case(list(hosts), server),
            resolve_case(list(hosts)[:fewer], server),
        ]
        timings = compare(cases, options.runs)

    peer_rate = 3 * count / timings["aiodns"].seconds
    print("\n| Work | Queries a second | Share of aiodns's rate |\n|---|---|---|")
    for case, size in zip(cases, (count, count, count, fewer), strict=True):
        rate = 3 * size / timings[case.name].seconds
        print(f"| {case.name} | {rate:,.0f} | {rate / peer_rate:.0%} |")
    stored = urlyard(
        f"sql --json --db resolve-{count}.duckdb "
        "'SELECT count(*) AS n FROM host_addresses WHERE ptr = host'"
    )
    lost = count - json.loads(stored)["n"]
    print(f"\nHosts without their address and reverse name: {lost}")
    sys.exit(bool(lost))


def resolve_case(hosts: list[str], server: str) -> Case:
    loaded, store = WORK / f"hosts-{len(hosts)}.duckdb", WORK / f"resolve-{len(hosts)}.duckdb"
    loaded.unlink(missing_ok=True)
    urlyard(f"load - -q --db {loaded.name}", "".join(f"http://{host}/\n" for host in hosts))
    return Case(
        f"urlyard resolve, {len(hosts):,} hosts",
        f"{URLYARD} resolve --db {store.name} --resolver {server} --rate 0 -q",
        before=lambda: shutil.copy(loaded, store),
    )


def urlyard(words: str, text: str = "") -> str:
    command = f"{URLYARD} {words}"
    return subprocess.check_output(command, shell=True, cwd=WORK, input=text, text=True)


if __name__ == "__main__":
    main()
