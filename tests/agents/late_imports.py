"""Uses the packages that the worker leaves out of its own start."""

from langchain.agents import create_agent
from scripted import Scripted


def reply(messages):
    import langgraph_sdk
    from langsmith import Client

    used = langgraph_sdk.auth.types.BaseUser, langgraph_sdk.get_client, Client.create_run
    return " ".join(each.__name__ for each in used)


graph = create_agent(Scripted(reply=reply))
