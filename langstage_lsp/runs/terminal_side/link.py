"""The run's end of the socket: shows the editor what happens, and takes its answers."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable

from attrs import evolve, frozen

from langstage_lsp.events import Signal
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.effects import Effect
from langstage_lsp.protocol.inputs import Decision
from langstage_lsp.protocol.params import Proposal
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs import address
from langstage_lsp.runs import messages as m
from langstage_lsp.runs.connection import Connection
from langstage_lsp.runs.story import Story
from langstage_lsp.runs.terminal_side.plain_editor import PlainEditor

_DIAL_SECONDS = 1.5  # an editor that is there has dialled by then
_PARTING_SECONDS = 0.5
_TOO_LARGE = "This is too large for the editor. It is shown in the terminal."


@frozen
class Answer:
    interrupt_ids: list[str]
    decisions: list[Decision]


class Link:
    """One editor at a time: the latest to shake hands. `say` tells the terminal's user."""

    def __init__(self, about: m.About, say: Callable[[str], None], has_terminal: bool) -> None:
        self.story = Story()
        self.steered = Signal[[str]]()
        self.cancelled = Signal[[]]()
        self._about = about
        self._say = say
        self._said = False
        self._has_terminal = has_terminal
        self._plain = PlainEditor()
        self._connections: dict[Connection, asyncio.Future[None]] = {}
        self._editor: Connection | None = None
        self._takes_frames = False
        self._generation = 0
        self._answers: deque[Answer] = deque()
        self._proposals: m.Proposals = {}
        self._changed = asyncio.Event()
        self._unbind: Callable[[], None] | None = None
        self._why_absent = "No editor is connected"
        self._expected_since: float | None = None
        self._ever_linked = False
        self.story.grew.connect(self._pass_on)

    async def bind(self, path: str) -> None:
        """If that fails, the run goes on without an editor."""
        try:
            self._unbind = await address.bind(path, self._accept)
            self._expected_since = time.monotonic()
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", None) or error
            self._say_once(f"The editor's socket {path} cannot be used: {why}")

    @property
    def bound(self) -> bool:
        return self._unbind is not None

    @property
    def linked(self) -> bool:
        return self._editor is not None

    def propose(self, pending: list[Question]) -> None:
        """Lets the editor open a pending edit in its diff view."""
        self._proposals = {q.frame.id: list(map(_proposal, q.effects or [])) for q in pending}
        self._send_proposals()

    async def answer(self) -> Answer:
        """The editor's next answer to what is pending. It may yet be refused."""
        while True:
            while self._answers:
                answer = self._answers.popleft()
                if self.story.pending.keys() >= set(answer.interrupt_ids):
                    return answer
            await self._change()

    def refuse(self, answer: Answer, refusal: Refusal) -> None:
        if self._takes_frames:
            self._send([m.Frames([], m.Refused(refusal.reason, str(refusal)))])
        elif refusal.reason in ("verbNotAllowed", "agentChanged") and any(
            decision.type == "reject" for decision in answer.decisions
        ):
            self.cancelled.emit()  # the only way left to say no
        else:
            self._send(self._plain.ask_again(answer.interrupt_ids[0], str(refusal)))

    async def absent(self, patience: float = _DIAL_SECONDS) -> None:
        """Returns, and says why, once there has been no editor for `patience` seconds."""
        while self._editor or self._left_of(patience) > 0:
            await self._change(None if self._editor else self._left_of(patience))
        if self.bound or self._has_terminal:
            self._say_once(self._why_absent)

    async def close(self) -> None:
        """A short run waits a moment for its editor, which would otherwise miss the report."""
        while self.story.frames and not self._ever_linked and self._left_of(_DIAL_SECONDS) > 0:
            await self._change(self._left_of(_DIAL_SECONDS))
        self.story.cut_off("cancelled", "The run ended before this was finished.")
        self._editor = None
        if self._unbind:
            self._unbind()
        for connection in self._connections:
            connection.finish()
        if self._connections:
            await asyncio.wait(self._connections.values(), timeout=_PARTING_SECONDS)
        await asyncio.gather(*(connection.close() for connection in self._connections))

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = Connection(reader, writer)
        self._connections[connection] = asyncio.get_running_loop().create_future()
        connection.send(m.Hello(m.VERSION, self._about, frames=True))
        greeted = False
        with contextlib.suppress(asyncio.CancelledError):  # which asyncio would log, at exit
            async for message in connection.messages(m.FromEditor):
                if connection is self._editor:
                    self._receive(message)
                elif isinstance(message, m.HelloAck) and not greeted:
                    greeted = True
                    self._greet(connection, message)
            if connection is self._editor:
                self._editor, self._expected_since = None, time.monotonic()
                self._why_absent = "The editor has disconnected"
                self._changed.set()
            await connection.close()
            self._connections.pop(connection).set_result(None)

    def _greet(self, connection: Connection, ack: m.HelloAck) -> None:
        self._changed.set()
        if ack.version != m.VERSION:
            if not self._editor:
                self._expected_since = None
                self._say_once(
                    f"The editor speaks version {ack.version} of the protocol, "
                    f"and this run speaks version {m.VERSION}"
                )
            connection.finish()
            return
        self._dismiss()
        self._editor, self._takes_frames, self._generation = connection, bool(ack.frames), 0
        self._ever_linked = True
        if self._takes_frames:
            self._send_proposals()
            self._send_frames(f.joined(self.story.frames))
        else:
            self._send(self._plain.so_far())

    def _dismiss(self) -> None:
        """The connection stays open, or two editors would take the run from each other forever."""
        why = "Another editor has taken over this run."
        if self._takes_frames and self.story.running:
            self._send_frames([f.Progress(why), f.TurnEnd(self.story.turn, "cancelled")])
        elif self._takes_frames:
            self._send_frames([f.Abandoned(list(self.story.pending)), f.Progress(why)])
        else:
            self._send([*map(m.Resolved, self._plain.unanswered), m.Status(why), m.RunEnd()])

    def _receive(self, message: m.FromEditor) -> None:
        match message:
            case m.Steer(text) if text.strip():
                self.steered.emit(text)
            case m.Frames() if not self._takes_frames:
                pass
            case m.Frames([f.TurnEnd()]):
                self.cancelled.emit()
            case m.Frames([f.TurnStart() as start]) if start.turn == self.story.turn + 1:
                self._answers.append(Answer(start.interrupt_ids or [], start.decisions or []))
            case m.Response() if not self._takes_frames and message.generation >= self._generation:
                reply, decided = self._plain.take(message)
                self._send(reply)
                self._generation = message.generation if reply else self._generation
                if decided:
                    self._answers.append(Answer([decided[0]], decided[1]))
        self._changed.set()

    def _pass_on(self, frames: list[f.Frame]) -> None:
        lines = self._plain.tell(frames)
        if self.story.state == "paused":
            lines += self._plain.keep_only(self.story.pending)
        if self._takes_frames:
            if self.story.running:  # the terminal came first, and the editor's user is told so
                self._answers.clear()
            self._send_frames(frames)
        else:
            self._send(lines)

    def _send(self, lines: list[object]) -> None:
        for line in lines:
            if self._editor and not self._editor.send(line):
                self._editor.send(m.Status(_TOO_LARGE))

    def _send_frames(self, frames: list[f.Frame]) -> None:
        if not frames or not self._editor or self._editor.send(m.Frames(frames)):
            return
        half = len(frames) // 2
        for smaller in (frames[:half], frames[half:]) if half else ([_stand_in(frames[0])],):
            self._send_frames(smaller)

    def _send_proposals(self) -> None:
        if self._editor and self._takes_frames and any(self._proposals.values()):
            self._editor.send(m.Frames([], proposals=self._proposals))

    def _left_of(self, patience: float) -> float:
        since = self._expected_since
        return 0 if since is None else since + patience - time.monotonic()

    async def _change(self, seconds: float | None = None) -> None:
        self._changed.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    def _say_once(self, why: str) -> None:
        if not self._said:
            self._said = True
            self._say(f"{why}." + " Questions are asked in the terminal." * self._has_terminal)


def _proposal(effect: Effect | None) -> Proposal | None:
    if effect is None or effect.before is None or effect.after is None:
        return None
    return Proposal(effect.name, effect.before, effect.after)


def _stand_in(frame: f.Frame) -> f.Frame:
    """For a frame that no line can hold. What the user cannot see there, they cannot approve."""
    match frame:
        case f.TurnStart():
            content = None if frame.content is None else _TOO_LARGE
            return f.TurnStart(frame.turn, content, None, None if content else [], [])
        case f.TurnEnd():
            return evolve(frame, undelivered=None)
        case f.ToolStart(args=args) if args != _TOO_LARGE:
            return evolve(frame, args=_TOO_LARGE)
        case f.ToolEnd(result=result) if result != _TOO_LARGE:
            return evolve(frame, result=_TOO_LARGE)
        case f.Interrupt():
            return f.Interrupt(frame.id, [], ["reject"], _TOO_LARGE)
    return f.Progress(_TOO_LARGE)
