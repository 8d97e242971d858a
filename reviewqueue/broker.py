"""From CELERY_BROKER_URL to Celery's settings, some of which its own addresses cannot carry."""

import ssl
from typing import Any
from urllib.parse import parse_qsl, urlencode

_TLS_SCHEMES = ("rediss", "amqps")
_SCHEMES = ("redis", "sentinel", "amqp", *_TLS_SCHEMES)
_SOCKET = "redis+socket://"
_TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 5}

_KOMBU_OPTIONS = {"connect_timeout", "credential_provider", "heartbeat", "login_method", "ssl"}
_SENTINEL_OPTIONS = {"master_name", "sentinel_password"}
_TLS_OPTIONS = {
    f"ssl_{name}" for name in ("ca_certs", "cert_reqs", "certfile", "check_hostname", "keyfile")
}
_REDIS_TLS_OPTIONS = {f"ssl_{name}" for name in ("ca_data", "ca_path", "ciphers", "password")}
_VERIFYING = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}


class AddressError(ValueError):
    """Says what the address should be, and never repeats it, since it may hold a password."""


def configuration(url: str) -> dict[str, Any]:
    if url.startswith(_SOCKET):
        return _configuration(url, _TIMEOUTS, None)
    parts = [part.partition("?") for part in url.split(";")]  # Several are tried in turn.
    scheme = url.partition("://")[0]
    options = {name: value for _, _, query in parts for name, value in parse_qsl(query)}
    _require_known(scheme, options)
    kept = urlencode({name: value for name, value in options.items() if name in _KOMBU_OPTIONS})
    plain = ";".join(f"{address}?{kept}" if kept else address for address, _, _ in parts)
    tls = _tls(scheme, options)
    if scheme == "sentinel":
        return _configuration(plain, _TIMEOUTS | _sentinel(options, tls), tls)
    if tls and scheme.startswith("amqp"):
        tls = _for_amqp(tls, is_one_host=len(parts) == 1)
    return _configuration(plain, _TIMEOUTS, tls)


def _configuration(url: str, transport: dict[str, Any], tls: object) -> dict[str, Any]:
    return {
        # Celery reads CELERY_BROKER_URL itself, and only these two outrank it.
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_transport_options": dict(transport),
        "broker_use_ssl": tls or False,
    }


def _require_known(scheme: str, options: dict[str, str]) -> None:
    if scheme not in _SCHEMES:
        raise AddressError("the address of Redis or RabbitMQ, or leave it unset")
    known = _KOMBU_OPTIONS | _TLS_OPTIONS
    known |= set() if scheme.startswith("amqp") else _REDIS_TLS_OPTIONS
    known |= _SENTINEL_OPTIONS if scheme == "sentinel" else set()
    if options.keys() - known:
        raise AddressError(f"an address with no other options than {', '.join(sorted(known))}")


def _tls(scheme: str, options: dict[str, str]) -> dict[str, Any] | None:
    """Build the broker's TLS options.

    Left alone, kombu would trust any certificate from Redis, and any name from RabbitMQ.
    """
    given = {name: value for name, value in options.items() if name.startswith("ssl_")}
    if not given and scheme not in _TLS_SCHEMES:
        return None
    verifying = _VERIFYING.get(given.get("ssl_cert_reqs", "required").lower().removeprefix("cert_"))
    if verifying is None:
        raise AddressError("an address whose ssl_cert_reqs is required or none")
    by_name = verifying != ssl.CERT_NONE and given.get("ssl_check_hostname", "").lower() != "false"
    return {**given, "ssl_cert_reqs": verifying, "ssl_check_hostname": by_name}


def _for_amqp(tls: dict[str, Any], is_one_host: bool) -> dict[str, Any]:
    named = {name.removeprefix("ssl_"): value for name, value in tls.items()}
    # For None kombu fills the host in, but only once, so it would refuse every host but the first.
    if named.pop("check_hostname") and is_one_host:
        named["server_hostname"] = None
    return named


def _sentinel(options: dict[str, str], tls: dict[str, Any] | None) -> dict[str, Any]:
    if "master_name" not in options:
        raise AddressError("an address that names the master: sentinel://HOST?master_name=NAME")
    reaching = {**_TIMEOUTS, "password": options.get("sentinel_password")}
    return {
        "master_name": options["master_name"],
        "sentinel_kwargs": {**reaching, "ssl": True, **tls} if tls else reaching,
    }
