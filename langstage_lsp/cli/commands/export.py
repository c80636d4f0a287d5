"""A conversation as a markdown document."""

from langstage_lsp.cli import exits
from langstage_lsp.cli.commands.stored import find
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.session import Launch
from langstage_lsp.display import one_line
from langstage_lsp.document.history import History
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.codec import dumps


async def export(launch: Launch) -> int:
    async with launch.host() as host:
        summary = find(host, launch.arguments.name)
        frames = host.transcript(summary.id)
    if launch.arguments.json:
        out("".join(f"{dumps(frame)}\n" for frame in frames))
    else:
        out(markdown(summary.title, frames))
    return exits.OK


def markdown(title: str, frames: list[f.Frame]) -> str:
    history = History(f"# {one_line(title)}", archive=True)
    history.add(frames)
    return f"{history.text}\n"
