"""Reads a workflow's input from files and programs. Nothing here writes to a working tree."""

import asyncio
import os
import tempfile
from pathlib import Path

from langstage_lsp.processes import kill_tree
from langstage_lsp.workflows.workflow import MAX_INPUT_BYTES
from langstage_lsp.workspace.files import FileProblem, with_lf

_SECONDS = 120
_TOO_LARGE = f"is over {MAX_INPUT_BYTES // 2**20} MB, which is more than a workflow takes"


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise FileProblem(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_INPUT_BYTES:
        raise FileProblem(f"{path} {_TOO_LARGE}.")
    if b"\0" in data:
        raise FileProblem(f"{path} is not UTF-8 text.")
    if not (text := _text(data)).strip():
        raise FileProblem(f"{path} is empty.")
    return text


async def output(*command: str, folder: Path) -> str:
    """A program's standard output. No shell reads the command."""
    name, pipe = command[0], asyncio.subprocess.PIPE
    environment = {k: v for k, v in os.environ.items() if k != "LANGSTAGE_SOCKET"}
    with tempfile.TemporaryFile() as errors:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=folder,
                env=environment,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=pipe,
                stderr=errors,
            )
        except OSError as error:
            why = "it is not installed, or not on PATH" if error.filename == name else error
            raise FileProblem(f"`{name}` cannot be run: {why}.") from None
        assert process.stdout
        try:
            async with asyncio.timeout(_SECONDS):
                try:
                    await process.stdout.readexactly(MAX_INPUT_BYTES + 1)
                    raise FileProblem(f"The output of `{name}` {_TOO_LARGE}.")
                except asyncio.IncompleteReadError as ended:
                    data = ended.partial
                code = await process.wait()
        except TimeoutError:
            raise FileProblem(f"`{name}` did not finish within {_SECONDS} s.") from None
        finally:
            if process.returncode is None:
                kill_tree(process.pid)
                await process.communicate()
        errors.seek(0)
        if code:
            raise FileProblem(
                f"`{name}` failed with code {code}: {_text(errors.read(2000)).strip()}"
            )
    return _text(data)


def _text(data: bytes) -> str:
    return with_lf(data.decode("utf-8-sig", errors="replace"))
