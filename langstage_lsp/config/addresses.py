"""Addresses of servers, which may have secrets written into them."""

import re
from urllib.parse import SplitResult, unquote, urlsplit

from langstage_lsp.config.files import ConfigError

MASK = "***"
HTTP = ("http", "https")
POSTGRES = ("postgresql", "postgres")
_PORTS = {"http": 80, "https": 443, "postgresql": 5432}


def masked(address: str) -> str:
    """Fit to show: with no user, password or query values. Where in doubt, it hides everything."""
    scheme, _, rest = address.partition("://")
    login, at, place = rest.rpartition("@")
    if not (rest and scheme.replace("+", "").isalnum()):
        return MASK
    if "?" in login or "#" in login or re.match(r"[^/?\[]*:[^/?]*[^\d/?,:]", place.split(",")[0]):
        return f"{scheme}://{MASK}"
    place, mark, query = place.partition("?")
    names = [part.partition("=")[0] for part in query.split("&") if "=" in part]
    hidden = "&".join(f"{name}={MASK}" for name in names) or MASK
    return f"{scheme}://{MASK * len(at)}{at}{place.partition('#')[0]}{mark and mark + hidden}"


def parsed(address: str, schemes: tuple[str, str], setting: str) -> SplitResult:
    """Its errors never quote the address, in which a password could pass for any other part."""
    if not address.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ConfigError(f"{setting} must start with {schemes[0]}:// or {schemes[1]}://.")
    try:
        parts = urlsplit(address)
        if address.count("@") > ("@" in parts.netloc) or parts.fragment:
            raise ValueError
        origin(parts)
    except ValueError:
        raise ConfigError(
            f"{setting} is not a valid address. It takes one host and a numeric port, and "
            "@ / ? # in a password or query are written %40 %2F %3F %23."
        ) from None
    return parts


def origin(address: SplitResult) -> str:
    """What a secret is bound to: scheme, host and port."""
    scheme = POSTGRES[0] if address.scheme in POSTGRES else address.scheme
    return origin_of(scheme, unquote(address.hostname or ""), address.port)


def origin_of(scheme: str, host: str, port: int | str | None) -> str:
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host.lower()}:{port or _PORTS[scheme]}"
