"""Decides what libpq is given. Left alone, it offers the user's password to any host."""

import getpass
import os
import re
import sys
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from attrs import field, frozen

from langstage_lsp.config import addresses, credentials
from langstage_lsp.config.files import ConfigError

_SETTING = "`storage.checkpoints`"
# The others name the user's own files and keys, or lead to another host than the one named.
_OPTIONS = (
    *("host", "port", "user", "password", "dbname", "options", "application_name"),
    *("sslmode", "sslrootcert", "sslnegotiation", "channel_binding", "require_auth"),
    *("connect_timeout", "client_encoding", "target_session_attrs"),
)
_PATIENCE = {
    "connect_timeout": "10",
    "tcp_user_timeout": "20000",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "2",
}
_PASSFILE_LINE = re.compile(":".join([r"((?:\\.|[^:\\])*)"] * 5))


@frozen
class Login:
    origin: str
    parameters: dict[str, str] = field(repr=False)


def login_for(address: str) -> Login:
    """To be called before the workspace's env file is loaded."""
    parts = addresses.parsed(address, addresses.POSTGRES, _SETTING)
    written = {
        "host": unquote(parts.hostname or ""),
        "port": str(parts.port or ""),
        "user": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "dbname": unquote(parts.path[1:]),
    }
    options = dict(parse_qsl(parts.query.replace("+", "%2B")))
    if options.keys() - _OPTIONS:
        raise ConfigError(f"{_SETTING} takes only these options: {', '.join(_OPTIONS)}.")
    given = {name: value for name, value in (written | options).items() if value}
    own_host, own_port = os.environ.get("PGHOST", ""), os.environ.get("PGPORT") or "5432"
    host, port = given.setdefault("host", own_host), given.setdefault("port", own_port)
    origin = addresses.origin_of("postgresql", host or "localhost", port)
    own = (host.lower(), port) == (own_host.lower(), own_port)
    password = (
        given.get("password")
        or credentials.for_origin(origin).password
        or (own and os.environ.get("PGPASSWORD"))
        or _from_passfile(given)
    )
    # libpq fills whatever is left out from the environment, but leaves an empty value alone.
    nowhere = os.path.join(os.devnull, "none")
    closed = {"password": password, "passfile": nowhere, "hostaddr": ""}
    return Login(origin, _PATIENCE | given | closed)


def _from_passfile(given: dict[str, str]) -> str:
    """As libpq reads it, except that a line for any host (`*`) names none."""
    usual = "~/.pgpass"
    if sys.platform == "win32":
        usual = os.path.expandvars("%APPDATA%/postgresql/pgpass.conf")
    path = Path(os.environ.get("PGPASSFILE") or usual).expanduser()
    if not path.is_file():
        return ""
    user = given.get("user") or os.environ.get("PGUSER") or getpass.getuser()
    database = given.get("dbname") or os.environ.get("PGDATABASE") or user
    host = given["host"] if given["host"][:1] not in ("", "/") else "localhost"
    for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        if found := _PASSFILE_LINE.match(line):
            named, *rest, password = (re.sub(r"\\(.)", r"\1", part) for part in found.groups())
            pairs = zip(rest, (given["port"], database, user), strict=True)
            if named == host != "*" and all(part in ("*", wanted) for part, wanted in pairs):
                return password
    return ""
