"""Drives a real Neovim with the plugin, the way a user does."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import pynvim

PLUGIN = Path(__file__).resolve().parents[1]
REPO = PLUGIN.parents[1]
TIMEOUT = 60

# Stands where a user's picker and notification plugins do.
USER_INTERFACE = """
_G.notices, _G.events = {}, {}
vim.notify = function(message) table.insert(_G.notices, message) end
vim.ui.select = function(items, options, done)
  local labels = vim.tbl_map(options.format_item or tostring, items)
  _G.asked = { prompt = options.prompt, labels = labels }
  _G.answer = function(index) done(items[index], index) end
end
vim.ui.input = function(options, done)
  _G.asked, _G.answer = { prompt = options.prompt, default = options.default or "" }, done
end
vim.api.nvim_create_autocmd("User", { pattern = "LangStage*", callback = function(event)
  table.insert(_G.events, { event.match, event.data })
end })
"""


@cache
def nvim_path():
    if "LANGSTAGE_NVIM" in os.environ:
        return os.environ["LANGSTAGE_NVIM"]
    folder = subprocess.check_output([REPO / "scripts/tool", "nvim"], text=True)
    return folder.strip() + "/nvim"


def environment(home):
    """A user with nothing set up, whose files are all under `home`."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("LANGSTAGE_", "VIRTUAL_ENV"))}
    folders = {f"XDG_{n}_HOME": str(home / n.lower()) for n in ("CONFIG", "DATA", "STATE", "CACHE")}
    return kept | folders | {"LANGSTAGE_STATE_DIR": str(home / "server"), "PYTHONPATH": str(REPO)}


class Editor:
    def __init__(self, root, home, *, options=None, trusted=True, env=None, init=None):
        self.root = root
        variables = [f"{k}={v}" for k, v in (environment(home) | (env or {})).items()]
        start = ["-u", init] if init else ["-u", "NORC", "--cmd", f"set rtp^={PLUGIN}"]
        nvim = [nvim_path(), "--embed", "-n", "-i", "NONE", *start]
        # Through sh, because env would take a program's path with "=" in it for a variable.
        clean = ["env", "-i", *variables, "/bin/sh", "-c", 'exec "$@"', "sh"]
        self.nvim = pynvim.attach("child", argv=[*clean, *map(str, nvim)])
        self.nvim.api.set_current_dir(str(root))
        self.nvim.ui_attach(160, 60, ext_linegrid=True)
        self.until(lambda: self.nvim.vvars["vim_did_enter"])
        self.nvim.vars["langstage"] = {"python": sys.executable} if options is None else options
        self.lua(USER_INTERFACE)
        if trusted:
            self.lua('require("langstage.storage").set(..., "trusted", true)', str(root))
        self.closed = False

    def quit(self):
        if self.closed:
            return
        self.closed = True
        self.nvim.input("<C-\\><C-n>")
        errors = self.nvim.vvars["errmsg"]
        with suppress(EOFError):
            self.nvim.quit()
        self.nvim.close()
        assert errors == ""

    def lua(self, code, *arguments):
        return self.nvim.exec_lua(code, *arguments)

    def run(self, subcommand):
        self.nvim.command(f"LangStage {subcommand}")

    def keys(self, keys):
        """Neovim handles pending keys before the next request."""
        self.nvim.input(keys)

    def press_stop(self):
        """As input, Ctrl-C becomes an interrupt if it comes just as Neovim is busy elsewhere."""
        self.nvim.feedkeys("\x03", "t", False)

    def until(self, condition, pause=0.02):
        deadline = time.monotonic() + TIMEOUT
        while not (result := condition()):
            assert time.monotonic() < deadline, f"timed out:\n{self.screen()}\n{self.notices()}"
            time.sleep(pause)
        return result

    def text(self, name):
        return "\n".join(self.nvim.call("getbufline", self.buffer(name), 1, "$"))

    def buffer(self, name):
        return self.nvim.call("bufnr", f"^langstage://{name}$")

    def window(self, name):
        return self.nvim.call("bufwinid", self.buffer(name))

    def chat(self):
        return self.text("chat").replace("\xa0", " ")

    def draft(self):
        return self.text("prompt")

    def bar(self, name):
        window = self.window(name)
        value = self.nvim.api.get_option_value("winbar", {"win": window})
        return self.nvim.api.eval_statusline(value, {"winid": window, "maxwidth": 200})["str"]

    def screen(self):
        return self.lua("""
            vim.cmd.redraw()
            local lines = {}
            for row = 1, vim.o.lines do
              local cells = {}
              for column = 1, vim.o.columns do cells[column] = vim.fn.screenstring(row, column) end
              lines[row] = table.concat(cells):gsub("%s+$", "")
            end
            return table.concat(lines, "\\n")
        """)

    def statusline(self):
        return self.lua('return require("langstage").statusline()')

    def notices(self):
        return "\n".join(self.lua("return _G.notices"))

    def sees(self, text):
        self.until(lambda: text in self.chat())

    def hears(self, text):
        self.until(lambda: text in self.notices())
        self.lua("_G.notices = {}")

    def settles(self, text):
        """Waits for a text, and for the turn to be over."""
        self.until(lambda: text in (chat := self.chat()) and "<C-c> stop" not in chat)

    def say(self, message, expected):
        self.run(f"send {message}")
        self.settles(expected)

    def go_to(self, text, name="chat"):
        """Puts the cursor on the last line that holds `text`, and returns its number."""
        self.keys("<C-\\><C-n>")
        lines = self.text(name).split("\n")
        number = max(n for n, line in enumerate(lines, 1) if text in line)
        self.nvim.call("win_gotoid", self.window(name))
        self.nvim.call("cursor", number, 1)
        return number

    def question(self):
        return self.until(lambda: self.lua("return _G.asked"))

    def answer(self, value):
        self.question()
        self.lua("_G.asked = nil; _G.answer(...)", *([] if value is None else [value]))

    def pick(self, label):
        labels = self.question()["labels"]
        self.answer(next(n for n, other in enumerate(labels, 1) if label in other))

    def replace_text(self, old, new):
        buffer = self.nvim.current.buffer
        text = "\n".join(buffer[:])
        assert old in text
        buffer[:] = text.replace(old, new).split("\n")

    def round_trip(self):
        """Returns once the agent's process has all that Neovim has sent so far."""
        self.lua("""
            _G.returned = false
            local conversation = require("langstage.ui.panel").conversation
            conversation:request("langstage/state", {}, function() _G.returned = true end)
        """)
        self.until(lambda: self.lua("return _G.returned"))

    def release(self):
        """Lets an agent that is holding go on."""
        (self.root / "release").touch()

    def done(self):
        """What the test agent's gated tool has really done."""
        log = self.root / "done.log"
        return log.read_text().splitlines() if log.exists() else []

    def server(self):
        """Neovim's only child, as long as no terminal is open."""
        return next(iter(psutil.Process(self.nvim.call("getpid")).children()), None)
