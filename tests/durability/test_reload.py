"""Saving the agent's files reloads it, with its memory."""

import json

from tests.support.waiting import until

AGENT = """
import os
from hand_built import chain
from langchain_core.messages import AIMessage
from words import WORD

def answer(state, config):
    team = config["configurable"].get("team")
    said = [WORD, os.environ.get("TONE"), team, len(state["messages"])]
    return {"messages": [AIMessage(" ".join(map(str, said)))]}

graph = chain(answer=answer)
"""


def states(host):
    return [n["params"]["state"] for n in host.notifications if n["method"] == "langstage/status"]


def after_saving(host, path, text, state="ready"):
    host.notifications.clear()
    path.write_text(text)
    until(lambda: states(host)[-1:] == [state])


def test_source_settings_and_env_file_are_each_taken_up(launch, workspace):
    project = {"graphs": {"only": "./agent.py:graph"}, "env": ".env"}
    (workspace / "langgraph.json").write_text(json.dumps(project))
    (workspace / "agent.py").write_text(AGENT)
    host = launch()
    assert "No module named 'words'" in host.ready()["error"]["message"]
    until(
        lambda: (
            (workspace / "words.py").write_text("WORD = 'old'") and host.status["state"] != "failed"
        )
    )
    assert host.send("hi").text == "old None None 1"

    after_saving(host, workspace / "words.py", "WORD = (", "failed")
    assert "words.py:1" in host.status["error"]["message"]
    after_saving(host, workspace / "words.py", "WORD = 'new'")
    after_saving(host, workspace / ".env", "TONE=dry")
    after_saving(host, workspace / "langstage.toml", "[configurable", "failed")
    after_saving(host, workspace / "langstage.toml", "[configurable]\nteam = 'blue'")
    assert host.send("hi").text == "new dry blue 3"

    (workspace / "words.py").write_text("WORD = 'now'")
    assert host.send("at once").text == "now dry blue 5"


def test_a_reload_waits_for_the_running_turn(launch, workspace, ran):
    host = launch("fault_slow.py:graph")
    turn = host.begin("waits")
    until(ran)
    kit = workspace / "fault_kit.py"
    kit.write_text(kit.read_text().replace('"|".join', '"+".join'))
    assert host.send("meanwhile", "c2").outcome == "complete"
    assert states(host) == ["loading", "ready"]
    (workspace / "go").touch()
    assert turn.wait().outcome == "complete"
    assert host.send("after").text == "waits+after"


def test_saving_another_file_or_the_same_text_reloads_nothing(launch, workspace):
    host = launch("echo.py:graph")
    host.send("one")
    (workspace / "unrelated.py").write_text("x = 1")
    (workspace / "echo.py").write_text((workspace / "echo.py").read_text())
    host.send("two")
    assert states(host) == ["loading", "ready"]


def test_restart_frees_an_agent_that_hangs_at_import(launch, workspace):
    (workspace / "agent.py").write_text(
        "import os, time\nfrom echo import graph\n"
        "if not os.path.exists('hung'):\n    open('hung', 'w')\n    time.sleep(600)\n"
    )
    host = launch("agent.py:graph")
    waiting = host.begin("early")
    until((workspace / "hung").exists)
    host.request("langstage/restartAgent", {})
    assert (waiting.wait().outcome, host.status["state"]) == ("cancelled", "ready")


def test_a_failed_load_is_tried_again_for_a_message(launch, workspace):
    (workspace / "agent.py").write_text("from later.package import graph\n")
    host = launch("agent.py:graph")
    assert host.ready()["state"] == "failed"
    (workspace / "later").mkdir()
    (workspace / "later/package.py").write_text("from echo import graph\n")
    assert host.send("now").text == "now"
