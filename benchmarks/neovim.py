"""Times the Neovim plugin in a real Neovim, with a screen attached, against the real server.

Run: python benchmarks/neovim.py
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "clients/neovim/tests"))
from editor import PLUGIN, Editor, environment, nvim_path

TOKENS = 20_000
TURNS = 1_000

AGENT = r'''
import asyncio
import itertools

from langchain.agents import create_agent
from langchain_core.messages import AIMessage

from tests.agents.scripted import Scripted, call

SECTION = """## A heading

Some **bold** prose with `code` and a [link](https://example.com), long enough to wrap in a narrow
split, as a model writes it.

- one item
- another item

```python
def double(number):
    return number * 2
```

"""


def look(path: str) -> str:
    """Reads a file."""
    return "a line of the file\n" * 5


def reply(messages):
    last = messages[-1]
    if last.type == "tool":
        return SECTION
    shape, count, *_ = last.text.split()
    if shape == "markdown":
        return SECTION * (int(count) // len(SECTION.split()) + 1)
    if shape == "paragraph":
        return "word " * int(count)
    return AIMessage("", tool_calls=[call("look", f"call{next(ids)}", path="a.py")])


ids = itertools.count()


class Paced(Scripted):
    """Sends up to 4,000 tokens a second, unless the message asks for all of them at once."""

    async def _astream(self, messages, *args, **kwargs):
        count = itertools.count(1)
        async for chunk in super()._astream(messages, *args, **kwargs):
            yield chunk
            if next(count) % 20 == 0 and "streamed" in messages[-1].text:
                await asyncio.sleep(0.005)


graph = create_agent(Paced(reply=reply), [look])
'''

# A timer that is due every millisecond. The main loop was busy for as long as it is late. CPU time
# is taken too, because on a loaded machine the clock also counts waiting for a core.
WATCH_LOOP = """
local function cpu()
  local usage = vim.uv.getrusage()
  return (usage.utime.sec + usage.stime.sec) * 1e3 + (usage.utime.usec + usage.stime.usec) / 1e3
end
local clock, used = vim.uv.hrtime() / 1e6, cpu()
_G.worst, _G.timer = { 0, 0 }, vim.uv.new_timer()
_G.timer:start(1, 1, vim.schedule_wrap(function()
  local now, spent = vim.uv.hrtime() / 1e6, cpu()
  _G.worst = { math.max(_G.worst[1], now - clock), math.max(_G.worst[2], spent - used) }
  clock, used = now, spent
end))
"""

TURNS_ENDED = """
return #vim.tbl_filter(function(event) return event[1] == "LangStageTurnEnd" end, _G.events)
"""


def start(root, home):
    editor = Editor(root, home)
    editor.run("new")
    editor.sees("Write to your agent")
    return editor


def take_turn(editor, message):
    editor.lua("_G.events = {}")
    editor.run(f"send {message}")
    editor.until(lambda: editor.lua(TURNS_ENDED))


def stream(root, home, shape, pace):
    editor = start(root, home)
    editor.lua(WATCH_LOOP)
    take_turn(editor, f"{shape} {TOKENS} {pace}")
    time.sleep(0.2)
    clock, cpu = editor.lua("_G.timer:close(); return _G.worst")
    assert len(editor.chat().split()) >= TOKENS
    editor.quit()
    print(f"{TOKENS:,} tokens, {shape}, {pace}: longest block {clock:.1f} ms ({cpu:.1f} ms of CPU)")


def open_long(root, home):
    editor = start(root, home)
    for turn in range(TURNS):
        take_turn(editor, f"turn {turn}")
    editor.quit()
    times = []
    for _ in range(5):
        editor = start(root, home)
        editor.run("switch turn 0")
        editor.question()
        began = time.perf_counter()
        editor.answer(1)
        buffer = editor.nvim.buffers[editor.buffer("chat")]
        while len(buffer) < TURNS:
            time.sleep(0.002)
        editor.nvim.command("redraw")
        times.append(time.perf_counter() - began)
        assert editor.chat().count("✓ look") == TURNS
        lines = len(buffer)
        editor.quit()
    median = statistics.median(times) * 1000
    print(f"opening {TURNS:,} turns with a tool call each ({lines:,} lines): {median:.0f} ms")


def start_up(home):
    times = []
    for run in range(21):
        log = home / f"start-up-{run}.log"
        plugin = ["-u", "NORC", "--cmd", f"set rtp^={PLUGIN.parents[1]}"]
        command = [nvim_path(), "--headless", "-i", "NONE", *plugin, "--startuptime", log, "+quit"]
        subprocess.run(command, env=environment(home), check=True)
        found = re.findall(r"([\d.]+) +[\d.]+: sourcing .*plugin/langstage.lua", log.read_text())
        times.append(sum(map(float, found)))
    assert min(times) > 0
    print(f"added to start-up: {statistics.median(times):.2f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder:
        root, home = Path(folder).resolve() / "project", Path(folder) / "home"
        root.mkdir()
        home.mkdir()
        (root / "agent.py").write_text(AGENT)
        (root / "langstage.toml").write_text('[agent]\nspec = "agent.py:graph"\n')
        start_up(home)
        for shape in ("markdown", "paragraph"):
            for pace in ("streamed", "at once"):
                stream(root, home, shape, pace)
        open_long(root, home)


if __name__ == "__main__":
    main()
