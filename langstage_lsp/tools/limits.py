"""How much a tool gives back. Whatever is cut says so."""

MAX_OUTPUT_CHARACTERS = 30_000
MAX_LINE_CHARACTERS = 2_000
MAX_MATCH_CHARACTERS = 300
MAX_RESULTS = 200


def shortened(line: str, limit: int = MAX_LINE_CHARACTERS) -> str:
    line = line.rstrip("\r\n")
    return line if len(line) <= limit else f"{line[:limit]} [line truncated]"


def capped(text: str) -> str:
    if len(text) <= MAX_OUTPUT_CHARACTERS:
        return text
    return (
        f"{text[:MAX_OUTPUT_CHARACTERS]}\n[Output truncated at {MAX_OUTPUT_CHARACTERS} characters.]"
    )


def listed(lines: list[str], nothing: str) -> str:
    """Give it one more line than `MAX_RESULTS`, if there are more."""
    more = f"\n[Results truncated at {MAX_RESULTS}. Ask for less.]" * (len(lines) > MAX_RESULTS)
    return capped("\n".join(lines[:MAX_RESULTS]) + more) or nothing
