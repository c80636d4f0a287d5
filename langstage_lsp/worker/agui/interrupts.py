"""Asks an endpoint's interrupts, and answers them so that no rejection can pass for a yes.

Nothing is ever sent with the status `cancelled`: ag-ui-langgraph gives that to the graph as a
truthy value. A rejection is `false`, or the refusal that the question's own shape defines.
"""

import contextlib
import json
import re
from typing import Any

from attrs import evolve

from langstage_lsp.protocol.frames import ActionRequest, Interrupt
from langstage_lsp.protocol.inputs import Verb
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.values import jsonable
from langstage_lsp.worker.agui.history import History, Json, calls_in
from langstage_lsp.worker.questions import question

_LANGGRAPH_ID = re.compile("[0-9a-f]{32}")


def announced(event: Json, number: int) -> Json:
    """LangGraph's adapter tells of an interrupt in a custom event, which may lack its id."""
    raw, value = event.get("rawEvent"), event.get("value")
    raw = raw if isinstance(raw, dict) else {}
    if isinstance(value, str) and value[:1] in ("{", "["):
        with contextlib.suppress(ValueError):
            value = json.loads(value)
    return {
        "id": raw.get("id") or f"interrupt-{number}",
        "responseSchema": raw.get("response_schema"),
        "metadata": {"langgraph": {"raw": raw.get("value", value)}},
        "announced": True,
    }


def merged(from_events: list[Json], from_outcome: list[Json]) -> list[Json]:
    """An endpoint may tell of them in both ways. Only the event has LangGraph's own schema."""
    schemas = {asked["id"]: asked["responseSchema"] for asked in from_events}
    return [{"responseSchema": schemas.get(a["id"]), **a} for a in from_outcome] or from_events


def questions(history: History) -> list[Question]:
    calls = calls_in(history.messages)
    unanswered = [asked for asked in history.interrupts if asked["id"] not in history.answers]
    return [_question(asked, calls.get(asked.get("toolCallId") or "")) for asked in unanswered]


def resume(history: History) -> Json | None:
    """The part of a request that carries the answers. None while the endpoint needs more."""
    interrupts, answers = history.interrupts, history.answers
    if all(_is_langgraphs(asked) and _LANGGRAPH_ID.fullmatch(asked["id"]) for asked in interrupts):
        # The adapter ignores an entry's id, and garbles several entries. LangGraph itself takes
        # one map by id. A lone `false` stays bare, and so is falsy to whatever reads it.
        lone_no = len(interrupts) == 1 and answers[interrupts[0]["id"]] is False
        payloads = {next(iter(answers)): False if lone_no else answers}
    elif questions(history):
        return None
    else:
        payloads = {asked["id"]: _payload(asked, answers[asked["id"]]) for asked in interrupts}
    entries = [
        {"interruptId": id, "status": "resolved", "payload": p} for id, p in payloads.items()
    ]
    if len(entries) > 1 or not interrupts[0].get("announced"):
        return {"resume": entries}
    # Adapters from before the protocol had interrupts read only this, and parse text as JSON.
    (payload,) = payloads.values()
    older = json.dumps(payload) if isinstance(payload, str) else payload
    return {"resume": entries, "forwardedProps": {"command": {"resume": older}}}


def _question(asked: Json, call: Json | None) -> Question:
    key, schema = asked["id"], asked.get("responseSchema")
    if _is_langgraphs(asked):
        return question(key, _with_config(asked["metadata"]["langgraph"]["raw"]), schema)
    message = jsonable(str(asked.get("message") or asked.get("reason")))
    if not _takes_approval(asked):
        plain = question(key, message, schema)
        if (schema or {}).get("type", "boolean") == "boolean":
            return plain
        return evolve(plain, frame=evolve(plain.frame, allowed_decisions=["respond", "reject"]))
    verbs: list[Verb] = ["approve", "reject"]
    if call is None:
        return Question(key, "value", Interrupt("", [], verbs, message))
    verbs += ["edit"] if "editedArgs" in _fields(asked) else []
    action = ActionRequest(call["name"], arguments(call["arguments"]), verbs, message)
    return Question(key, "tool_approval", Interrupt("", [action], verbs))


def arguments(text: str) -> Json:
    with contextlib.suppress(ValueError):
        if isinstance(value := json.loads(text or "{}"), dict):
            return dict(jsonable(value))
    return {"arguments": jsonable(text)}


def _payload(asked: Json, answer: Any) -> Any:
    if _is_langgraphs(asked) or not _takes_approval(asked):
        return False if answer is None else answer
    verb = answer["type"] if isinstance(answer, dict) else "approve" if answer else "reject"
    if verb == "reject":
        return {"approved": False} if "approved" in _fields(asked) else False
    edited = {"editedArgs": answer["edited_action"]["args"]} if verb == "edit" else {}
    return {"approved": True, **edited}


def _is_langgraphs(asked: Json) -> bool:
    return "raw" in ((asked.get("metadata") or {}).get("langgraph") or {})


def _takes_approval(asked: Json) -> bool:
    """The protocol's form for approvals is `{approved, editedArgs}`."""
    about_call = asked.get("toolCallId") and not asked.get("responseSchema")
    return bool(about_call) or "approved" in _fields(asked)


def _fields(asked: Json) -> Json:
    return (asked.get("responseSchema") or {}).get("properties") or {}


def _with_config(value: Any) -> Any:
    """The adapter strips every key called `config`, where a HumanInterrupt lists its verbs."""
    if isinstance(value, list):
        return [_with_config(item) for item in value]
    if isinstance(value, dict) and "action_request" in value:
        return {"config": {"allow_accept": True, "allow_ignore": True}, **value}
    return value
