"""Hides passwords and keys in settings that are about to be shown."""

import re
from typing import Any

from langstage_lsp.config import addresses
from langstage_lsp.config.addresses import MASK

_SECRET_NAME = re.compile(
    r"pass|pwd|secret|token(?!iz)|key(?!word)|auth(?!or(?!iz))|credential|cookie|signature"
    r"|bearer|private|webhook|(?<![a-z])(pin|pat|jwt|dsn)(?![a-z])",
    re.IGNORECASE,
)
_URL = re.compile(r"[A-Za-z0-9+]{1,40}://")
_ASSIGNMENT = re.compile(r"((?:password|pwd|secret|token|key)\s*=\s*)[^&]+", re.IGNORECASE)
_KEY = re.compile(
    r"\b(?:(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|lsv2|gsk|tvly)[-_]|AKIA|AIza|eyJ)"
    r"[\w.-]{6,}|\b(?:Bearer|Basic) \S{8,}"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{24,}")


def masked(value: Any, name: str = "") -> Any:
    """A copy of a JSON value, less whatever its name or its look marks as secret."""
    counts_tokens = isinstance(value, int) and "tokens" in name.lower()
    if _SECRET_NAME.search(name) and not (counts_tokens or isinstance(value, bool | None)):
        return MASK
    if isinstance(value, dict):
        return {key: masked(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [masked(item) for item in value]
    if not isinstance(value, str):
        return value
    return _LONG_WORD.sub(_unless_a_word, _KEY.sub(MASK, without_credentials(value)))


def without_credentials(text: str) -> str:
    """For text that may hold a URL or a connection string."""
    if url := _URL.search(text):
        text = text[: url.start()] + addresses.masked(text[url.start() :])
    return _ASSIGNMENT.sub(rf"\1{MASK}", text)


def _unless_a_word(match: re.Match[str]) -> str:
    return match[0] if match[0].isalpha() else MASK
