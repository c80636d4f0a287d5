"""What the worker needs from an agent, wherever it runs."""

from typing import Protocol

from langstage_lsp.protocol.agents import AgentState, Checkpointer, Feature, Graph
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.worker.run import Run


class Agent(Protocol):
    checkpointer: Checkpointer
    unsupported: list[Feature]

    async def run(self, run: Run) -> list[Question]:
        """Runs until the agent ends or pauses, and returns what it asks. Stop cancels this."""

    async def forget(self, thread: str) -> None: ...

    async def fork(self, thread: str, checkpoint: str | None, into: str) -> None: ...

    async def graph(self) -> Graph: ...

    async def state(self, thread: str, checkpoint: str | None) -> AgentState: ...
