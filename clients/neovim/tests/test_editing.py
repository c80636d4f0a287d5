"""Attachments, the agent's view of the editor, and reviewing its edits."""

import base64
import json
import subprocess
import sys

import pytest

WAITING = "needs your decision"
SOURCE = 'mark = "😀"; price = 1\nprint(price)\n'
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)

LINT = """
vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, {
  { lnum = 1, col = 6, end_col = 11, message = "price is too low", source = "linter" },
})
"""

# Another language server, which counts in bytes, and finds `price` only at its exact position.
OTHER_SERVER = """
local uri = vim.uri_from_bufnr(0)
local function place(line, column)
  local first, last = { line = line, character = column }, { line = line, character = column + 5 }
  return { uri = uri, range = { start = first, ["end"] = last } }
end
local offers = { positionEncoding = "utf-8", definitionProvider = true, referencesProvider = true }
local function request(method, params, reply)
  local hit = params and params.position and params.position.character == 15
  reply(nil, ({
    initialize = { capabilities = offers },
    ["textDocument/definition"] = place(0, 15),
    ["textDocument/references"] = hit and { place(0, 15), place(1, 6) } or {},
  })[method])
  return true, 1
end
local nothing = function() end
vim.lsp.start({ name = "other", cmd = function()
  return { request = request, notify = nothing, is_closing = nothing, terminate = nothing }
end })
"""


@pytest.fixture
def editor(start, project):
    (project / "shop.py").write_text(SOURCE)
    editor = start("coder")
    editor.nvim.command("edit shop.py")
    return editor


def make(editor, expected, *calls):
    """Has the agent make these calls, and waits for one more `expected` in the chat."""
    before = editor.chat().count(expected)
    editor.run(f"send {json.dumps(calls)}")
    editor.until(lambda: editor.chat().count(expected) > before)
    editor.settles(expected)


def edit(old, new, path="shop.py"):
    return ["edit_file", {"file_path": path, "old_string": old, "new_string": new}]


def send_draft(editor, text="look"):
    editor.keys(f"{text}<C-s>")
    editor.settles("That is all.")
    return editor.chat().rpartition("● Agent")[2]


@pytest.mark.oldest
def test_an_edit_is_reviewed_amended_and_undone(editor, project):
    buffer = editor.nvim.current.buffer
    editor.keys("Go# unsaved<Esc>")
    editor.lua(LINT)
    unsaved = buffer[:]
    read, lint = ["read_file", {"file_path": "shop.py"}], ["get_diagnostics", {}]
    make(editor, WAITING, read, lint, edit("price = 1", "price = 2"))
    assert "3\t# unsaved" in editor.chat()
    assert "price is too low" in editor.chat()
    assert '┃ +mark = "😀"; price = 2' in editor.chat()
    assert editor.nvim.current.buffer == buffer

    editor.run("diff")
    editor.until(lambda: len(editor.nvim.tabpages) == 2)
    left, right = editor.nvim.current.tabpage.windows
    assert left.options["diff"] and right.options["diff"]
    assert left.buffer[:] == unsaved
    editor.replace_text("price = 2", "price = 3")
    editor.keys(":write<CR>")
    editor.settles("Finished")
    assert len(editor.nvim.tabpages) == 1
    assert buffer[:] == ['mark = "😀"; price = 3', *unsaved[1:]]
    assert (project / "shop.py").read_text() == SOURCE
    editor.keys("u")
    assert buffer[:] == unsaved


def test_a_rejected_or_stale_edit_changes_nothing(editor, project):
    buffer = editor.nvim.current.buffer
    make(editor, WAITING, edit("price = 1", "price = 2"))
    editor.run("diff")
    editor.until(lambda: len(editor.nvim.tabpages) == 2)
    editor.replace_text("price = 2", "price = 3")
    editor.keys(":quit!<CR>")
    editor.until(lambda: len(editor.nvim.tabpages) == 1)
    editor.run("reject no")
    editor.settles("Finished")
    assert buffer[:] == SOURCE.splitlines()

    make(editor, WAITING, edit("price = 1", "price = 2"))
    editor.keys("Go# later<Esc>:LangStage approve<CR>")
    editor.until(lambda: editor.chat().count("Finished") == 2)
    assert buffer[:] == [*SOURCE.splitlines(), "# later"]
    assert (project / "shop.py").read_text() == SOURCE


