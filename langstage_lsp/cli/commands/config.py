"""`--show-config` and `--version`. Neither runs the workspace's code."""

from importlib.metadata import version as installed
from typing import Any

from langstage_lsp import __version__
from langstage_lsp.cli import exits
from langstage_lsp.cli.output.secrets import masked, without_credentials
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.session import Launch
from langstage_lsp.config import addresses
from langstage_lsp.config.langstage_toml import FILE_NAME, KEYS
from langstage_lsp.config.settings import ENVIRONMENT, Settings, Value, resolve
from langstage_lsp.display import as_text
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.storage.folders import state_folder

_ADDRESSES = ("url", "agui_url", "checkpoints")
_PATHS = ("agent_spec", "workspace_root")


async def version(launch: Launch) -> int:
    runtime = ", ".join(f"{name} {installed(name)}" for name in ("langgraph", "ag-ui-langgraph"))
    out(f"langstage-lsp {__version__} ({runtime})\n")
    return exits.OK


async def show(launch: Launch) -> int:
    report = _report(resolve(launch.overrides))
    if launch.arguments.json:
        out(f"{dumps(report)}\n")
        return exits.OK
    rows = [
        (
            name,
            "not set" if each["value"] is None else f"{as_text(each['value'])}  [{each['source']}]",
        )
        for name, each in report["config"].items()
    ]
    rows += [(f"configurable.{name}", as_text(v)) for name, v in report["configurable"].items()]
    rows += [(FILE_NAME, report["toml"]["path"] or "not found"), ("state", report["state"])]
    width = max(len(name) for name, _ in rows)
    out("".join(f"{name:{width}}  {text}\n" for name, text in rows))
    return exits.OK


def _report(settings: Settings) -> dict[str, Any]:
    keys = {key.setting: name for name, key in KEYS.items() if key.kind is not dict}
    values = {name: Value(False if name == "debug" else None, "default") for name in keys}
    values |= {name: value for name, value in settings.values.items() if name in keys}
    if (demo := settings.values.get("demo")) and settings.source:
        values["agent_spec"] = Value(settings.source.label, demo.source)
    path = settings.home / FILE_NAME
    return {
        "type": "show_config",
        "config": {
            name: {
                "value": _shown(name, each.value),
                "source": each.source,
                "env": ENVIRONMENT.get(name),
                "toml": keys[name],
            }
            for name, each in values.items()
        },
        "configurable": masked(settings.configurable),
        "toml": {"found": path.is_file(), "path": str(path) if path.is_file() else None},
        "state": str(state_folder(settings.workspace)),
    }


def _shown(name: str, value: Any) -> Any:
    if value and name in _ADDRESSES:
        return addresses.masked(value)
    # A folder's name may look like a key, and is none.
    return without_credentials(value) if value and name in _PATHS else masked(value)
