"""`--demo`: a one-node graph that repeats what it is told."""

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.graph import START, MessagesState, StateGraph

from langstage_lsp.demo.model import ScriptedModel

model = ScriptedModel(script=lambda history: AIMessage(f"You said: {history[-1].text}"))


async def echo(state: MessagesState) -> dict[str, list[BaseMessage]]:
    return {"messages": [await model.ainvoke(state["messages"])]}


graph = StateGraph(MessagesState).add_node(echo).add_edge(START, "echo").compile()
