"""The user's own list of which secret goes to which host. No workspace can add to it.

Read it, and the variables that it names, before a workspace's env file changes the environment.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from attrs import Factory, field, frozen

from langstage_lsp.config import addresses, files
from langstage_lsp.config.files import ConfigError

_KEYS = ("api_key_env", "bearer_env", "headers_env", "password_env")


@frozen
class Credentials:
    headers: dict[str, str] = field(default=Factory(dict), repr=False)
    password: str | None = field(default=None, repr=False)


def path() -> Path:
    folder = os.environ.get("LANGSTAGE_CONFIG_DIR") or platformdirs.user_config_dir("langstage-lsp")
    return Path(folder).expanduser() / "credentials.toml"


def for_origin(origin: str) -> Credentials:
    entry = _entries().get(origin, {})
    headers = {name: _header(variable) for name, variable in entry.get("headers_env", {}).items()}
    if "api_key_env" in entry:
        headers["x-api-key"] = _header(entry["api_key_env"])
    if "bearer_env" in entry:
        headers["Authorization"] = f"Bearer {_header(entry['bearer_env'])}"
    return Credentials(headers, _value(entry["password_env"]) if "password_env" in entry else None)


def _entries() -> dict[str, dict[str, Any]]:
    try:
        document = tomllib.loads(files.read(path()) or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(str(error), path()) from None
    entries = {}
    for address, entry in document.items():
        schemes = addresses.POSTGRES if address.startswith("postgres") else addresses.HTTP
        origin = addresses.origin(addresses.parsed(address, schemes, f"Each table in {path()}"))
        if not isinstance(entry, dict) or entry.keys() - _KEYS:
            raise ConfigError(f"the table for {origin} takes {', '.join(_KEYS)}", path())
        if not isinstance(entry.get("headers_env", {}), dict):
            raise ConfigError("`headers_env` must be a table of header = variable", path())
        entries[origin] = entry
    return entries


def _value(variable: object) -> str:
    if isinstance(variable, str) and (value := os.environ.get(variable)):
        return value
    # A key that was pasted in place of its variable's name must not be echoed.
    if isinstance(variable, str) and variable.isidentifier() and variable.isupper():
        raise ConfigError(f"the environment variable {variable} is not set", path())
    raise ConfigError("each value must be the name of an environment variable that is set", path())


def _header(variable: object) -> str:
    value = _value(variable).strip()
    if not (value.isascii() and value.isprintable()):
        raise ConfigError(f"{variable} holds a character that no HTTP header can", path())
    return value
