import base64
import json
import subprocess

import pytest

from tests.tools.editor import span


def send(editor, *attachments):
    return editor.send("Look", editor.conversation, attachments=list(attachments))


def received(editor, *attachments):
    turn = send(editor, *attachments)
    assert turn.of("turn_start")[0]["attachments"] == list(attachments)
    return json.loads(turn.text)


def test_a_file_is_the_given_text_or_the_buffer_or_the_disk(editor):
    file = {"kind": "file", "uri": editor.uri("a b.md")}
    (editor.workspace / "a b.md").write_bytes(b"\xef\xbb\xbf```\r\ndisk\r\n")
    assert received(editor, file) == "Look\n\nFile a b.md:\n````\n```\ndisk\n````"
    editor.open("a b.md", "😀 buffer\nmore\n")
    part = {**file, "kind": "selection", "range": span(0, 3, 1, 0)}
    assert received(editor, part) == "Look\n\nSelection in a b.md, line 1:\n```\nbuffer\n```"
    assert received(editor, {**file, "text": "given"}).endswith("\ngiven\n```")
    for text in ("two\n", "one\ntwo\n", "one\ntwo\nthree\n"):
        part = {**file, "range": span(1, 0, 2, 0), "text": text}
        assert received(editor, part).endswith("line 2:\n```\ntwo\n```")


def test_diagnostics_and_images(editor):
    (editor.workspace / "a.png").write_bytes(b"\x89PNG")
    data = base64.b64encode(b"\x89PNG").decode()
    problems = [{"range": span(4, 0, 4, 1), "message": "Unused"}]
    text, *images = received(
        editor,
        {"kind": "diagnostics", "uri": editor.uri("a.py"), "diagnostics": problems},
        {"kind": "image", "uri": editor.uri("a.png")},
        {"kind": "image", "data": data, "mime": "image/png"},
    )
    assert "a.py:5:1: error: Unused" in text["text"]
    assert images == [{"type": "image", "base64": data, "mime_type": "image/png"}] * 2


def test_the_working_trees_diff_has_new_files_and_no_env_file(editor):
    def git(*args):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
        subprocess.run(["git", *identity, *args], cwd=editor.workspace, check=True)

    assert send(editor, {"kind": "diff"}).reason == "badAttachment"
    git("init", "-q")
    for name in ("a.txt", ".env"):
        (editor.workspace / name).write_text("old\n")
    git("add", ".")
    assert "+old" in received(editor, {"kind": "diff"})
    git("commit", "-qm", "First")
    assert "no changes" in received(editor, {"kind": "diff"})
    (editor.workspace / ".env.d").mkdir()
    secrets = dict.fromkeys([".env", "x.env", ".env.d/live"], "KEY")
    for name, text in {"a.txt": "new", "b.txt": "born", **secrets}.items():
        (editor.workspace / name).write_text(f"{text}\n")
    diff = received(editor, {"kind": "diff"})
    assert "-old\n+new\n" in diff and "+born\n" in diff and "KEY" not in diff


@pytest.mark.parametrize(
    ("contents", "reason"),
    [(None, "badAttachment"), (b"a\0", "badAttachment"), (50 * 2**20, "tooLarge")],
)
def test_a_file_that_cannot_be_attached_refuses_the_message(editor, contents, reason):
    if contents:
        (editor.workspace / "a").write_bytes(b"x" * contents if reason == "tooLarge" else contents)
    turn = send(editor, {"kind": "file", "uri": editor.uri("a")})
    assert (turn.reason, turn.frames) == (reason, [])
