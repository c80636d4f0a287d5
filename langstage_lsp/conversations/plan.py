"""What the settings say to load, as their files stood at one moment."""

from pathlib import Path

from attrs import frozen

from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import Overrides, Settings, config_files, find_home, resolve
from langstage_lsp.conversations.sources import digest_on_disk
from langstage_lsp.protocol.agents import Failure, Status
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.digests import digest
from langstage_lsp.protocol.pipe import Load
from langstage_lsp.storage.folders import state_folder


@frozen
class Plan:
    """`files` has each configuration file's digest. With no `load`, `otherwise` says why.

    `settings` are the last that could be read, so a broken save moves no conversation.
    """

    files: dict[str, str]
    settings: Settings | None
    workspace: Path
    load: Load | None
    otherwise: Status


def read_plan(overrides: Overrides, temporary: bool, earlier: Plan | None = None) -> Plan:
    home = find_home(overrides)
    files = {path: digest_on_disk(path) for path in map(str, config_files(home))}
    try:
        settings = resolve(overrides)
    except ConfigError as error:
        kept = (earlier.settings, earlier.workspace) if earlier else (None, home)
        return Plan(files, *kept, None, Status("failed", error=Failure(str(error))))
    no_agent = Status("unconfigured", error=Failure(settings.why_no_agent()))
    return Plan(files, settings, settings.workspace, _load(settings, temporary), no_agent)


def identity(load: Load) -> str:
    """A digest of the settings that could change what a resumed run does."""
    settings = [load.source.target, load.source.graph, load.checkpoints]
    return digest(dumps([*settings, sorted(load.configurable.items()), load.env]).encode())


def _load(settings: Settings, temporary: bool) -> Load | None:
    if settings.source is None:
        return None
    project = settings.project
    return Load(
        source=settings.source,
        workspace=str(settings.workspace),
        import_paths=list(map(str, [*project.import_paths, settings.workspace, settings.home])),
        configurable=settings.configurable,
        env=project.env,
        env_file=str(project.env_file) if project.env_file else None,
        state=None if temporary else str(state_folder(settings.workspace)),
        checkpoints=settings.get("checkpoints"),
        expects_store=bool(project.graphs),
    )
