"""Forms: the questions of an agent, of another program or of a workflow."""

from typing import Any, Literal

from attrs import frozen

from langstage_lsp.protocol.codec import CamelCase


@frozen
class FormQuestion:
    id: str
    kind: Literal["single_choice", "multi_choice", "text", "number", "boolean"]
    label: str | None = None
    options: list[str] | None = None
    required: bool | None = None
    default: Any = None


@frozen
class CodeBlock:
    value: str
    language: str | None = None


@frozen
class Form(CamelCase):
    questions: list[FormQuestion]
    title: str | None = None
    severity: str | None = None
    markdown: str | None = None
    code_blocks: list[CodeBlock] | None = None