@pytest.mark.oldest
def test_files_that_are_not_open_keep_their_form(editor, project):
    (project / "dos.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    (project / "bare.txt").write_bytes(b"one\ntwo")
    editor.nvim.command("autocmd BufWritePre *.txt call setline(1, 'formatted')")
    create = ["write_file", {"file_path": "new/made.txt", "content": "made\n"}]
    bare = ["write_file", {"file_path": "word.txt", "content": "word"}]
    make(editor, "+2", edit("two", "2", "dos.txt"), edit("two", "II", "bare.txt"), create, bare)
    editor.run("diff")
    editor.until(lambda: len(editor.nvim.tabpages) == 2)
    assert editor.nvim.current.buffer[:] == ["one", "2"]
    editor.keys("Gothree<Esc>:write<CR>")
    for change in ("┃ +II", "┃ +made", "┃ +word"):
        editor.settles(change)
        editor.run("approve")
    editor.settles("Finished")
    assert (project / "dos.txt").read_bytes() == b"\xef\xbb\xbfone\r\n2\r\nthree\r\n"
    assert (project / "bare.txt").read_bytes() == b"one\nII"
    assert (project / "new/made.txt").read_bytes() == b"made\n"
    assert (project / "word.txt").read_bytes() == b"word"


def test_always_allow_and_revoke(editor):
    buffer = editor.nvim.current.buffer
    command = ["run_command", {"command": "echo '# more' >> shop.py"}]
    make(editor, "gw always allow", command)
    editor.run("always")
    editor.pick("In this workspace")
    editor.settles("Finished")
    make(editor, "Finished", command)
    assert "✓ run_command allowed by your rule" in editor.chat()
    assert buffer[:] == [*SOURCE.splitlines(), "# more", "# more"]

    editor.run("rules")
    editor.pick("echo")
    editor.hears("Revoked")
    make(editor, WAITING, command)


@pytest.mark.oldest
def test_the_agent_asks_the_editor(editor):
    editor.lua(OTHER_SERVER)
    editor.keys("jf(lviw<Esc>")
    editor.run("open")
    symbol = {"file_path": "shop.py", "line": 1, "symbol": "price"}
    make(editor, "Finished", ["get_editor_state", {}], ["find_references", symbol])
    assert (
        "│ shop.py (active)\n│ Selected in shop.py, lines 2-2:\n│ ```\n│ price\n" in editor.chat()
    )
    assert "│ shop.py:2: print(price)" in editor.chat()
    make(editor, "Finished", ["find_definition", symbol])
    assert editor.chat().count("│ shop.py:1: mark") == 2


@pytest.mark.oldest
def test_at_completes_and_attaches_unsaved_text(editor):
    editor.keys("Go# unsaved<Esc>")
    editor.run("open")
    editor.keys("see @sho")
    editor.until(lambda: editor.nvim.call("pumvisible"))
    assert "attached" not in editor.bar("prompt")
    editor.keys("<C-n> ")
    editor.until(lambda: "1 attached:  shop.py" in editor.bar("prompt"))
    assert editor.draft() == "see @shop.py "
    assert "# unsaved" in send_draft(editor)
    assert "·  shop.py" in editor.chat()
    editor.until(lambda: "attached" not in editor.bar("prompt"))


def test_the_files_are_listed_once_the_prompt_is_entered(start, tmp_path):
    wire = tmp_path / "wire"
    tee = ["sh", "-c", 'tee "$0" | "$1" -m langstage_lsp', str(wire), sys.executable]
    editor = start("helper", options={"cmd": tee})

    def listings(word):
        editor.say(word, f"Echo: {word}")
        editor.until(lambda: word in wire.read_text())
        return wire.read_text().replace("\\", "").count("langstage/files")

    assert listings("apples") == 0
    editor.run("open")
    assert listings("pears") == 1
    editor.keys("<Esc><C-w>h:LangStage open<CR>")
    assert listings("plums") == 1


def test_each_kind_of_attachment(editor, project):
    subprocess.run("git init -q && git add shop.py", shell=True, cwd=project, check=True)
    (project / "dot.png").write_bytes(base64.b64decode(PIXEL))
    editor.lua(LINT)
    editor.keys('f"v2l<Plug>(langstage-attach)')
    for what in ("diagnostics", "diff", "dot.png", "langstage.toml"):
        editor.run(f"attach {what}")
    editor.run("attach nothing.txt")
    editor.hears("No such file")
    editor.run("detach")
    chips = ["shop.py:1", "shop.py: 1 diagnostic", "working tree diff", "dot.png", "langstage.toml"]
    assert editor.question()["labels"] == chips
    editor.pick("langstage.toml")
    editor.until(lambda: "4 attached" in editor.bar("prompt"))
    reply = send_draft(editor)
    for expected in ('\n"😀"\n', "price is too low", "+print(price)", "'image'"):
        assert expected in reply
    assert "·  langstage.toml" not in editor.chat()


@pytest.mark.oldest
def test_a_code_action_attaches_another_tools_diagnostic(editor):
    editor.nvim.command("2LangStage send explain")
    editor.settles("print(price)")
    editor.nvim.call("win_execute", editor.window("chat"), "2LangStage send explain")
    editor.hears("There is no file in this window")
    editor.lua(LINT)
    editor.keys("jgra")
    editor.pick("price is too low")
    editor.until(lambda: "shop.py: 1 diagnostic" in editor.bar("prompt"))
    editor.keys("fix<C-s>")
    editor.settles("price is too low")
