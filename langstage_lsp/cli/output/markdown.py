"""rich's markdown, set up for replies: it drops no text, and code can be copied as it is."""

import copy
import functools
from typing import ClassVar

from markdown_it import MarkdownIt
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

_MAX_NESTING = 12  # any deeper, and indentation leaves the text no room

# Without HTML, `List<T>` stays text. A reference would be defined in another block than its use.
_parser = MarkdownIt("js-default").disable(["reference", "image", "autolink"])


def formatted(source: str) -> RenderableType:
    tokens = _parser.parse(source)
    if any(token.level > _MAX_NESTING for token in tokens):
        return Text(source)
    for token in tokens:
        for inline in token.children or ():
            if inline.type == "softbreak":
                inline.type = "hardbreak"
    reply = copy.copy(_EMPTY)  # making one builds a parser, which costs more than most blocks
    reply.parsed = tokens
    return reply


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        highlighted = _highlighter(self.lexer_name).highlight(code)
        highlighted.rstrip()
        highlighted.no_wrap = False
        yield highlighted


@functools.lru_cache(maxsize=16)
def _highlighter(language: str) -> Syntax:
    """Given only a name, rich would look for its lexer at each use."""
    return Syntax("", Syntax("", language).lexer or "text", theme="ansi_dark")


class _Table(markdown.TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _Reply(markdown.Markdown):
    elements: ClassVar[dict[str, type[markdown.MarkdownElement]]] = {
        **markdown.Markdown.elements,
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }


_EMPTY = _Reply("", code_theme="ansi_dark", hyperlinks=False)
