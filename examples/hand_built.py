"""A graph with its own state that asks through a form, then for a yes or no. It needs no model.

langstage-lsp --agent examples/hand_built.py:graph --repl
"""

from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import interrupt

FORM = {
    "title": "Triage",
    "questions": [
        {
            "id": "severity",
            "kind": "single_choice",
            "label": "Severity",
            "options": ["low", "high"],
            "default": "low",
        },
        {"id": "users", "kind": "number", "label": "Users affected", "required": True},
    ],
}


class Ticket(MessagesState):
    severity: str | None


def triage(ticket: Ticket):
    answers = interrupt(FORM)
    if answers is None:
        return {"severity": None, "messages": [AIMessage("Nothing was filed.")]}
    filed = f"Filed as **{answers['severity']}**, affecting {answers['users']} users."
    return {"severity": answers["severity"], "messages": [AIMessage(filed)]}


def escalate(ticket: Ticket):
    # Approve resumes with True and Reject with False. Any text would be truthy too.
    urgent = interrupt("Mark it as urgent?") is True
    return {"messages": [AIMessage("Marked as urgent." if urgent else "It can wait.")]}


graph = (
    StateGraph(Ticket)
    .add_node(triage)
    .add_node(escalate)
    .add_edge(START, "triage")
    .add_conditional_edges(
        "triage", lambda ticket: ticket["severity"] == "high", {True: "escalate", False: END}
    )
    .compile()
)
