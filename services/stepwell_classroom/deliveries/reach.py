"""Which addresses an outgoing call may connect to."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from stepwell.errors import InputError

_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_NEVER_PUBLIC = tuple(
    ip_network(network)
    # Protocols' own addresses, tunnels to any IPv4 address, and the host of every machine in Azure.
    for network in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "168.63.129.16/32")
)
_HOST = re.compile(r"([a-z0-9_-]+\.)*[a-z_][a-z0-9_-]*")


@dataclass(frozen=True)
class Reach:
    """Public addresses over https, and besides those, these hosts and networks over https or http."""

    hosts: frozenset[str] = frozenset()
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Reach":
        """Read names, addresses and networks that are separated by commas. Raise InputError for anything else."""
        hosts, networks = set(), []
        for entry in text.lower().replace(",", " ").split():
            with suppress(ValueError):
                networks.append(ip_network(entry, strict=False))
                continue
            if not _HOST.fullmatch(entry.removesuffix(".")):
                raise InputError(f"{entry!r} is not a host's name, an address or a network such as 10.0.0.0/8.")
            hosts.add(entry.removesuffix("."))
        return cls(frozenset(hosts), tuple(networks))

    def with_loopback(self) -> "Reach":
        return Reach(self.hosts, (*self.networks, IPv4Network("127.0.0.0/8"), IPv6Network("::1/128")))

    def permits(self, scheme: str, host: str, address: str) -> bool:
        """Return whether a call may connect to this address, which is one that the host resolves to."""
        found = ip_address(address)
        if isinstance(found, IPv6Address):
            found = found.ipv4_mapped or found
        is_named = host.lower().removesuffix(".") in self.hosts or any(found in network for network in self.networks)
        return is_named or (scheme == "https" and _is_public(found))


ANYWHERE = Reach(networks=(IPv4Network("0.0.0.0/0"), IPv6Network("::/0")))
"""For addresses that an administrator of the whole installation gave."""


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        address = IPv4Address(address.packed[-4:])
    is_unicast = address in _UNICAST if isinstance(address, IPv6Address) else not address.is_multicast
    return is_unicast and address.is_global and not any(address in network for network in _NEVER_PUBLIC)
