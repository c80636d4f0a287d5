from langchain.tools import tool

LOAVES = {"rye": 4, "spelt": 0}


@tool
def loaves_left(kind: str) -> int:
    """Count the loaves of one kind, such as rye, that are on the shelf."""
    return LOAVES.get(kind.lower(), 0)
