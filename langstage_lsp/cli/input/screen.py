"""The bottom of the terminal: what is still changing, and under it the line being typed."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator

from attrs import frozen
from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import DynamicCompleter, WordCompleter
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples
from prompt_toolkit.history import History, InMemoryHistory
from prompt_toolkit.input import Input, create_pipe_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output

from langstage_lsp.cli.input.keyboard import QUIT, Keyboard, Stop
from langstage_lsp.cli.output.pretty import PrettyView
from langstage_lsp.cli.output.text import harmless
from langstage_lsp.cli.output.view import Line, View

_FRAME_SECONDS = 0.03
_SPINNER_SECONDS = 0.125


@frozen
class _Asking:
    prompt: str
    words: tuple[str, ...]
    answer: asyncio.Future[str]


class Screen(Keyboard):
    """One prompt stays open all along, so that no key is lost or echoed between turns.

    Text that was begun as a message never becomes an answer, whenever its Enter comes.
    """

    def __init__(self, view: PrettyView, history: History, keys: Input | None) -> None:
        self.live = keys is None
        self._view = view
        self._typed: deque[str | Exception] = deque()
        self._arrived = asyncio.Event()
        self._asking: _Asking | None = None
        self._begun_as_message = False
        self._drafts: list[str] = []
        self._drawn_at = 0.0
        self._next_frame: asyncio.TimerHandle | None = None
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # or the prompt would claim every row below it
        self._mark = "›" if output.encoding().lower().startswith("utf") else ">"
        session: PromptSession[None] = PromptSession(
            self._prompt,
            history=history,
            completer=DynamicCompleter(self._completer),
            complete_while_typing=False,
            key_bindings=self._bindings(),
            placeholder=self._placeholder,
            prompt_continuation="  ",
            multiline=True,
            enable_open_in_editor=True,
            enable_suspend=True,
            erase_when_done=True,
            input=keys,
            output=output,
        )
        self._app, self._buffer = session.app, session.default_buffer
        self._app.before_render += lambda _: self._begin_frame()
        self._buffer.on_text_changed += self._on_edit
        self._buffer.accept_handler = lambda _: True  # after the external editor: go on editing

    async def message(self) -> str:
        if not self._view.busy:  # or a draft would be in the way of the turn's next question
            self._restore_drafts()
        while not self._typed:
            self._arrived.clear()
            await self._arrived.wait()
        if isinstance(line := self._typed.popleft(), Exception):
            raise line
        return line

    async def answer(self, prompt: str, draft: str = "", words: tuple[str, ...] = ()) -> str:
        if any(isinstance(line, EOFError) for line in self._typed):
            raise EOFError
        self._drafts += [line for line in self._typed if isinstance(line, str)]
        self._typed.clear()
        self._asking = _Asking(prompt, words, asyncio.get_running_loop().create_future())
        self._begun_as_message = bool(self._buffer.text)
        if not self._begun_as_message:
            self._buffer.insert_text(draft)
        self._app.invalidate()
        try:
            return await self._asking.answer
        finally:
            if self._asking.answer.cancelled() and not self._begun_as_message:
                self._buffer.reset()
            self._asking = None
            self._app.invalidate()

    def give_back(self, text: str) -> None:
        self._drafts.append(text)

    @contextlib.asynccontextmanager
    async def shown(self) -> AsyncIterator[None]:
        running = asyncio.create_task(
            self._app.run_async(handle_sigint=self.live, set_exception_handler=False)
        )
        running.add_done_callback(lambda _: self._deliver(EOFError()))  # the terminal has gone
        self._view.changed = self._on_change
        try:
            await asyncio.sleep(0)
            yield
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            self._view.changed = self._view.flush
            self._view.flush()

    def _on_change(self) -> None:
        """A turn is drawn at a steady rate. Its end, and anything else, is drawn at once."""
        if self._view.busy:
            self._draw_by(self._drawn_at + _FRAME_SECONDS)
        else:
            self._app.invalidate()

    def _draw_by(self, when: float) -> None:
        """A frame that is due stays so, or a steady stream of changes could put it off for ever."""
        if self._next_frame:
            if self._next_frame.when() <= when:
                return
            self._next_frame.cancel()
        self._next_frame = asyncio.get_running_loop().call_at(when, self._app.invalidate)

    def _begin_frame(self) -> None:
        self._drawn_at = asyncio.get_running_loop().time()
        if self._next_frame:
            self._next_frame.cancel()
            self._next_frame = None
        if self._view.busy:
            self._draw_by(self._drawn_at + _SPINNER_SECONDS)
        if text := self._view.take():
            with contextlib.suppress(OSError):
                self._app.renderer.erase()
                self._app.output.write_raw(f"\r{text}")
                self._app.output.flush()

    def _prompt(self) -> ANSI:
        room = self._app.output.get_size().rows - 2 - self._buffer.document.line_count
        above = "".join(f"{row}\n" for row in self._view.live(max(room, 1)))
        if not self.live:
            return ANSI(above)
        if self._asking:
            return ANSI(f"{above}\x1b[1;33m{harmless(self._asking.prompt)}{self._mark}\x1b[0m ")
        return ANSI(f"{above}\n\x1b[1m{self._mark}\x1b[0m ")

    def _placeholder(self) -> StyleAndTextTuples:
        steerable = self.live and self._view.busy and not self._asking
        return [("ansibrightblack", "Type to steer")] if steerable else []

    def _completer(self) -> WordCompleter:
        words = self._asking.words if self._asking else ()
        return WordCompleter([*words, *self.commands], sentence=True)

    def _bindings(self) -> KeyBindings:
        keys, typing = KeyBindings(), has_focus("DEFAULT_BUFFER")
        empty = Condition(lambda: not self._buffer.text)
        keys.add("enter", filter=typing)(self._enter)
        keys.add("escape", "enter", filter=typing)(lambda _: self._buffer.insert_text("\n"))
        keys.add("c-c", filter=typing)(self._interrupt)
        keys.add("<sigint>")(self._interrupt)
        keys.add("c-d", filter=typing & empty)(lambda _: self._deliver(EOFError()))
        return keys

    def _enter(self, _: KeyPressEvent) -> None:
        line, asking = self._buffer.text, self._asking
        early = asking is not None and (self._begun_as_message or asking.answer.done())
        if not asking or early:  # answers may be private, so they stay out of the history
            self._buffer.append_to_history()
        self._buffer.reset()
        self._begun_as_message = False
        if line.strip() in QUIT:
            self._deliver(EOFError())
        elif early:
            self._drafts.append(line)
            self._view.notice("That was begun before the question, so it is kept as a draft.")
        else:
            if asking:
                self._view.show([Line(f"{asking.prompt}{self._mark} {line}", "yellow")])
            self._deliver(line)

    def _interrupt(self, _: KeyPressEvent) -> None:
        if self._buffer.text and not self._view.busy:
            self._buffer.reset()
            self._begun_as_message = False
        else:
            self._deliver(Stop())

    def _deliver(self, typed: str | Exception) -> None:
        if not self._asking or self._asking.answer.done():
            self._typed.append(typed)
            self._arrived.set()
        elif isinstance(typed, Exception):
            self._asking.answer.set_exception(typed)
        else:
            self._asking.answer.set_result(typed)

    def _on_edit(self, buffer: Buffer) -> None:
        self._begun_as_message = self._begun_as_message and bool(buffer.text)

    def _restore_drafts(self) -> None:
        if self._drafts:
            drafts, self._drafts = self._drafts, []
            self._buffer.text = "\n".join(filter(None, [*drafts, self._buffer.text]))
            self._buffer.cursor_position = len(self._buffer.text)


@contextlib.asynccontextmanager
async def open_screen(view: View, typing: bool, history: list[str]) -> AsyncIterator[Screen]:
    """Without `typing` it only draws, and leaves standard input to others."""
    assert isinstance(view, PrettyView)
    with create_pipe_input() as silence:
        screen = Screen(view, InMemoryHistory(history), None if typing else silence)
        async with screen.shown():
            yield screen
