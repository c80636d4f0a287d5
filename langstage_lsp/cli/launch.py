"""Runs one command. It imports little, so that the worker gets a head start."""

import asyncio
import contextlib
import gc
import pkgutil
import signal
from argparse import Namespace

from langstage_lsp.cli import exits
from langstage_lsp.cli.output import streams
from langstage_lsp.conversations.spawn import Process


def launch(arguments: Namespace) -> int:
    streams.prepare()
    with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
        return asyncio.run(_run(arguments))
    return exits.STOPPED


async def _run(arguments: Namespace) -> int:
    view = None
    with streams.agent_prints(lambda text: view.notice(text) if view else streams.err(text)):
        spare = await Process.start() if arguments.command.runs_agent else None
        from langstage_lsp.cli.session import Launch, choose_view
        from langstage_lsp.config.files import ConfigError
        from langstage_lsp.conversations.supervisor import AgentFailed
        from langstage_lsp.protocol.refusals import Refusal

        view = choose_view(arguments)
        handler = pkgutil.resolve_name(arguments.command.handler)
        gc.freeze()
        gc.enable()
        command: asyncio.Task[int] = asyncio.create_task(handler(Launch(arguments, spare, view)))
        failures: list[OSError] = []
        streams.broken.connect(failures.append)
        streams.broken.connect(lambda _: command.cancel())
        loop = asyncio.get_running_loop()
        for ending in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
            if signal.getsignal(ending) is not signal.SIG_IGN:  # as it is under nohup
                signal.signal(ending, lambda *_: loop.call_soon_threadsafe(command.cancel))
        code = exits.FAILED
        try:
            code = await command
        except asyncio.CancelledError:
            code = exits.OK if failures else exits.STOPPED
        except AgentFailed as failed:
            view.problem(failed.failure.message, failed.failure.traceback)
        except (exits.Problem, Refusal, ConfigError) as problem:
            view.problem(str(problem))
        finally:
            if spare:
                spare.release()
    # A reader that has had enough, such as `head`, is no failure. A full disk is.
    if failures and not isinstance(failures[0], BrokenPipeError):
        streams.err(f"error: The output could not be written: {failures[0].strerror}.\n")
        return exits.FAILED
    return code
