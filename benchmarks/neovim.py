"""Times the Neovim plugin in a real Neovim, with a screen attached, against the real server.

Run: python -m benchmarks.neovim [part ...]
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from clients.neovim.tests.editor import REPO, Editor, environment, nvim_path

RUNS = 3

# A timer that is due every millisecond. The main loop was busy for as long as it is late.
WATCH_LOOP = """
local last = vim.uv.hrtime()
_G.events, _G.longest, _G.timer = {}, 0, vim.uv.new_timer()
_G.timer:start(1, 1, vim.schedule_wrap(function()
  _G.longest, last = math.max(_G.longest, vim.uv.hrtime() - last), vim.uv.hrtime()
end))
"""
CHAT_ENDS_WITH = """
local lines = vim.api.nvim_buf_get_lines(vim.fn.bufnr("langstage://chat"), -6, -1, false)
local text = table.concat(lines)
return text:find(..., 1, true) and not text:find("Working")
"""
ALL_DRAWN = 'return not next(require("langstage.ui.panel").conversation.transcript.dirty)'
TURN_ENDED = 'return vim.iter(_G.events):any(function(e) return e[1] == "LangStageTurnEnd" end)'


def timed(editor, act, *conditions):
    """Milliseconds until the conditions hold and are on the screen, and the longest block."""
    editor.lua(WATCH_LOOP)
    began = time.perf_counter()
    act()
    for condition in conditions:
        editor.until(partial(editor.lua, *condition), pause=0.002)
    editor.nvim.command("redraw")
    took = time.perf_counter() - began
    time.sleep(0.05)  # for the timer to come due once more
    return took * 1e3, editor.lua("_G.timer:close(); return _G.longest") / 1e6


def turn(editor, command, ending="FINIS"):
    return timed(editor, lambda: editor.run(command), [TURN_ENDED], [CHAT_ENDS_WITH, ending])


def report(name, samples):
    took, longest = map(statistics.median, zip(*samples, strict=True))
    print(f"| {name} | {took:,.0f} ms | {longest:,.0f} ms |", flush=True)


@contextmanager
def start(root):
    editor = Editor(root, root.parent / "home")
    try:
        yield blank(editor)
    finally:
        editor.quit()


def blank(editor):
    editor.run("new")
    editor.sees("Write to your agent")
    return editor


def store(root, lines):
    """Fills the workspace from the terminal, which is quicker."""
    repl = [sys.executable, "-m", "langstage_lsp", "--repl"]
    options = {"cwd": root, "env": environment(root.parent / "home"), "capture_output": True}
    subprocess.run(repl, input="\n".join(lines).encode(), check=True, **options)


def replies(root):
    messages = {
        f"20,000 tokens of {shape}, {pace}": f"{shape} 20000 {pace}"
        for shape in ("markdown", "paragraph")
        for pace in ("streamed", "at once")
    }
    messages |= {f"A tool result of {size} MB": f"fetch {size * 10**6}" for size in (1, 10)}
    messages |= {f"{size:,} tool calls in a turn": f"calls {size}" for size in (100, 1_000)}
    with start(root) as editor:
        for name, message in messages.items():
            report(name, [turn(blank(editor), f"send {message}") for _ in range(RUNS)])


def history(root):
    for size in (200, 2_000):
        store(root, [f"calls 1 of {size}."] * size)
        end, retrying = [CHAT_ENDS_WITH, "FINIS"], []
        for how_far, conditions in {"their end": [end], "all": [end, [ALL_DRAWN]]}.items():
            opening = []
            for _ in range(RUNS):
                with start(root) as editor:
                    editor.run(f"switch of {size}.")
                    editor.question()
                    opening.append(timed(editor, partial(editor.answer, 1), *conditions))
                    editor.until(partial(editor.lua, ALL_DRAWN))
                    retrying.append(turn(editor, "retry"))
                    assert editor.chat().count("✓ fetch") == size
            report(f"Open {size:,} turns with a tool call each, and draw {how_far}", opening)
        report(f"Retry the last of {size:,} turns", retrying)


def picker(root):
    for size, more in ((100, 100), (1_000, 900)):
        store(root, ["paragraph 1", ":new"] * more)
        with start(root) as editor:
            samples = []
            for _ in range(RUNS):
                shown = ["return _G.asked ~= nil"]
                samples.append(timed(editor, partial(editor.run, "switch"), shown))
                assert len(editor.question()["labels"]) == size
                editor.answer(None)
            report(f"The picker, with {size:,} conversations", samples)


def diffs(root):
    for size in (2_000, 20_000):
        (root / "values.txt").write_text("".join(f"value_{n} = {n}\n" for n in range(size)))
        card, view = [], []
        with start(root) as editor:
            for _ in range(RUNS):
                card.append(turn(blank(editor), f"send rewrite {size}", "approve"))
                view.append(timed(editor, partial(editor.run, "diff"), ["return vim.wo.diff"]))
                editor.keys(":quit!<CR>")
                editor.until(lambda: len(editor.nvim.tabpages) == 1)
        report(f"An approval that changes every other line of {size:,}", card)
        report(f"Its diff view, with {size:,} lines", view)


def files(root):
    for size in (5_000, 50_000):
        for number in range(size):
            (root / str(number // 100)).mkdir(exist_ok=True)
            (root / str(number // 100) / f"file_{number}.txt").touch()
        samples = []
        for _ in range(RUNS):
            with start(root) as editor:
                time.sleep(1)  # the user types a few words first
                menu = ["return vim.fn.pumvisible() == 1"]
                samples.append(timed(editor, partial(editor.keys, "@file_42"), menu))
                editor.keys("<C-e><C-u>")
        report(f"The first `@` completion, with {size:,} files", samples)


def start_up(root):
    times = []
    for run in range(21):
        log = root / f"start-up-{run}.log"
        plugin = ["-u", "NORC", "--cmd", f"set rtp^={REPO}"]
        command = [nvim_path(), "--headless", "-i", "NONE", *plugin, "--startuptime", log, "+quit"]
        subprocess.run(command, env=environment(root.parent / "home"), check=True)
        found = re.findall(r"([\d.]+) +[\d.]+: sourcing .*plugin/langstage.lua", log.read_text())
        times.append(sum(map(float, found)))
    assert min(times) > 0
    print(f"| Added to start-up | {statistics.median(times):.2f} ms | |")


def main():
    parts = {part.__name__: part for part in (replies, history, picker, diffs, files, start_up)}
    print("| Median | Until it is shown | Longest block of the main loop |")
    print("| --- | --- | --- |")
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve() / "project"
            root.mkdir()
            shutil.copy(REPO / "benchmarks/agents/for_neovim.py", root / "agent.py")
            (root / "langstage.toml").write_text('[agent]\nspec = "agent.py:graph"\n')
            parts[name](root)


if __name__ == "__main__":
    main()
