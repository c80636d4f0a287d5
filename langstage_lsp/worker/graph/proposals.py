from typing import Any

from langchain_core.runnables import RunnableConfig

from langstage_lsp.protocol.pipe import Question


async def with_diffs(
    graph: Any, config: RunnableConfig, questions: list[Question]
) -> list[Question]:
    return questions
