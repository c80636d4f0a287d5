"""Reads a configuration file, and says where it is wrong."""

from pathlib import Path

MAX_BYTES = 2**20


class ConfigError(Exception):
    def __init__(self, problem: str, path: Path | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (path, line) if part)
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem, self.path, self.line = problem, path, line


def read(path: Path) -> str | None:
    """The file's text, or None if there is no such file."""
    try:
        if not path.is_file():
            return None
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError("a configuration file holds at most 1 MB", path)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError("this is not UTF-8 text: save the file as UTF-8", path, line) from None
    except OSError as error:
        raise ConfigError(str(error.strerror), path) from None
