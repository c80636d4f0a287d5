"""A deep agent whose subagent waits until the test creates the file `go`."""

from agent import wait
from deepagents import create_deep_agent
from langchain_core.messages import AIMessage
from scripted import Scripted, call


def calling(tool_call, ending):
    def reply(messages):
        return ending if messages[-1].type == "tool" else AIMessage("", tool_calls=[tool_call])

    return Scripted(reply=reply)


helper = {
    "name": "helper",
    "description": "Waits.",
    "system_prompt": "Wait.",
    "model": calling(call("wait", "inner", file="go"), "The helper is done."),
    "tools": [wait],
}
job = call("task", "job", subagent_type="helper", description="Wait for go")
graph = create_deep_agent(calling(job, "All done."), subagents=[helper])
