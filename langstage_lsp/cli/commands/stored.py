"""The stored conversations: finding, listing, continuing, renaming and deleting them."""

import contextlib
from collections import Counter
from datetime import datetime

from attrs import evolve

from langstage_lsp.cli import exits
from langstage_lsp.cli.output.streams import err, out
from langstage_lsp.cli.session import Launch, Session
from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import Overrides, resolve
from langstage_lsp.conversations.host import Host
from langstage_lsp.display import one_line
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.params import Summary

_SHORT_ID = 8
_MAX_TITLE = 200


async def list_(launch: Launch) -> int:
    async with launch.host() as host:
        summaries = host.conversations()
    if launch.arguments.json:
        out("".join(f"{dumps(summary)}\n" for summary in summaries))
    elif summaries:
        out(f"{listing(summaries)}\n")
    else:
        err("This workspace has no conversations yet.\n")
    return exits.OK


async def rename(launch: Launch) -> int:
    async with launch.host() as host:
        retitle(host, find(host, launch.arguments.name).id, launch.arguments.title)
    return exits.OK


async def delete(launch: Launch) -> int:
    async with launch.host() as host:
        summary = find(host, launch.arguments.name, loosely=False)
        await host.delete(summary.id)
    err(f"Deleted {one_line(summary.title)}\n")
    return exits.OK


def listing(summaries: list[Summary]) -> str:
    starts = Counter(summary.id[:_SHORT_ID] for summary in summaries)
    return "\n".join(
        f"{one_line(each.id[:_SHORT_ID] if starts[each.id[:_SHORT_ID]] == 1 else each.id):8}  "
        f"{datetime.fromtimestamp(each.updated_at / 1000):%Y-%m-%d %H:%M}  "
        f"{each.state:7}  {one_line(each.title)}"
        for each in summaries
    )


def retitle(host: Host, conversation: str, title: str) -> None:
    if not 1 <= len(title.strip()) <= _MAX_TITLE:
        raise exits.Problem(f"A title has 1 to {_MAX_TITLE} characters.")
    host.rename(conversation, title.strip())


def find(host: Host, name: str | None, loosely: bool = True) -> Summary:
    """By id, title, the start of an id or, `loosely`, part of a title. No name means the latest."""
    summaries = host.conversations()
    if not summaries:
        raise exits.Problem("This workspace has no conversations yet.")
    if not name and loosely:
        return summaries[0]
    name = name or ""
    folded = name.casefold()
    for matches in (
        [each for each in summaries if each.id == name],
        [each for each in summaries if each.title.casefold() == folded],
        [each for each in summaries if len(name) >= 4 and each.id.startswith(name)],
        [each for each in summaries if loosely and folded in each.title.casefold()],
    ):
        if len(matches) > 1:
            raise exits.Problem(f"Several conversations match {name!r}:\n{listing(matches)}")
        if matches:
            return matches[0]
    raise exits.Problem(f"No conversation is called {name!r}. `langstage-lsp list` shows them.")


def reopen(session: Session, name: str) -> Summary:
    """Finds a conversation to continue, and sees to it that its own agent does so."""
    host, flags = session.host, session.overrides.flags
    named_agent = flags.get("agent_spec") or flags.get("demo")
    summary = find(host, name)
    if named_agent and not name:
        own = (each for each in host.conversations() if is_loaded(session, each.agent_spec))
        summary = next(own, summary)
    if is_loaded(session, label := summary.agent_spec) or label is None:
        return summary
    # A model's name looks like `module:name`, so only what is surely a spec is loaded unasked.
    graphs = host.agent.settings.project.graphs if host.agent.settings else {}
    is_file = "://" not in label and (".py:" in label or label.endswith(".py"))
    if named_agent or not (is_file or label in graphs or label.startswith("langstage_lsp.demo.")):
        raise exits.Problem(
            f"That conversation belongs to {label}. Name that agent to continue it."
        )
    host.agent.configure(_naming(session.overrides, label))
    return summary


def is_loaded(session: Session, label: str | None) -> bool:
    """One file can be spelled in several ways."""
    agent = session.host.agent
    if label and label != agent.label and agent.settings and agent.settings.source:
        with contextlib.suppress(ConfigError):
            source = resolve(_naming(session.overrides, label)).source
            return source is not None and source.target == agent.settings.source.target
    return label == agent.label


def _naming(overrides: Overrides, spec: str) -> Overrides:
    return evolve(overrides, flags={**overrides.flags, "agent_spec": spec, "demo": None})
