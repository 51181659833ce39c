"""Whom a request comes from, for the rate limit and the sign-in throttle alike."""

from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its caller to `X-Forwarded-For`. Earlier entries can be forged."""
    if proxies := settings.TRUSTED_PROXIES:
        callers = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
        if len(callers) >= proxies and (caller := _plain(callers[-proxies])):
            return caller
    return _plain(request.META.get("REMOTE_ADDR", "")) or "0.0.0.0"


@lru_cache(maxsize=4096)
def _plain(written: str) -> str | None:
    """The address without its port. For IPv6 it is the /64, since a household has all of one."""
    host, _ = split_domain_port(written.strip())
    try:
        address = ip_address(host.strip("[]") or written.strip())
    except ValueError:
        return None
    if isinstance(address, IPv6Address) and address != IPv6Address("::1"):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)[0])
    return str(address)
