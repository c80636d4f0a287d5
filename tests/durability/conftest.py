import pytest

MEMORIES = [
    "ours",
    "own",
    *(pytest.param(m, marks=pytest.mark.latest) for m in ("delta", "transcript")),
]


@pytest.fixture(params=MEMORIES)
def remembering(request, launch):
    """A server on each kind of memory in turn."""
    return launch(f"memories.py:{request.param}")
