"""`rules`: the actions that are allowed without asking."""

from langstage_lsp.cli import exits
from langstage_lsp.cli.output.streams import err, out
from langstage_lsp.cli.output.text import exact
from langstage_lsp.cli.session import Launch
from langstage_lsp.conversations.host import Host
from langstage_lsp.protocol.codec import dumps

NONE = "There are no rules: every action that needs approval is asked."


async def rules(launch: Launch) -> int:
    async with launch.host() as host:
        if launch.arguments.revoke is not None:
            err(f"{revoke(host, launch.arguments.revoke)}\n")
        elif launch.arguments.json:
            out("".join(f"{dumps(rule)}\n" for rule in host.library.rules.all()))
        elif text := listing(host):
            out(f"{text}\n")
        else:
            err(f"{NONE}\n")
    return exits.OK


def listing(host: Host) -> str:
    titles = {summary.id: summary.title for summary in host.conversations()}
    rows = []
    for rule in host.library.rules.all():
        title = titles.get(rule.conversation_id or "")
        where = "this workspace" if rule.scope == "workspace" else f'the conversation "{title}"'
        rows.append(f"{rule.id}  {exact(rule.description)}, in {where}")
    return "\n".join(rows)


def revoke(host: Host, id: str) -> str:
    """Returns a sentence on what was revoked."""
    rule = next((rule for rule in host.library.rules.all() if rule.id == id), None)
    if rule is None:
        raise exits.Problem(f"No rule has the id {id!r}.")
    host.library.rules.revoke(id)
    return f"Revoked: {rule.description}"
