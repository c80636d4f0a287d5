"""A deep agent that asks before it edits `retry.py` on disk."""

from pathlib import Path

from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend
from scripted import call
from tool_users import calling

CHANGE = {"old_string": "    return 1\n", "new_string": "    return 2**attempt\n"}

graph = create_deep_agent(
    calling(call("edit_file", "e", file_path="/retry.py", **CHANGE)),
    backend=FilesystemBackend(root_dir=Path.cwd(), virtual_mode=True),
    interrupt_on={"edit_file": True},
)
