"""Checks the answers to a form."""

import math
from typing import Any

from langstage_lsp.protocol.codec import loads
from langstage_lsp.protocol.forms import FormQuestion

_TRUTH = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


class BadAnswer(ValueError):
    pass


def check_answers(questions: list[FormQuestion], answers: Any) -> dict[str, Any]:
    """The answers by question id, with defaults filled in and unanswered questions left out."""
    if not isinstance(answers, dict):
        raise BadAnswer("A form is answered with an object, by question id.")
    if unknown := answers.keys() - {question.id for question in questions}:
        raise BadAnswer(f"The form has no question called {min(unknown)!r}.")
    checked = {}
    for question in questions:
        answer = answers.get(question.id)
        answer = question.default if answer is None else answer
        blank = answer is None or answer == [] or (isinstance(answer, str) and not answer.strip())
        if blank and question.required:
            raise BadAnswer(f"{_name(question)} needs an answer.")
        if answer is not None:
            checked[question.id] = _checked(question, answer)
    return checked


def from_text(question: FormQuestion, text: str) -> Any:
    """What typed text means as an answer to this question. It still has to be checked."""
    if question.kind == "text":
        return text or None
    if not (text := text.strip()):
        return None
    match question.kind:
        case "boolean":
            return _TRUTH.get(text.lower(), text)
        case "multi_choice" if text not in (question.options or ()):
            return [part.strip() for part in text.split(",")]
        case "multi_choice":
            return [text]
        case "number":
            try:
                return loads(text)
            except ValueError:
                return text
    return text


def _checked(question: FormQuestion, answer: Any) -> Any:
    options = question.options or []
    match question.kind:
        case "text":
            fits, expected = isinstance(answer, str), "text"
        case "boolean":
            fits, expected = isinstance(answer, bool), "yes or no"
        case "number":
            fits = type(answer) is int or (type(answer) is float and math.isfinite(answer))
            expected = "a number"
        case "single_choice":
            fits, expected = answer in options, f"one of {', '.join(options)}"
        case "multi_choice":
            fits = isinstance(answer, list) and all(item in options for item in answer)
            fits = fits and len(set(answer)) == len(answer)
            expected = f"a list of {', '.join(options)}, each at most once"
    if not fits:
        raise BadAnswer(f"{_name(question)} must be {expected}.")
    return answer


def _name(question: FormQuestion) -> str:
    return f"{question.label} ({question.id})" if question.label else question.id
