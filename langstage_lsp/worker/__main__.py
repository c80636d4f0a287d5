"""The worker's start-up and exit."""

import asyncio
import atexit
import sys
import traceback

from langstage_lsp.startup import importing, without_its_package
from langstage_lsp.worker.channel import Channel
from langstage_lsp.worker.loop import new_loop


def main(channel: Channel) -> None:
    with importing(without=("httpx._main",)):  # httpx's command line
        # Done before the front names the agent, and before the workspace could shadow anything.
        # LangChain takes one type from each of these, and their packages are a fifth of the start.
        with (
            without_its_package("langgraph_sdk.auth.types"),
            without_its_package("langsmith.types.run_select_field"),
        ):
            from langstage_lsp.worker.graph import sync_middleware
            from langstage_lsp.worker.service import Service

        sync_middleware.allow()
        loop = new_loop()
        service = Service(channel, loop)
        service.load(channel.wait_for_load())
    asyncio.set_event_loop(loop)
    loop.run_until_complete(service.serve())


if __name__ == "__main__":
    code, channel = 0, Channel()
    try:
        main(channel)
    except SystemExit as request:
        code = request.code if isinstance(request.code, int) else 1
    except BaseException:
        traceback.print_exc()
        code = 1
    # A normal exit would wait for the agent's threads, which may never end.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    channel.exit(code)
