"""Parsing the addresses of the services."""

import ipaddress
import re
from collections import defaultdict

from stepwell.errors import InputError

SERVICES = (
    *("psychometrics-inference", "cat-selector", "path-recommender", "tutor", "learner-simulator", "evaluator"),
    "classroom",
)

_ADDRESS = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", re.ASCII)


def parse_addresses(server: str) -> dict[str, tuple[str, ...]]:
    """Return each service's addresses, from `HOST:PORT`, from `{service}:PORT`, or from `NAME=HOST:PORT,...`.

    In a list, a name is repeated for replicas, and an entry with no name is for all the others.
    """
    named: defaultdict[str, list[str]] = defaultdict(list)
    for entry in server.split(","):
        name, _, address = entry.strip().rpartition("=")
        if name and name not in SERVICES:
            raise InputError(f"There is no service named {name!r}. The services are {', '.join(SERVICES)}.")
        if not _ADDRESS.fullmatch(address.replace("{service}", "service")):
            raise InputError(f"The server {entry!r} is not an address. Write it as HOST:PORT, such as 127.0.0.1:50051.")
        named[name].append(address)
    return {name: tuple(a.replace("{service}", name) for a in named.get(name) or named[""]) for name in SERVICES}


def has_choice(replicas: tuple[str, ...]) -> bool:
    """Return whether a call may go to more than one place: there are several addresses, or a host name."""
    try:
        _ip_versions(replicas)
    except ValueError:
        return True
    return len(replicas) > 1


def _ip_versions(replicas: tuple[str, ...]) -> set[int]:
    return {ipaddress.ip_address(address.rpartition(":")[0].strip("[]")).version for address in replicas}


def grpc_target(replicas: tuple[str, ...]) -> str:
    """Return gRPC's target string for these replicas. Raise InputError if several are given by host name."""
    if not replicas:
        # Nothing can listen on port 0, so calls fail as UNAVAILABLE.
        return "ipv4:127.0.0.1:0"
    if len(replicas) == 1:
        return f"dns:///{replicas[0]}"
    try:
        (version,) = _ip_versions(replicas)
    except ValueError:
        raise InputError(
            f"The replicas {', '.join(replicas)} must all be IPv4 addresses, or all IPv6 addresses. "
            "To use a host name, give one that resolves to them all."
        ) from None
    return f"ipv{version}:{','.join(replicas)}"
