"""Asks the user about a pause, whose cards have been drawn."""

from collections.abc import Callable
from typing import Any

from langstage_lsp.cli.input import verbs
from langstage_lsp.cli.input.keyboard import Keyboard, Stop
from langstage_lsp.cli.input.verbs import NotADecision
from langstage_lsp.cli.output import cards
from langstage_lsp.cli.output.cards import Subject
from langstage_lsp.cli.output.view import View
from langstage_lsp.conversations.answers import BadAnswer, check_answers, from_text
from langstage_lsp.display import as_json
from langstage_lsp.protocol.forms import Form, FormQuestion
from langstage_lsp.protocol.frames import Interrupt
from langstage_lsp.protocol.inputs import Decision

Answer = tuple[list[str], list[Decision]]

CANCEL = ":cancel"


class Aside(Exception):
    """The user typed a command of the caller's in place of an answer."""


class Asker:
    """Call it with the pending interrupts. Cancelling the call withdraws the prompt.

    It raises Stop if the user abandons the pause, and EOFError if they leave it pending.
    """

    def __init__(
        self, keyboard: Keyboard, view: View, is_command: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._keyboard = keyboard
        self._view = view
        self._is_command = is_command
        self._last: tuple[list[Interrupt], str] = ([], "")

    async def __call__(self, interrupts: list[Interrupt]) -> Answer:
        subjects = dict(enumerate(cards.subjects(interrupts), 1))
        # Being asked the same again means that the answer was refused: offer it for mending.
        draft = self._last[1] if self._last[0] == interrupts else ""
        chosen: dict[int, Decision] = {}
        waiting = {number: each for number, each in subjects.items() if not each[0].form}
        if waiting:
            self._explain(waiting)
        while waiting:
            prompt = f"Decide {', '.join(map(str, waiting))}" if len(subjects) > 1 else "Decide"
            words = tuple(dict.fromkeys(w for s in waiting.values() for w in verbs.offered(s)))
            line = await self._read(prompt, draft, words)
            self._last = interrupts, line
            taken, draft = self._interpret(line, waiting)
            chosen |= taken
            waiting = {number: each for number, each in waiting.items() if number not in chosen}
        for number, subject in subjects.items():
            if form := subject[0].form:
                chosen[number] = await self._fill(subject, form)
        ids = dict.fromkeys(interrupt.id for interrupt, _ in subjects.values())
        return list(ids), [chosen[number] for number in subjects]

    def _explain(self, waiting: dict[int, Subject]) -> None:
        words = [word for subject in waiting.values() for word in verbs.offered(subject)]
        self._view.notice(f"{verbs.usage(words)} | {CANCEL}")
        if len(waiting) > 1:
            self._view.notice("That decides them all. To decide one, start with its number.")

    def _interpret(self, line: str, waiting: dict[int, Subject]) -> tuple[dict[int, Decision], str]:
        """The decisions that a line makes, and the text to start the next line with."""
        if not line.strip():
            return {}, ""
        number, verb, rest = verbs.split(line)
        try:
            if number is not None and number not in waiting:
                raise NotADecision(f"Number {number} is not waiting for a decision.")
            meant = waiting if number is None else {number: waiting[number]}
            first, *others = meant.values()
            if verb == "edit" and others:
                raise NotADecision(f"Say which one to edit, as in: {next(iter(meant))} edit")
            editable = verb == "edit" and verb in verbs.offered(first)
            if editable and not rest and first[1] and self._keyboard.live:
                return {}, f"{line.strip()} {as_json(first[1].args)}"
            return {n: verbs.decision(subject, verb, rest) for n, subject in meant.items()}, ""
        except NotADecision as error:
            self._view.notice(f"Not decided. {error}")
            return {}, line if verb in ("edit", "value") and rest else ""

    async def _fill(self, subject: Subject, form: Form) -> Decision:
        self._view.notice(f"{form.title or 'Form'}: answer each question, or decline with :reject")
        answers: dict[str, Any] = {}
        for question in form.questions:
            self._view.show(cards.field(question))
            while True:
                line = await self._read("Answer", "", (*(question.options or ()), ":reject"))
                try:
                    if whole := _whole_form(subject, question, line):
                        return whole
                    answers |= check_answers([question], {question.id: _meaning(question, line)})
                    break
                except (BadAnswer, NotADecision) as error:
                    self._view.notice(str(error))
        if not form.questions:  # it still must not be submitted unasked
            while (verb := verbs.split(await self._read("Submit?", "", ()))[1]) != "approve":
                if verb == "reject":
                    return Decision("reject")
                self._view.notice("Answer yes or no.")
        return Decision("respond", value=answers)

    async def _read(self, prompt: str, draft: str, words: tuple[str, ...]) -> str:
        line = await self._keyboard.answer(prompt, draft, (*words, CANCEL))
        if line.strip() == CANCEL:
            raise Stop
        if self._is_command(line):
            raise Aside(line)
        return line


def _whole_form(subject: Subject, question: FormQuestion, line: str) -> Decision | None:
    """A line can decline a form, or answer all of it at once."""
    number, verb, rest = verbs.split(line)
    declines = line.strip() == "reject" and "reject" not in (question.options or ())
    at_once = number is None and verb == "respond" and rest.startswith("{")
    if declines or at_once or line.startswith((verbs.PREFIX, ":reject", ":respond")):
        return verbs.decision(subject, verb, rest)
    return None


def _meaning(question: FormQuestion, line: str) -> Any:
    """An option can be picked by its number, unless that is itself an option."""
    options = question.options or []
    numbered = {str(n): option for n, option in enumerate(options, 1)} | {o: o for o in options}
    answer = from_text(question, line)
    if isinstance(answer, list) and question.kind == "multi_choice":
        return [numbered.get(item, item) for item in answer]
    return numbered.get(answer, answer) if question.kind == "single_choice" else answer
