"""Commands that run the agent once and store nothing."""

from typing import Any

from attrs import evolve

from langstage_lsp import __version__
from langstage_lsp.cli import exits
from langstage_lsp.cli.attendant import attended
from langstage_lsp.cli.commands.stored import reopen
from langstage_lsp.cli.input.keyboard import read_all
from langstage_lsp.cli.output.streams import err, out
from langstage_lsp.cli.session import Launch, forget, new_id
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.frames import Error, Frame

_GREETING = "Hello. Reply with one short sentence."
_VERDICTS = {
    "complete": ("OK", "{agent} loaded and finished a turn."),
    "interrupted": ("PAUSED", "{agent} paused for a decision. --repl or an editor can answer it."),
    "cancelled": ("FAIL", "The check of {agent} was stopped."),
    "error": ("FAIL", "{error}"),
}


async def message(launch: Launch) -> int:
    text, name = launch.arguments.message, launch.arguments.resume
    text = read_all() if text == "-" else text
    if not text.strip():
        raise exits.Problem("The message is empty.")
    async with launch.session(temporary=name is None) as session:
        driver = session.driver(None if name is None else reopen(session, name).id)
        async with attended(session, driver, launch.arguments, "message"):
            if pending := session.host.pending(driver.conversation):
                session.view([*pending])
                session.view.notice("The message was not sent, because a question is pending.")
                outcome = await driver.settle()
            else:
                outcome = await driver.play(text)
        if outcome == "interrupted":
            how = "--repl can answer such questions" if name is None else "--continue can answer"
            session.view.notice(f"The agent paused for a decision. {how}.")
        if name is None:
            await forget(session.host, driver.conversation)
    return exits.BY_OUTCOME[outcome]


async def selfcheck(launch: Launch) -> int:
    async with launch.host(temporary=True) as host:
        settings = host.agent.settings
        only_demo = bool(settings and not settings.source and not settings.project.graphs)
        if only_demo:
            flags = {**launch.overrides.flags, "demo": "echo"}
            host.agent.configure(evolve(launch.overrides, flags=flags))
        frames: list[Frame] = []
        conversation = new_id()
        playing = host.message(conversation, launch.arguments.message or _GREETING, frames.extend)
        outcome = await playing
        status = host.agent.status
        await forget(host, conversation)
    error = next((frame for frame in frames if isinstance(frame, Error)), Error(""))
    agent = status.agent_spec
    word, sentence = _VERDICTS[outcome]
    sentence = sentence.format(agent=agent, error=error.error)
    sentence += " No agent is configured, so this checked only the demo." if only_demo else ""
    traceback = error.traceback if launch.view.debug else None
    if launch.arguments.json:
        verdict: dict[str, Any] = {
            "type": "selfcheck",
            "ok": outcome == "complete",
            "spec": agent,
            "message": sentence,
            "version": __version__,
            "interrupt": outcome == "interrupted",
            "demo_fallback": only_demo,
        }
        out(dumps(verdict | ({"traceback": traceback} if traceback else {})) + "\n")
    else:
        err(f"{traceback or ''}{word}: {sentence}\n")
    return exits.BY_OUTCOME[outcome]


async def graph(launch: Launch) -> int:
    async with launch.host(temporary=True) as host:
        drawn = await host.graph()
    out(f"{dumps(drawn) if launch.arguments.json else drawn.mermaid.rstrip()}\n")
    return exits.OK
