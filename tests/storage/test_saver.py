"""Our checkpointer keeps LangGraph's contract, and returns just what the stock one does."""

import asyncio
import copy
import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.serde import types
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Send

from langstage_lsp.storage.checkpoints import Checkpoints
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver


@pytest.mark.latest
def test_conformance(tmp_path_factory):
    from langgraph.checkpoint.conformance import checkpointer_test, validate

    @checkpointer_test(name="CompactSqliteSaver")
    async def fresh():
        yield CompactSqliteSaver(Checkpoints(tmp_path_factory.mktemp("state")))

    report = asyncio.run(validate(fresh))
    assert report.passed_all_base() and report.passed_all(), report.to_dict()


scalars = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text(max_size=150) | st.binary()
)
values = st.recursive(
    scalars | st.floats(allow_nan=False),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner)
        | st.dictionaries(st.text() | st.integers(0, 9), inner, max_size=4)
    ),
    max_leaves=8,
)
index = st.integers(0, 2000)
steps = st.one_of(
    st.tuples(st.just("append"), st.sampled_from([1, 1, 31, 32, 33, 1100])),
    st.tuples(st.sampled_from(["retext", "renest", "remove", "reload", "return to"]), index),
    st.tuples(st.sampled_from(["other", "file", "write"]), values),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(steps, max_size=8))
def test_any_history_reads_back_as_from_the_stock_saver(history):
    database = Checkpoints(None)
    stock = SqliteSaver(sqlite3.connect(":memory:"))
    ours = CompactSqliteSaver(database)
    config = {"configurable": {"thread_id": "t", "checkpoint_ns": ""}}
    state, saved = {"messages": [], "files": {}}, []
    for number, (step, argument) in enumerate([("append", 2), *history]):
        messages = state["messages"]
        match step:
            case "append":
                kinds = [HumanMessage, AIMessage]
                messages += [kinds[n % 2](f"text {n}", id=f"{number}-{n}") for n in range(argument)]
            case "retext":  # in place, as middleware does it
                messages[argument % len(messages)].content = f"edit {number}"
            case "renest":
                message = messages[argument % len(messages)]
                message.additional_kwargs.setdefault("seen", []).append(number)
            case "remove" if len(messages) > 1:
                del messages[argument % len(messages)]
            case "reload" | "return to":
                ours = CompactSqliteSaver(database) if step == "reload" else ours
                config = saved[argument % len(saved)]
                state = ours.get(config)["channel_values"]
            case "other":
                state["other"] = argument
            case "file":
                state["files"] |= {f"{number}/{n}": {"content": argument} for n in range(20)}
            case "write":
                writes = [
                    ("other", argument),
                    ("tasks", Send("node", state)),
                    ("__resume__", argument),
                ]
                for saver in (stock, ours):
                    saver.put_writes(config, writes, "task")
        snapshot = getattr(types, "_DeltaSnapshot", list)  # old releases have no delta channels
        held = {**state, "snapshot": snapshot(state["messages"][:40])}
        checkpoint = {**empty_checkpoint(), "channel_values": held}
        stock.put(config, copy.deepcopy(checkpoint), {"step": number}, {})
        saved.append(config := ours.put(config, checkpoint, {"step": number}, {}))
        if hasattr(stock, "get_delta_channel_history"):
            asked = {"config": config, "channels": ["other", "tasks", "never"]}
            expected = stock.get_delta_channel_history(**asked)
            assert ours.get_delta_channel_history(**asked) == expected
    expected = list(stock.list(None))
    assert list(ours.list(None)) == expected
    assert list(CompactSqliteSaver(database).list(None)) == expected
