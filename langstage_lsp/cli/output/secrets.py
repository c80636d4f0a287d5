"""Hides passwords and keys in settings that are about to be shown."""

import re
from typing import Any

MASK = "***"

_SECRET_NAME = re.compile(
    r"pass|pwd|secret|token(?!s|iz)|key(?!word)|auth(?!or(?!iz))|credential|cookie|signature"
    r"|bearer|private|webhook|(?<![a-z])(pin|pat|jwt|dsn)(?![a-z])",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(r"((?:[?&][\w.-]+|(?i:password|pwd|secret|token|key))\s*=\s*)[^&]+")
_KEY = re.compile(
    r"\b(?:(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|lsv2|gsk|tvly)[-_]|AKIA|AIza|eyJ)"
    r"[\w.-]{6,}|\b(?:Bearer|Basic) \S{8,}"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{24,}")


def masked(value: Any, name: str = "") -> Any:
    """A copy of a JSON value, less whatever its name or its look marks as secret."""
    if _SECRET_NAME.search(name) and not (value is None or isinstance(value, bool)):
        return MASK
    if isinstance(value, dict):
        return {key: masked(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [masked(item) for item in value]
    if not isinstance(value, str):
        return value
    return _LONG_WORD.sub(_unless_a_word, _KEY.sub(MASK, without_credentials(value)))


def without_credentials(address: str) -> str:
    """For a URL or a connection string. A password may itself hold `@` or `/`."""
    scheme, separator, rest = address.partition("://")
    if "@" in rest:
        address = f"{scheme}{separator}{MASK}@{rest.rpartition('@')[2]}"
    return _ASSIGNMENT.sub(rf"\1{MASK}", address)


def _unless_a_word(match: re.Match[str]) -> str:
    return match[0] if match[0].isalpha() else MASK
