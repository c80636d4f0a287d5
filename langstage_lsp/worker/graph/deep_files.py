"""What deepagents' own `write_file` and `edit_file` would do, on the backends that we know."""

from typing import Any

from deepagents.backends import CompositeBackend, FilesystemBackend, StateBackend
from deepagents.backends.utils import file_data_to_string, perform_string_replacement, validate_path

from langstage_lsp.protocol.effects import Effect
from langstage_lsp.worker.approvals import Preview, Previewer
from langstage_lsp.workspace.files import read_bytes, with_lf


def preview(backend: Any, tool: str, args: dict[str, Any], state: Any) -> Preview | None:
    name = key = validate_path(args["file_path"]) if "file_path" in args else ""
    while type(backend) is CompositeBackend:
        backend, key = backend._get_backend_and_key(key)
    if isinstance(backend, Previewer):
        return backend.preview_call(tool, {**args, "file_path": key} if key else args)
    if tool not in ("write_file", "edit_file"):
        return None
    if _behaves_as(backend, StateBackend):
        stored = (state.get("files") or {}).get(key)
        if stored and stored.get("encoding") == "base64":
            return None
        before = file_data_to_string(stored) if stored else None
        return Preview.of_edit(Effect("edit", name), before, _after(tool, args, before, str))
    if _behaves_as(backend, FilesystemBackend):
        path = backend._resolve_path(key)
        data = read_bytes(path)
        before = None if data is None else data.decode()
        after = _after(tool, args, before, lambda text: with_lf(text).replace("\r", "\n"))
        return Preview.of_edit(Effect("edit", name, str(path)), before, after)
    return None


def _behaves_as(backend: Any, kind: type) -> bool:
    methods = ("write", "awrite", "edit", "aedit")
    own = type(backend)
    return isinstance(backend, kind) and all(getattr(own, m) is getattr(kind, m) for m in methods)


def _after(tool: str, args: dict[str, Any], before: str | None, as_read: Any) -> str | None:
    """None if the call will fail."""
    if tool == "write_file":
        return args["content"] if isinstance(args["content"], str) else None
    everywhere = args.get("replace_all", False)
    if before is None or not isinstance(everywhere, bool):
        return None
    text, old, new = map(as_read, [before, args["old_string"], args["new_string"]])
    result = perform_string_replacement(text, old, new, everywhere)
    return None if isinstance(result, str) else result[0]
