"""The agent in the screenshots. It finds a bug in cart.py and proposes the fix."""

from langchain.agents import create_agent
from langchain.agents.middleware import TodoListMiddleware
from langchain_core.messages import AIMessage
from scripted import Scripted, call

from langstage_lsp.tools import editor_tools

TODOS = [
    {"content": "Find where the total is computed", "status": "completed"},
    {"content": "Count each line's quantity", "status": "in_progress"},
]
EDIT = {"old_string": "line.price for", "new_string": "line.price * line.quantity for"}
DONE = """Each line now counts its **quantity**. This test would have caught it:

```python
def test_total_counts_quantity():
    lines = [Line(price=2.5, quantity=4)]  # four of one thing
    assert total(lines) == 10.0, "quantity is ignored"
```

| Cart | Before | After |
| --- | ---: | ---: |
| 4 × 2.50 | 2.50 | 10.00 |
"""
STEPS = [
    AIMessage("", tool_calls=[call("search_files", "a", pattern="def total", glob="cart.py")]),
    AIMessage("", tool_calls=[call("write_todos", "b", todos=TODOS)]),
    AIMessage(
        "`total` adds each price **once**, whatever the quantity. This fixes it:",
        tool_calls=[call("edit_file", "c", file_path="cart.py", **EDIT)],
    ),
    DONE,
]

graph = create_agent(
    Scripted(reply=lambda messages: STEPS[sum(message.type == "tool" for message in messages)]),
    editor_tools(),
    middleware=[TodoListMiddleware()],
)
