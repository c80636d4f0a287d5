"""The built-in agent, on an OpenAI-style server on loopback."""

import pytest

from tests.tools.completions import serving
from tests.tools.editor import actions, write

KEYLESS = dict.fromkeys(["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE"], "")


@pytest.fixture
def model():
    with serving() as server:
        server.script = iter([write("hello.txt", "Hello\n")])
        yield server


def test_it_follows_agents_md_and_edits_with_approval(launch, workspace, model):
    (workspace / "langstage.toml").write_text('[agent]\nmodel = "openai:mock"\n')
    (workspace / "AGENTS.md").write_bytes(b"\xef\xbb\xbfUse {tabs}.\r\n")
    (workspace / "a.png").write_bytes(b"\x89PNG")
    host = launch(env={**KEYLESS, "OPENAI_BASE_URL": model.url})
    image = {"kind": "image", "uri": (workspace / "a.png").as_uri()}
    assert "+Hello" in actions(host.send("Greet", attachments=[image]))[0]["diff"]
    assert host.decide("approve").text == "Heard: Wrote hello.txt."
    assert (workspace / "hello.txt").read_text() == "Hello\n"
    system, user = model.requests[0]["messages"]
    assert system["content"].endswith("says:\n\nUse {tabs}.\n")
    assert user["content"][1]["image_url"]["url"].startswith("data:image/png;base64,")


def test_a_missing_key_names_the_fix_and_the_fix_works(launch, workspace, model):
    host = launch(None, "--model", "openai:mock", env=KEYLESS)
    assert "Set OPENAI_API_KEY" in host.ready()["error"]["message"]
    (workspace / ".env").write_text(f"OPENAI_API_KEY=mine\nOPENAI_BASE_URL={model.url}\n")
    assert host.send("Greet").outcome == "interrupted"
    assert model.requests[0]["key"] == "Bearer mine"


def test_a_missing_package_names_the_fix(launch):
    status = launch(None, "--model", "groq:any").ready()
    assert "pip install langchain-groq" in status["error"]["message"]
