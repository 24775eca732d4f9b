"""An HTTP client for URLs that users chose, which cannot reach the server's own network."""

import socket
import ssl
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx

from peerage.shared.runtime.config import Config

AGENT = "peerage"

_NAT64 = ip_network("64:ff9b::/96")


class RefusedAddressError(httpx.ConnectError):
    """A host has only addresses that this server may not reach."""


def is_allowed(address: str, ranges: Sequence[IPv4Network | IPv6Network] = ()) -> bool:
    """Returns whether an IP address is public, or in a range that the operator allows."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):  # Several kinds of IPv6 address just wrap an IPv4 address.
        translated = IPv4Address(int(ip) % 2**32) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    special = ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
    return any(ip in network for network in ranges) or (ip.is_global and not special)


def client(config: Config, timeout: float) -> httpx.Client:
    """Returns an HTTP client that connects only to allowed addresses.

    It follows no redirect by itself, and uses no proxy.
    """
    transport = _Guarded([ip_network(part) for part in config.allowed_networks.split()])
    return httpx.Client(
        transport=transport, timeout=timeout, headers={"User-Agent": AGENT}, trust_env=False
    )


class _Guarded(httpx.HTTPTransport):
    """Connects to the exact address that it checked, so DNS rebinding cannot evade the check."""

    def __init__(self, ranges: Sequence[IPv4Network | IPv6Network]) -> None:
        # Connections are made by address, so a kept-alive one could be reused for another host.
        super().__init__(verify=certificates(), limits=httpx.Limits(max_keepalive_connections=0))
        self._ranges = ranges

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        *others, last = self._addresses(host)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return self._send(request, host, address)
        return self._send(request, host, last)

    def _addresses(self, host: str) -> list[str]:
        """Resolves a host to its first few allowed addresses, and raises if it has none."""
        try:
            resolved = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise httpx.ConnectError(f"the name {host} is not known") from error
        allowed = [
            str(info[4][0]) for info in resolved if is_allowed(str(info[4][0]), self._ranges)
        ]
        if not allowed:
            raise RefusedAddressError(
                f"{host} is a private address, which this server may not reach"
            )
        return allowed[:4]

    def _send(self, request: httpx.Request, host: str, address: str) -> httpx.Response:
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": host},
        )
        return super().handle_request(pinned)


@cache
def certificates() -> ssl.SSLContext:
    """Returns a shared TLS context, as loading certificates takes longer than most requests."""
    return httpx.create_ssl_context()
