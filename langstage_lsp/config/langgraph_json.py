"""The parts of LangGraph's own project file that say how to run a graph."""

import json
from pathlib import Path
from typing import Any

from attrs import Factory, frozen

from langstage_lsp.config import files
from langstage_lsp.config.files import ConfigError

FILE_NAME = "langgraph.json"


@frozen
class Project:
    graphs: dict[str, str] = Factory(dict)
    import_paths: list[Path] = Factory(list)
    env: dict[str, str] = Factory(dict)
    env_file: Path | None = None


def read(folder: Path) -> Project:
    path = folder / FILE_NAME
    if (text := files.read(path)) is None:
        return Project()
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"{error.msg}. This must be JSON, with no comments or trailing commas."
        raise ConfigError(problem, path, error.lineno) from None
    except RecursionError:
        raise ConfigError("values are nested too deeply", path) from None

    def checked(value: Any, kind: type | tuple[type, ...], expected: str) -> Any:
        if not isinstance(value, kind):
            raise ConfigError(expected, path)
        return value

    checked(document, dict, "the file must hold an object")
    graphs = checked(document.get("graphs") or {}, dict, "`graphs` must be an object")
    env = checked(document.get("env") or {}, (str, dict), "`env` must be a path or an object")
    needs = checked(document.get("dependencies") or [], list, "`dependencies` must be an array")
    local = [folder / need for need in needs if isinstance(need, str) and need.startswith(".")]
    return Project(
        graphs={
            name: checked(
                graph.get("path") if isinstance(graph, dict) else graph,
                str,
                f"graph `{name}` must be `path/to/agent.py:name`",
            )
            for name, graph in graphs.items()
        },
        import_paths=[inside for root in local for inside in (root, root / "src")],
        env={name: str(value) for name, value in env.items()} if isinstance(env, dict) else {},
        env_file=folder / env if isinstance(env, str) else None,
    )
