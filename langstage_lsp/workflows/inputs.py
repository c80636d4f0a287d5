"""Reads a workflow's input from files and programs. Nothing here writes to a working tree."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from langstage_lsp.processes import kill_tree
from langstage_lsp.workflows.workflow import MAX_INPUT_BYTES, BadInput
from langstage_lsp.workspace.tree import is_secret

_SECONDS = 120
_TOO_LARGE = f"is over {MAX_INPUT_BYTES // 2**20} MB, which is more than a workflow takes"
# A user's own settings must not change the format, or run a program.
_GIT = ("git", "--no-optional-locks", "-c", "core.quotePath=false", "-c", "core.fsmonitor=false")
_DIFF = (
    *("-c", "diff.autoRefreshIndex=false", "-c", "diff.suppressBlankEmpty=false", "diff"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
)
_KEYS = (".pem", ".key", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc")


class Changes(NamedTuple):
    """`left_out` names the changed files that may hold secrets."""

    diff: str
    left_out: list[str]


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_INPUT_BYTES:
        raise BadInput(f"{path} {_TOO_LARGE}.")
    if b"\0" in data:
        raise BadInput(f"{path} is not UTF-8 text.")
    if not (text := _text(data)).strip():
        raise BadInput(f"{path} is empty.")
    return text


async def output(*command: str, folder: Path, env: Mapping[str, str] = {}) -> str:
    """A program's standard output. No shell reads the command."""
    name, pipe = command[0], asyncio.subprocess.PIPE
    environment = {k: v for k, v in os.environ.items() if k != "LANGSTAGE_SOCKET"} | dict(env)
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
            raise BadInput(f"`{name}` cannot be run: {why}.") from None
        assert process.stdout
        try:
            async with asyncio.timeout(_SECONDS):
                try:
                    await process.stdout.readexactly(MAX_INPUT_BYTES + 1)
                    raise BadInput(f"The output of `{name}` {_TOO_LARGE}.")
                except asyncio.IncompleteReadError as ended:
                    data = ended.partial
                code = await process.wait()
        except TimeoutError:
            raise BadInput(f"`{name}` did not finish within {_SECONDS} s.") from None
        finally:
            if process.returncode is None:
                kill_tree(process.pid)
                await process.communicate()
        errors.seek(0)
        if code:
            raise BadInput(f"`{name}` failed with code {code}: {_text(errors.read(2000)).strip()}")
    return _text(data)


async def repository(folder: Path) -> Path:
    top = await output(*_GIT, "rev-parse", "--show-toplevel", folder=folder)
    return Path(top.removesuffix("\n"))


async def staged_diff(root: Path, env_file: Path | None) -> Changes:
    return await _diff(root, "--cached", env_file, {})


async def working_diff(root: Path, base: str | None, env_file: Path | None) -> Changes:
    """Since HEAD, or since it left `base`, with the files that git does not know yet."""
    since = await (_fork_point(root, base) if base else _head(root))
    listed = await output(*_GIT, "ls-files", "--others", "--exclude-standard", "-z", folder=root)
    index = await output(*_GIT, "rev-parse", "--git-path", "index", folder=root)
    with tempfile.TemporaryDirectory() as scratch:
        # New files are announced to a copy of the index, so that one diff has them all.
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(root / index.removesuffix("\n"), Path(scratch, "index"))
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        if listed:
            nested = [name for name in listed.split("\0") if name.endswith("/")]  # repositories
            add = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={scratch}", "add", "-N")
            await output(*_GIT, *add, "--ignore-removal", *_all_but(nested), folder=root, env=env)
        return await _diff(root, since, env_file, env)


async def _diff(root: Path, since: str, env_file: Path | None, env: Mapping[str, str]) -> Changes:
    diff = partial(output, *_GIT, *_DIFF, since, folder=root, env=env)
    secret = [
        name
        for name in (await diff("--name-only", "--no-renames", "-z", "--")).split("\0")
        if is_secret(Path(name).name) or name.endswith(_KEYS) or root / name == env_file
    ]
    return Changes(await diff(*_all_but(secret)), secret)


def _all_but(names: list[str]) -> list[str]:
    return ["--", ".", *(f":(exclude,literal){name}" for name in names)]


async def _head(root: Path) -> str:
    try:
        found = await output(*_GIT, "rev-parse", "--verify", "HEAD", folder=root)
    except BadInput:  # before the first commit, everything is new
        found = await output(*_GIT, "hash-object", "-t", "tree", "--stdin", folder=root)
    return found.strip()


async def _fork_point(root: Path, base: str) -> str:
    try:
        found = await output(*_GIT, "merge-base", "--end-of-options", base, "HEAD", folder=root)
    except BadInput:
        raise BadInput(
            f"`{base}` is not a branch or commit that shares history with HEAD."
        ) from None
    return found.strip()


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
