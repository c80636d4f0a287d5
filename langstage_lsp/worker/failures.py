"""Describes the agent's exceptions to its author."""

import traceback
from collections.abc import Collection

from langstage_lsp.protocol.agents import Failure
from langstage_lsp.protocol.frames import Error
from langstage_lsp.protocol.values import readable


class AgentError(Exception):
    """Its message is the whole story, so it is shown with no type and no traceback."""


def run_error(error: BaseException) -> Error:
    if isinstance(error, AgentError):
        return Error(_one_line(str(error)))
    return Error(_headline(error), readable("".join(traceback.format_exception(error))))


def load_failure(error: BaseException, own_files: Collection[str]) -> Failure:
    """Names the last line of the user's own code that led to the error."""
    described = run_error(error)
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [f"{file}:{line}: " for file, line in places if file in own_files]
    return Failure(readable(own[-1] if own else "") + described.error, described.traceback)


def _headline(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    message = _one_line(str(traceback.TracebackException.from_exception(error)))
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _one_line(text: str) -> str:
    return readable(" ".join(text.split()))
