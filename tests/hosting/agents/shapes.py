"""Graphs whose state, input or output is not the usual list of messages."""

import asyncio
import contextlib
import operator
import threading
from typing import Annotated, TypedDict

import aiosqlite
from hand_built import chain, returns, speaks
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    PIIMiddleware,
    before_model,
    wrap_model_call,
    wrap_tool_call,
)
from langchain.tools import ToolRuntime, tool
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    AnyMessage,
    ToolMessage,
    convert_to_openai_messages,
)
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.config import get_store
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.store.memory import InMemoryStore
from langgraph.types import CachePolicy, Command, Send
from scripted import Scripted, call, prompts
from tool_users import add, calling


def recalled(messages):
    return "|".join(prompts(messages))


class Quiz(TypedDict):
    question: str
    answer: str


no_messages = chain(Quiz, solve=lambda state: {"answer": state["question"].upper()})


class Sum(TypedDict):
    a: int
    b: int
    total: int


numbers = chain(Sum, solve=lambda state: {"total": state["a"] + state["b"]})


class Renamed(TypedDict):
    history: Annotated[list[AnyMessage], add_messages]


renamed = chain(Renamed, answer=lambda s: {"history": [AIMessage(recalled(s["history"]))]})


class NoReducer(TypedDict):
    messages: list


def append_reply(state):
    return {"messages": [*state["messages"], AIMessage(recalled(state["messages"]))]}


no_reducer = chain(NoReducer, answer=append_reply, again=lambda state: state)


class Added(TypedDict):
    messages: Annotated[list, operator.add]


dicts = chain(Added, answer=lambda s: {"messages": [{"role": "assistant", "content": "Plain."}]})
tuples = chain(answer=lambda state: {"messages": [("ai", "Tuple.")]})
nested_dicts = chain(team=chain(answer=lambda s: {"messages": {"role": "ai", "content": "One."}}))


def copy_of_stream(state):
    reply = Scripted(reply=lambda _: "Said once.").invoke(state["messages"])
    return {"messages": [AIMessage(reply.text)]}


copies = chain(answer=copy_of_stream)
inner_agent = create_agent(Scripted(reply=lambda _: "From within."))
wraps = chain(ask=lambda s: {"messages": [AIMessage(inner_agent.invoke(s)["messages"][-1].text)]})
repeats = chain(first=speaks("Again."), second=returns("Again."))

fanned = (
    StateGraph(MessagesState)
    .add_node("work", returns("Done."))
    .add_conditional_edges(START, lambda state: [Send("work", state), Send("work", state)])
    .compile()
)

unstreamed = create_agent(Scripted(reply=lambda _: "All at once.", disable_streaming=True))
silent = create_agent(
    calling(call("add", "sum", a=2, b=3)).model_copy(update={"tags": ["nostream"]}), [add]
)
redacted = create_agent(
    Scripted(reply=lambda messages: f"Write to {messages[-1].text}"),
    middleware=[PIIMiddleware("email", apply_to_input=False, apply_to_output=True)],
)


@before_model
def second_opinion(state, runtime):
    Scripted(reply=lambda _: "Private thoughts.").invoke("Is this safe?")


guarded = create_agent(Scripted(reply=lambda _: "Safe."), middleware=[second_opinion])


@entrypoint()
def text_in(text: str):
    return text[::-1]


@entrypoint()
def whole_history(inputs, *, previous=None):
    messages = add_messages(previous or [], inputs["messages"])
    messages = [*messages, AIMessage(recalled(messages))]
    return entrypoint.final(value={"messages": messages}, save=messages)


class Holder(MessagesState):
    handle: object


unserializable = chain(
    Holder,
    hold=lambda state: {"handle": threading.Lock()},
    answer=lambda state: {"messages": [AIMessage(recalled(state["messages"]))]},
)


def read_store(state):
    return {"messages": [AIMessage(get_store().get(("notes",), "motto").value["text"])]}


store = InMemoryStore()
store.put(("notes",), "motto", {"text": "From the store."})
stored = StateGraph(MessagesState).add_node(read_store).add_edge(START, "read_store")
stored = stored.compile(store=store)

looping = StateGraph(MessagesState).add_node("spin", lambda state: {})
limited = looping.add_edge(START, "spin").add_edge("spin", "spin").compile()
limited = limited.with_config(recursion_limit=7)

asyncio.run(asyncio.sleep(0))  # as modules that fetch MCP tools do


@contextlib.asynccontextmanager
async def managed(config):
    yield chain(answer=returns("Managed."))


@tool
def consult(topic: str) -> str:
    """Ask another agent."""
    expert = create_agent(Scripted(reply=lambda _: f"On {topic}."))
    return expert.invoke({"messages": [("user", topic)]})["messages"][-1].text


