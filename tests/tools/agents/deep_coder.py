"""Deep agents on each kind of backend, which follow the same prompts as `coder`."""

from coder import model
from deepagents import create_deep_agent
from deepagents.backends import CompositeBackend, FilesystemBackend, StateBackend, StoreBackend
from langgraph.store.memory import InMemoryStore

from langstage_lsp.tools import editor_backend

GATE = {"write_file": True, "edit_file": True}


def editor():
    return create_deep_agent(model, backend=editor_backend())


def editor_gated():
    return create_deep_agent(model, backend=editor_backend(), interrupt_on=GATE)


def in_state():
    return create_deep_agent(model, interrupt_on=GATE)


def mixed():
    routes = {
        "/disk/": FilesystemBackend("data", virtual_mode=True),
        "/store/": StoreBackend(namespace=lambda _: ("files",)),
    }
    backend = CompositeBackend(StateBackend(), routes)
    return create_deep_agent(model, backend=backend, interrupt_on=GATE, store=InMemoryStore())
