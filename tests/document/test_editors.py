import pytest

from tests.document.screens import Emacs, Helix


@pytest.fixture(params=[Helix, Emacs])
def editor(request, workspace, tmp_path):
    (workspace / "langstage.toml").write_text('[agent]\nspec = "talker.py:graph"\n')
    screen = request.param(workspace, tmp_path / "home", "langstage.toml")
    yield screen
    screen.close()


def test_a_streamed_reply_typing_meanwhile_and_an_approval(editor, workspace, ran):
    editor.connect()
    editor.pick("New conversation")
    editor.sees("## You")
    editor.write("wait")
    assert not (workspace / "loaded").exists()
    editor.pick("Send")
    editor.sees(r"Streaming é🎉\.\.")

    for word in ("deploy", " café🎉", "-web"):
        editor.write(word)
        dots = editor.text.count(".")
        editor.sees_that(lambda text, dots=dots: text.count(".") > dots + 1)
    (workspace / "go").touch()
    editor.sees(r"Finished\.\n.*\n.*## You \(type below.*\n.*\n[ \d]*deploy café🎉-web *$")

    editor.pick("Send")
    editor.sees("Code actions: approve")
    assert ran() == []
    editor.pick("Approve")
    editor.sees("Got: deployed café🎉-web")
    assert ran() == ["café🎉-web"]
