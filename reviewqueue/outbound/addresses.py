"""Which addresses a webhook may reach."""

import socket
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings

from reviewqueue.errors import RefusedError

Address = IPv4Address | IPv6Address

LONGEST_URL = 2_000
_LOOKUP_SECONDS = 5
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# `is_global` lets these through on some or all Python versions. The last is Azure's host agent.
_SPECIAL = [
    ip_network(text)
    for text in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20", "168.63.129.16/32")
]


def parse(text: str) -> httpx.URL:
    """Refuses what could never be sent to. No message repeats the URL, which may be a secret."""
    if len(text) > LONGEST_URL or not text.isprintable() or " " in text:
        raise RefusedError(f"An address has no spaces, and at most {LONGEST_URL:,} characters.")
    try:
        url = httpx.URL(text)
        is_port = url.port is None or 0 < url.port < 2**16
        is_whole = url.scheme in ("http", "https") and url.host and is_port
    except (httpx.InvalidURL, ValueError):
        is_whole = False
    if not is_whole:
        raise RefusedError("Give a whole address that starts with https:// or http://.")
    if url.userinfo:
        raise RefusedError("Leave the user name and password out of the address.")
    if (literal := _literal(url.host)) and not is_allowed(literal):
        raise _refusal(literal)
    return url


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def allowed_for(url: httpx.URL) -> list[Address]:
    """Resolve a URL to the addresses that are allowed.

    Connect to these and never to the name, which could resolve differently a second time.
    """
    literal = _literal(url.host)
    found = [literal] if literal else _look_up(url.raw_host.decode())
    if allowed := [address for address in found if is_allowed(address)]:
        return allowed
    raise _refusal(found[0])


def is_allowed(address: Address) -> bool:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in settings.WEBHOOK_ALLOWED_NETWORKS):
        return True
    is_unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return is_unicast and address.is_global and not any(address in one for one in _SPECIAL)


def _literal(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _look_up(host: str) -> list[Address]:
    pool = ThreadPoolExecutor(1)  # The system's resolver takes no time limit.
    try:
        found = pool.submit(resolve, host).result(_LOOKUP_SECONDS)
    except (OSError, UnicodeError):
        found = []
    finally:
        pool.shutdown(wait=False)
    if not found:
        raise RefusedError(f"The name {host} could not be looked up.")
    return [ip_address(text) for text in dict.fromkeys(found)]


def _refusal(address: Address) -> RefusedError:
    return RefusedError(
        f"{address} is not a public address. "
        "To send to it, add its range to REVIEWQUEUE_WEBHOOK_ALLOWED_NETWORKS."
    )
