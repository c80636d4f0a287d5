"""Where the socket lives, and how it is bound and dialled. Windows gets a named pipe."""

import asyncio
import contextlib
import os
import secrets
import socket
import stat
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path

from langstage_lsp.storage.folders import file_name, make_private

VARIABLE = "LANGSTAGE_SOCKET"
_PIPES = "\\\\.\\pipe\\"
_LONGEST_PATH = 100  # of sockaddr_un: 104 bytes on macOS, 108 on Linux

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Accept = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class Unusable(OSError):
    """Trying again will not help."""


def fresh_path() -> str:
    """Short whatever the workspace is, and never the same for two editors."""
    return str(_private_folder() / f"{secrets.token_hex(8)}.sock")


def pipe_name(path: str) -> str:
    if path.startswith(_PIPES):
        return path
    return f"{_PIPES}langstage-{file_name(os.path.normcase(os.path.abspath(path)))}"


def identity(path: str) -> object:
    """Differs for each socket that is bound at the path. None while there is none."""
    if sys.platform == "win32":
        return path
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns


if sys.platform == "win32":

    def _private_folder() -> Path:
        return Path(tempfile.gettempdir(), "langstage-lsp")

    def prepare(path: str) -> None:
        """A pipe has no folder."""

    async def bind(path: str, accept: Accept) -> Callable[[], None]:
        def protocol() -> asyncio.StreamReaderProtocol:
            return asyncio.StreamReaderProtocol(asyncio.StreamReader(), accept)

        try:
            (server,) = await _proactor().start_serving_pipe(protocol, pipe_name(path))
        except PermissionError:  # only the first instance of a pipe may be made
            raise Unusable("another run is using it") from None
        return server.close

    async def dial(path: str) -> Streams:
        loop, reader = _proactor(), asyncio.StreamReader()
        protocol = asyncio.StreamReaderProtocol(reader)
        transport, _ = await loop.create_pipe_connection(lambda: protocol, pipe_name(path))
        assert isinstance(transport, asyncio.WriteTransport)
        return reader, asyncio.StreamWriter(transport, protocol, reader, loop)

    def _proactor() -> asyncio.ProactorEventLoop:
        loop = asyncio.get_running_loop()
        assert isinstance(loop, asyncio.ProactorEventLoop)
        return loop

else:
    import fcntl

    def _private_folder() -> Path:
        """Anyone can take a name in /tmp first, so the usual one is used only if it is ours."""
        parent = Path(os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir())
        folder = parent / f"langstage-{os.getuid()}"
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, exist_ok=True)
            status = folder.lstat()
            if status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700:
                return folder
        return Path(tempfile.mkdtemp(prefix="langstage-"))

    def prepare(path: str) -> None:
        make_private(Path(path).parent)

    async def bind(path: str, accept: Accept) -> Callable[[], None]:
        """Replaces a stale socket, and never a live one. Returns the function that unbinds."""
        prepare(path)
        with contextlib.ExitStack() as on_failure:
            listener = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            async with _alone_in(os.path.dirname(path)):
                with _shortened(path) as short:
                    _remove_stale(path, short)
                    listener.bind(short)
                os.chmod(path, 0o600)  # nobody can connect before it listens
                listener.listen()
            on_failure.pop_all()
        ours = identity(path)
        server = await asyncio.start_unix_server(accept, sock=listener)

        def unbind() -> None:
            if identity(path) == ours:
                os.unlink(path)
            server.close()

        return unbind

    async def dial(path: str) -> Streams:
        _require_our_socket(path)
        with _shortened(path) as short:
            return await asyncio.open_unix_connection(short)

    def _require_our_socket(path: str) -> None:
        status = os.lstat(path)
        if not stat.S_ISSOCK(status.st_mode):
            raise Unusable("it is not a socket")
        if status.st_uid != os.getuid():
            raise Unusable("it belongs to another user")

    def _remove_stale(path: str, short: str) -> None:
        with contextlib.suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
            _require_our_socket(path)
            probe.setblocking(False)
            try:
                with contextlib.suppress(BlockingIOError):  # live, with a full backlog
                    probe.connect(short)
            except ConnectionRefusedError:
                os.unlink(path)
            else:
                raise Unusable("another run is using it")

    @contextlib.asynccontextmanager
    async def _alone_in(folder: str) -> AsyncIterator[None]:
        """Or one run could take another's socket, bound and not yet listening, for a stale one."""
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            for _ in range(100):  # a shared folder may be locked by a stranger, for good
                with contextlib.suppress(OSError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                await asyncio.sleep(0.01)
            yield
        finally:
            os.close(descriptor)

    @contextlib.contextmanager
    def _shortened(path: str) -> Iterator[str]:
        """A path that is too long for a socket's address is reached through a link."""
        if len(os.fsencode(path)) <= _LONGEST_PATH:
            yield path
            return
        with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
            os.symlink(os.path.dirname(path), link := os.path.join(scratch, "to"))
            yield os.path.join(link, os.path.basename(path))


def resolved(path: str, folder: Path) -> str:
    return path if path.startswith(_PIPES) else str(folder / os.path.expanduser(path))
