"""IP addresses as text that sorts in numeric order."""

from ipaddress import IPv4Address, IPv6Address


def sort_key(address: IPv4Address | IPv6Address) -> str:
    """IPv4 before IPv6, so that any network is one range of keys."""
    return f"{address.version}:{address.packed.hex()}"