def ask_both(messages):
    if messages[-1].type == "tool":
        return "Both answered."
    return AIMessage("", tool_calls=[call("consult", t, topic=t) for t in ("tax", "law")])


panel = create_agent(Scripted(reply=ask_both), [consult])


class Counter(BaseCallbackHandler):
    calls = 0

    def on_chat_model_start(self, *args, **kwargs):
        Counter.calls += 1


def report(state, config):
    Scripted(reply=lambda _: "", tags=["nostream"]).invoke("count me")
    return {"messages": [AIMessage(f"{config['configurable']['team']} {Counter.calls}")]}


preconfigured = chain(report=report).with_config(
    configurable={"team": "red"}, callbacks=[Counter()]
)


async def own_async_saver():
    connection = await aiosqlite.connect("memory.sqlite")
    return create_agent(Scripted(reply=recalled), checkpointer=AsyncSqliteSaver(connection))


@tool
def hand_over(runtime: ToolRuntime) -> Command:
    """Pass the chat to the other agent."""
    result = ToolMessage("handed over", tool_call_id=runtime.tool_call_id)
    update = {"messages": [*runtime.state["messages"], result]}
    return Command(goto="second", update=update, graph=Command.PARENT)


handoff = (
    StateGraph(MessagesState)
    .add_node("first", create_agent(calling(call("hand_over", "h")), [hand_over]))
    .add_node("second", create_agent(Scripted(reply=lambda _: "Second here.")))
    .add_edge(START, "first")
    .compile()
)

classic = (
    StateGraph(MessagesState)
    .add_node(
        "model",
        lambda s: {"messages": [calling(call("consult", "c", topic="tax")).invoke(s["messages"])]},
    )
    .add_node("tools", ToolNode([consult]))
    .add_edge(START, "model")
    .add_conditional_edges("model", tools_condition)
    .add_edge("tools", "model")
    .compile()
)


@tool
def summarise() -> str:
    """Call a model directly."""
    return Scripted(reply=lambda _: "Inner text.").invoke("go").text


modelled_tool = create_agent(calling(call("summarise", "s")), [summarise])


HELP = AIMessage("Orders only.")
canned = chain(answer=lambda state: {"messages": [HELP]})
strings = chain(
    TypedDict("Strings", {"messages": Annotated[list[str], operator.add]}),
    answer=lambda state: {"messages": ["+".join(state["messages"])]},
)


def as_dicts(state):
    history = convert_to_openai_messages(state["messages"])
    return {"messages": [*history, {"role": "assistant", "content": f"Reply {len(history)}."}]}


plain_history = chain(NoReducer, answer=as_dicts)


class Primed(MessagesState):
    examples: list


EXAMPLES = [{"role": "user", "content": "2 + 2"}, {"role": "assistant", "content": "4"}]
few_shot = chain(Primed, prime=lambda state: {"examples": EXAMPLES}, answer=returns("Ready."))


class Logged(Quiz):
    log: str


logged = (
    StateGraph(Logged, output_schema=TypedDict("Out", {"answer": str}))
    .add_sequence([("solve", lambda s: {"answer": "42"}), ("record", lambda s: {"log": "done"})])
    .add_edge(START, "solve")
    .compile()
)
cached = StateGraph(Quiz).add_node(
    "solve", lambda s: {"answer": "Kept."}, cache_policy=CachePolicy(key_func=lambda _: "same")
)
cached = cached.add_edge(START, "solve").compile(cache=InMemoryCache())


class Judge(AgentMiddleware):
    async def awrap_model_call(self, request, handler):
        await Scripted(reply=lambda _: "Private.").ainvoke("Which model?")
        return await handler(request)

    async def awrap_tool_call(self, request, handler):
        await Scripted(reply=lambda _: "Private.").ainvoke("Is it safe?")
        return await handler(request)


judged = create_agent(calling(call("add", "sum", a=2, b=3)), [add], middleware=[Judge()])


def saver_in_a_sync_factory():
    saver = AsyncSqliteSaver(aiosqlite.connect(":memory:"))
    return create_agent(Scripted(reply=recalled), checkpointer=saver)


BROKEN_CALL = {"name": "add", "id": "sum", "args": "a=2", "index": 0}
garbled = create_agent(
    Scripted(reply=lambda _: [AIMessageChunk("", tool_call_chunks=[BROKEN_CALL])]), [add]
)


@wrap_model_call
def second_look(request, handler):
    Scripted(reply=lambda _: "Private.").invoke("Which model?")
    return handler(request)


@wrap_tool_call
def doubled(request, handler):
    result = handler(request)
    return result.model_copy(update={"content": result.text * 2})


def sync_middleware():
    model = calling(call("add", "sum", a=2, b=3))
    return create_agent(model, [add], middleware=[second_look, doubled])
