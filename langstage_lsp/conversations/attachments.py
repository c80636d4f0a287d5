"""Turns a message and its attachments into ordinary message content, of a limited size."""

import base64
import binascii
import mimetypes
from pathlib import Path
from typing import Any

from langstage_lsp.conversations.editor import Editor
from langstage_lsp.display import fenced
from langstage_lsp.protocol.inputs import Attachment
from langstage_lsp.protocol.places import Range
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.workspace import files
from langstage_lsp.workspace.diagnostics import describe
from langstage_lsp.workspace.files import FileProblem, TooLarge, with_lf
from langstage_lsp.workspace.text import Text
from langstage_lsp.workspace.tree import Tree

MAX_MESSAGE_BYTES = 8 * 2**20
_TOO_LARGE = f"A message holds at most {MAX_MESSAGE_BYTES // 2**20} MB, with its attachments."
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def content_for(text: str, attachments: list[Attachment], tree: Tree, editor: Editor) -> Any:
    """What the model gets: one text, or content blocks if there are images. May refuse."""
    require_fits(size := size_of(text))
    texts, images = [text] if text else [], []
    for attachment in attachments:
        try:
            if attachment.kind == "image" or _is_image_file(attachment):
                images.append(_image(attachment))
                size += len(images[-1]["base64"])
            else:
                texts.append(_text(attachment, tree, editor))
                size += size_of(texts[-1])
        except FileProblem as problem:
            reason: Any = "tooLarge" if isinstance(problem, TooLarge) else "badAttachment"
            raise Refusal(reason, f"Cannot attach that. {problem}") from None
        require_fits(size)
    whole = "\n\n".join(texts)
    return [*([{"type": "text", "text": whole}] if whole else []), *images] if images else whole


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def require_fits(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        raise Refusal("tooLarge", _TOO_LARGE)


def _text(attachment: Attachment, tree: Tree, editor: Editor) -> str:
    if attachment.kind == "diff":
        from langstage_lsp.workspace.git import Git

        if not tree.in_repository():
            raise FileProblem("The workspace is not in a git repository, so it has no diff.")
        diff = Git(tree.root, MAX_MESSAGE_BYTES, tree.env_files()).working().diff
        if not diff:
            return "The working tree has no changes."
        return f"The working tree's diff:\n{fenced(diff, 'diff')}"
    if attachment.uri is None:
        raise FileProblem(f"An attachment of kind {attachment.kind} needs a uri.")
    path = files.path_of(attachment.uri)
    name = tree.name(path) if path else attachment.uri
    if attachment.kind == "diagnostics":
        if attachment.diagnostics is None:
            raise FileProblem("An attachment of kind diagnostics needs its diagnostics.")
        found = "\n".join(describe(name, each) for each in attachment.diagnostics)
        return (
            f"Diagnostics of {name}:\n{fenced(found)}" if found else f"{name} has no diagnostics."
        )
    title = f"File {name}" if attachment.kind == "file" else f"Selection in {name}"
    if span := attachment.range:
        first, last = _line_numbers(span)
        title += f", lines {first}-{last}" if last > first else f", line {first}"
    body = _body(attachment, editor)
    if len(body) > MAX_MESSAGE_BYTES:
        raise TooLarge(f"{name} is too large. {_TOO_LARGE}")
    return f"{title}:\n{fenced(with_lf(body))}"


def _body(attachment: Attachment, editor: Editor) -> str:
    span, given = attachment.range, attachment.text
    if given is None:
        text = _file(_path(attachment), editor)
    elif span and attachment.kind == "file" and _is_whole_file(given, span):
        text = Text(given, editor.encoding)
    else:
        return given
    return text.text[text.offset(span.start) : text.offset(span.end)] if span else text.text


def _line_numbers(span: Range) -> tuple[int, int]:
    first = span.start.line + 1
    return first, max(first, span.end.line + (span.end.character > 0))


def _is_whole_file(text: str, span: Range) -> bool:
    """Whether it has the range's lines and others besides, as the range's own text cannot."""
    (first, last), count = _line_numbers(span), text.removesuffix("\n").count("\n") + 1
    return count >= last and count > last - first + 1


def _file(path: Path, editor: Editor) -> Text:
    if text := editor.text(path):
        return text
    if (on_disk := files.read_text(path)) is None:
        raise _missing(path)
    return Text(on_disk, editor.encoding)


def _image(attachment: Attachment) -> dict[str, str]:
    mime = attachment.mime or _mime(attachment)
    if mime not in _IMAGES:
        raise FileProblem(f"An image's type must be one of {', '.join(_IMAGES)}.")
    if attachment.data is None:
        path = _path(attachment)
        if (data := files.read_bytes(path, MAX_MESSAGE_BYTES)) is None:
            raise _missing(path)
    else:
        try:
            data = base64.b64decode(attachment.data, validate=True)
        except (binascii.Error, ValueError):
            raise FileProblem("The image's data is not base64.") from None
    return {"type": "image", "base64": base64.b64encode(data).decode(), "mime_type": mime}


def _is_image_file(attachment: Attachment) -> bool:
    return attachment.kind == "file" and attachment.text is None and _mime(attachment) in _IMAGES


def _mime(attachment: Attachment) -> str | None:
    suffix = Path(attachment.uri or "").suffix.lower()
    return "image/webp" if suffix == ".webp" else mimetypes.types_map.get(suffix)


def _path(attachment: Attachment) -> Path:
    if path := files.path_of(attachment.uri or ""):
        return path
    raise FileProblem(f"{attachment.uri} is not a file's URI, and no contents came with it.")


def _missing(path: Path) -> FileProblem:
    return FileProblem(f"There is no file {path}.")
