"""Lays the sources of settings over each other, and remembers where each value came from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import Factory, frozen

from langstage_lsp.config import files, langgraph_json, langstage_toml
from langstage_lsp.config.addresses import masked
from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.langgraph_json import Project
from langstage_lsp.protocol.pipe import Source

ENVIRONMENT = {
    "agent_spec": "LANGSTAGE_AGENT_SPEC",
    "workspace_root": "LANGSTAGE_WORKSPACE_ROOT",
    "debug": "LANGSTAGE_DEBUG",
}
_AGENT_SETTINGS = ("demo", "agent_spec", "url", "agui_url")

Layer = tuple[str, Mapping[str, Any]]


@frozen
class Overrides:
    """What the caller knows: the folder it started in, and values by the name of their setting."""

    folder: Path
    flags: Mapping[str, Any] = Factory(dict)
    client: Mapping[str, Any] = Factory(dict)


@frozen
class Value:
    value: Any
    source: str


@frozen
class Settings:
    """`home` is the folder of the configuration files. `source` is None with no agent."""

    workspace: Path
    home: Path
    values: dict[str, Value]
    configurable: dict[str, Any]
    project: Project
    source: Source | None

    def get(self, setting: str, default: Any = None) -> Any:
        return self.values[setting].value if setting in self.values else default

    def why_no_agent(self) -> str:
        if names := ", ".join(self.project.graphs):
            return (
                f"langgraph.json has several graphs. Pick one of {names} with --agent, "
                "the agentSpec setting, or `[agent] spec` in langstage.toml."
            )
        return (
            "No agent is configured. Name one with --agent path/to/agent.py:graph, the agentSpec "
            "setting, or `[agent] spec` in langstage.toml. Or try --demo."
        )


def resolve(overrides: Overrides, unsaved: str | None = None) -> Settings:
    """Never runs the workspace's code. `unsaved` stands in for the text of langstage.toml."""
    home = find_home(overrides)
    path = home / langstage_toml.FILE_NAME
    text = (files.read(path) or "") if unsaved is None else unsaved
    toml = langstage_toml.parse(text, path)
    layers = [(path.name, _set_in(toml)), *_outer_layers(overrides)]
    values = _merge(layers)
    workspace = _named_root(overrides) or _toml_root(toml, text, path)
    if not workspace.is_dir():
        raise ConfigError(f"The workspace {workspace} is not a folder.")
    root = values.get("workspace_root", Value(None, "default"))
    values["workspace_root"] = Value(str(workspace), root.source)

    project = langgraph_json.read(home)
    if len(project.graphs) == 1 and not values.keys() & _AGENT_SETTINGS:
        values["agent_spec"] = Value(next(iter(project.graphs)), langgraph_json.FILE_NAME)
    source = _source(values, project, home, [workspace, overrides.folder])
    configurable = {k: v for _, layer in layers for k, v in layer.get("configurable", {}).items()}
    if "model" in values:
        configurable["model"] = values["model"].value
    return Settings(workspace, home, values, configurable, project, source)


def find_home(overrides: Overrides) -> Path:
    """The folder whose configuration files count. It is known even when they are broken."""
    named, start = _named_root(overrides), overrides.folder.resolve()
    if named and (config_files(named, existing=True) or not config_files(start, existing=True)):
        return named
    return start


def config_files(home: Path, existing: bool = False) -> list[Path]:
    paths = [home / langstage_toml.FILE_NAME, home / langgraph_json.FILE_NAME]
    return [path for path in paths if not existing or path.is_file()]


def _outer_layers(overrides: Overrides) -> list[Layer]:
    environment: dict[str, Any] = {name: os.environ.get(key) for name, key in ENVIRONMENT.items()}
    if environment["debug"]:
        environment["debug"] = environment["debug"].lower() not in ("0", "false", "no", "off")
    layers = [("env", environment), ("client", overrides.client), ("flag", overrides.flags)]
    return [(source, _set_in(layer)) for source, layer in layers]


def _set_in(layer: Mapping[str, Any]) -> dict[str, Any]:
    trimmed = {k: v.strip() if isinstance(v, str) else v for k, v in layer.items()}
    return {name: value for name, value in trimmed.items() if value not in (None, "")}


def _merge(layers: list[Layer]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for source, layer in layers:
        if layer.keys() & _AGENT_SETTINGS:  # naming an agent in any way replaces the one below
            values = {k: v for k, v in values.items() if k not in _AGENT_SETTINGS}
        values |= {name: Value(value, source) for name, value in layer.items()}
    values.pop("configurable", None)
    return values


def _named_root(overrides: Overrides) -> Path | None:
    root = _merge(_outer_layers(overrides)).get("workspace_root")
    return Path(root.value).expanduser().resolve() if root else None


def _toml_root(toml: dict[str, Any], text: str, path: Path) -> Path:
    root: Path = (path.parent / toml.get("workspace_root", "")).resolve()
    if not root.is_relative_to(path.parent):
        line = langstage_toml.line_of(text, "workspace.root")
        raise ConfigError("`workspace.root` must lie inside this file's folder", path, line)
    return root


def _source(
    values: dict[str, Value], project: Project, home: Path, folders: list[Path]
) -> Source | None:
    named = {name: values[name].value for name in _AGENT_SETTINGS if name in values}
    if demo := named.get("demo"):
        spec = f"langstage_lsp.demo.{demo}:graph"
        return Source("spec", spec, spec)
    if len(named) > 1:
        problem = "set only one of `agent.spec`, `agent.url` and `agent.agui_url`"
        raise ConfigError(problem, home / langstage_toml.FILE_NAME)
    if label := named.get("agent_spec"):
        from_file = label in project.graphs or values["agent_spec"].source.endswith(".toml")
        spec = _graph_spec(label, project)
        return Source("spec", _absolute(spec, [home, *folders] if from_file else folders), label)
    if url := named.get("url"):
        graph = values["graph"].value if "graph" in values else None
        return Source("url", url, f"{masked(url)}#{graph}" if graph else masked(url), graph)
    if url := named.get("agui_url"):
        return Source("agui_url", url, masked(url))
    if "model" in values and not project.graphs:
        return Source("spec", "langstage_lsp.builtin:make_agent", values["model"].value)
    return None


def _graph_spec(label: str, project: Project) -> str:
    if project.graphs and label not in project.graphs and not set(label) & set(":./\\"):
        names = ", ".join(project.graphs)
        raise ConfigError(f"langgraph.json has no graph called `{label}`. It has: {names}.")
    return project.graphs.get(label, label)


def _absolute(spec: str, folders: list[Path]) -> str:
    """Finds a file's path in the first of `folders` that has it. A module stays as it is."""
    file, dot_py, name = spec.rpartition(".py")
    if not dot_py or name[:1] not in ("", ":"):
        return spec
    relative = Path(file.replace("\\", "/") + dot_py).expanduser()
    paths = [folder / relative for folder in folders]
    return f"{next(filter(Path.is_file, paths), paths[0]).resolve()}{name}"
