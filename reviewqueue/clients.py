"""Where a request came from, for throttling sign-ins."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest


def address(request: HttpRequest) -> str | None:
    """Return the client's address, trusting only what our own proxies added to the header."""
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    forwarded = hops[-settings.PROXIES] if 0 < settings.PROXIES <= len(hops) else ""
    return _parsed(forwarded.strip()) or _parsed(request.META.get("REMOTE_ADDR", ""))


def _parsed(text: str) -> str | None:
    if "]" in text or text.count(":") == 1:  # Some proxies add the port.
        text = text.partition("]" if "]" in text else ":")[0].lstrip("[")
    try:
        found = ip_address(text)
    except ValueError:
        return None
    if isinstance(found, IPv6Address):  # One machine usually has a whole /64 to choose from.
        return str(found.ipv4_mapped or IPv6Network((int(found), 64), strict=False)[0])
    return str(found)
