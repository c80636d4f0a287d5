"""Tool calls, each with whatever a subagent did inside it."""

from attrs import Factory, define

from langstage_lsp.cli.output.text import signature, uncoloured
from langstage_lsp.cli.output.view import Line
from langstage_lsp.display import one_line
from langstage_lsp.protocol import frames as f

Row = list[Line]

_RESULT_LINES = 3
_REMARK_LENGTH = 400
_TODO_MARKS = {"completed": ("✓", "dim"), "in_progress": ("◐", "bold"), "pending": ("○", "")}


@define
class _Remark:
    """The start of something that a subagent said."""

    message: str
    text: str


@define
class _Call:
    name: str
    args: str
    end: f.ToolEnd | None = None
    inside: list["_Call | _Remark"] = Factory(list)


class Calls:
    """A call is drawn for good only once it has ended, so parallel subagents never mix."""

    def __init__(self) -> None:
        self._open: dict[tuple[str | None, str], _Call] = {}

    def start(self, frame: f.ToolStart) -> None:
        call = _Call(frame.name, signature(frame.args))
        if parent := self._find(frame.parent):
            parent.inside.append(call)
        self._open[frame.parent, frame.id] = call

    def remark(self, parent: str, message: str, text: str) -> None:
        if not (call := self._find(parent)):
            return
        last = call.inside[-1] if call.inside else None
        if isinstance(last, _Remark) and last.message == message:
            last.text = (last.text + text)[:_REMARK_LENGTH]
        else:
            call.inside.append(_Remark(message, text[:_REMARK_LENGTH]))

    def end(self, frame: f.ToolEnd) -> list[Row]:
        """The rows to print now. A call that began before this process did has no start."""
        known = self._open.pop((frame.parent, frame.id), None)
        call = known or _Call(frame.name, "")
        call.end = frame
        if parent := self._find(frame.parent):
            parent.inside += [] if known else [call]
            return []
        if call.name == "write_todos" and frame.status == "success":  # the list speaks for it
            return []
        return _rows(call, "  " if frame.parent else "")

    def running(self, latest: int) -> list[Row]:
        roots = (call for (parent, _), call in self._open.items() if parent is None)
        return [row for call in roots for row in _rows(call, "", latest)]

    def _find(self, id: str | None) -> _Call | None:
        if id is None:
            return None
        return next((call for key, call in reversed(self._open.items()) if key[1] == id), None)


def todo_rows(todos: list[f.Todo]) -> list[Row]:
    marks = [_TODO_MARKS.get(todo.status, _TODO_MARKS["pending"]) for todo in todos]
    return [
        [Line(f"{mark} ", "cyan"), Line(one_line(todo.content), style)]
        for todo, (mark, style) in zip(todos, marks, strict=True)
    ]


def _rows(call: _Call, indent: str, latest: int = 0) -> list[Row]:
    """With `latest`, only so many of the steps inside a call."""
    failed = call.end is not None and call.end.status == "error"
    mark = Line("✗ ", "red") if failed else Line("● ", "green" if call.end else "yellow")
    slow = call.end and call.end.duration_ms >= 1000 and f" {call.end.duration_ms / 1000:.1f} s"
    head = [Line(one_line(call.name), "bold"), Line(slow or "", "dim"), Line(f"  {call.args}")]
    rows = [[Line(indent, "dim"), mark, *head]]
    steps = call.inside[-latest:]
    if call.end and not failed and steps and isinstance(steps[-1], _Remark):
        repeated = steps[-1].text.strip() in call.end.result  # a subagent's answer is the result
        steps = steps[:-1] if repeated else steps
    for step in steps:
        if isinstance(step, _Call):
            rows += _rows(step, f"{indent}│ ", latest)
        else:
            rows.append([Line(f"{indent}│ ", "dim"), Line(one_line(step.text), "dim italic")])
    if call.end:
        lines = _summary(call.end.result, 1 if indent else _RESULT_LINES)
        rows += [[Line(indent, "dim"), Line(f"  {s}", "red" if failed else "dim")] for s in lines]
    return rows


def _summary(result: str, most: int) -> list[str]:
    result = result.strip("\n")
    lines = [uncoloured(line[:1000]) for line in result.split("\n", most)[:most] if line]
    if (more := result.count("\n") + 1 - most) > 0:
        lines.append(f"… {more:,} more line{'s' * (more > 1)}")
    return lines
