"""What the author of an agent gets: other agents, the graph, the state and diagnostics."""

import re

OTHER = """\
from langgraph.graph import START, MessagesState, StateGraph


def greet(state):
    return {"messages": [("ai", "Greetings.")]}


graph = StateGraph(MessagesState).add_node(greet).add_edge(START, "greet").compile()
"""


def test_switching_agents(start, project):
    (project / "other.py").write_text(OTHER)
    editor = start("helper")
    editor.say("hello", "Echo: hello")
    editor.run("agent")
    editor.pick("other.py:graph")
    editor.say("hello", "Greetings.")
    assert "Echo" not in editor.chat()
    editor.quit()

    editor = start()
    editor.run("new")
    editor.say("still you?", "Greetings.")
    editor.run("agent")
    editor.pick("The configured agent")
    editor.say("hello", "Echo: hello")

    editor.run("switch still")
    editor.answer(1)
    editor.sees("This conversation is with another agent.")
    editor.run("send again")
    editor.hears("another agent")
    editor.go_to("Switch to it")
    editor.keys("<CR>")
    editor.until(lambda: "another agent" not in editor.chat())
    editor.keys("<C-s>")
    editor.settles("Greetings.\n\n● You\nagain\n\n● Agent\nGreetings.")


def test_the_code_lens_switches_agents(editor, project):
    (project / "other.py").write_text(OTHER)
    editor.nvim.command("edit other.py")
    editor.say("hello", "Echo: hello")
    editor.keys("G:lua vim.lsp.codelens.run()<CR>")
    editor.until(lambda: "Echo" not in editor.chat())
    editor.keys("hello<C-s>")
    editor.settles("Greetings.")


def test_the_node_trail_and_the_state(editor, project):
    editor.run("send hold")
    editor.sees("hold (running)")
    editor.run("state")
    editor.until(lambda: "◐ tools  running" in editor.text("state"))
    editor.release()
    editor.until(lambda: "Result: released" in editor.text("state"))
    text = editor.text("state")
    assert re.search(r"✓ model  \d+ ms.*✓ tools  [\d.]+ m?s.*✓ model", text, re.S)
    editor.until(lambda: "  tools → model" in editor.text("state"))

    (project / "other.py").write_text(OTHER)
    editor.run("agent other.py:graph")
    editor.say("hello", "Greetings.")
    editor.until(lambda: "Greetings." in editor.text("state"))
    editor.until(lambda: "__start__ → greet" in editor.text("state"))
    editor.go_to("✓ greet", "state")
    editor.keys("<CR>")
    assert editor.nvim.current.line == "def greet(state):"


def test_an_exception_is_a_diagnostic_and_other_keys_are_left_alone(editor):
    editor.nvim.command("edit agent.py")
    before = editor.nvim.eval("[&omnifunc, &tagfunc, maparg('K')]")
    editor.say("fail", "the model broke")
    (found,) = editor.until(lambda: editor.lua("return vim.diagnostic.get(0)"))
    assert "raise ValueError" in editor.nvim.current.buffer[found["lnum"]]
    assert editor.nvim.eval("[&omnifunc, &tagfunc, maparg('K')]") == before
    editor.nvim.command("edit langstage.toml")
    assert editor.nvim.eval("&omnifunc") == "v:lua.vim.lsp.omnifunc"
