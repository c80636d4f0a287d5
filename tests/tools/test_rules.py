import pytest

from tests.tools.editor import actions, read, result, run, script, write


def always(scope="conversation"):
    return {"type": "approve", "always": scope}


def rules(host):
    return host.request("langstage/rules", {}).result["rules"]


def test_a_rule_holds_in_its_conversation_and_shows_what_it_approved(editor):
    editor.do(write("a.txt", "1"), write("b.txt", "2"))
    turn = editor.answer(always())
    assert turn.outcome == "complete" and editor.text("b.txt") == "2"
    assert "+2" in turn.of("auto_approved")[0]["request"]["diff"]
    assert editor.send(script(write("c.txt", "3")), "another").outcome == "interrupted"
    editor.request("langstage/deleteConversation", {"conversationId": editor.conversation})
    assert rules(editor) == []


def test_a_workspace_rule_survives_a_restart_until_it_is_revoked(launch, workspace):
    host, before = launch("coder.py:graph"), set(workspace.rglob("*"))
    host.send(script(run("echo hi")))
    host.decide(always("workspace"))
    assert "hi" in result(host.restart().send(script(run("echo hi")), "c2"))
    (rule,) = rules(host)
    assert "echo hi" in rule["description"] and set(workspace.rglob("*")) == before
    host.request("langstage/revokeRule", {"id": rule["id"]})
    assert host.request("langstage/revokeRule", {"id": rule["id"]}).reason == "unknownRule"
    assert host.send(script(run("echo hi")), "c2").outcome == "interrupted"


def test_a_rule_for_a_command_is_exact(editor):
    (editor.workspace / "sub").mkdir()
    editor.do(run("echo hi"))
    editor.answer(always())
    turn = editor.do(
        [run("echo hi; true"), run("echo hi", cwd="sub"), run("echo hi", cwd="sub/..")]
    )
    assert (len(turn.actions), len(turn.of("auto_approved"))) == (2, 1)


@pytest.mark.parametrize(
    "call",
    [
        *(write(name, "x") for name in ["coder.py", "scripted.py", "CODER.py", "link.txt"]),
        *(write(name, "x") for name in ["langstage.toml", "langgraph.json", "AGENTS.md"]),
        *(write(name, "x") for name in [".env", "a/.env.test", ".git/hooks/pre-commit"]),
        *(write(name, "x") for name in [".gitignore", "out/x", ".vscode/settings.json"]),
        write("pydantic.py", "x"),  # it would be imported in place of the library
        *(write(name, "x") for name in ["optional.py", "optional/__init__.py"]),
        read(".env"),
        run("cat .env"),
    ],
)
def test_no_rule_covers_what_could_run_code_or_is_private(editor, call):
    (editor.workspace / ".gitignore").write_text("out/\n")
    (editor.workspace / "out").mkdir()
    (editor.workspace / "link.txt").symlink_to("coder.py")
    editor.do(write("a.txt", "1"), write("app/main.py", "1"), call)
    turn = editor.answer(always("workspace"))
    assert len(turn.of("auto_approved")) == 1 and "rule" not in actions(turn)[0]
    assert editor.answer(always()).reason == "badDecision"


def test_rules_for_the_agents_own_tools(editor_for):
    editor = editor_for("coder.py:gated")
    editor.do(*(("deploy", {"file": name, "description": name}) for name in ("a", "b", ".env")))
    assert editor.answer({"type": "reject", "always": "workspace"}).reason == "badDecision"
    assert actions(editor.answer(always()))[0]["args"]["file"] == ".env"
    editor.answer("reject")
    editor.do(*(("deploy", {"command": line}) for line in ("ls", "ls", "pwd")))
    assert actions(editor.answer(always()))[0]["args"] == {"command": "pwd"}
