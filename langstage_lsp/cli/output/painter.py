"""Lays text out for the terminal. The only escape codes that reach it are made here."""

from collections.abc import Sequence

from rich.console import COLOR_SYSTEMS, Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme

from langstage_lsp.cli.output.markdown import formatted
from langstage_lsp.cli.output.text import harmless
from langstage_lsp.cli.output.view import MARKDOWN, Line

# The terminal's own colours and no backgrounds, to suit light themes as well as dark ones.
_THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "none", "markdown.h2": "bold"})
_ASCII = str.maketrans("›●○◐✓✗│▌•─·…↳", ">*o>+x||*-|.>")


class Painter:
    """Each method returns finished rows, none wider than the terminal."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._console.push_theme(_THEME)
        self._colours = COLOR_SYSTEMS.get(self._console.color_system or "")
        self._options = self._console.options
        self._ascii = self._options.ascii_only

    @property
    def width(self) -> int:
        return max(self._console.width - 1, 10)  # a full row makes some terminals wrap early

    def markdown(self, source: str, style: str = "") -> list[str]:
        return self._rows(formatted(harmless(source)), self.width, style)

    def lines(self, lines: Sequence[Line], card: bool = False) -> list[str]:
        margin = self._row([Segment("│ ", Style.parse("yellow"))], strip=False) if card else ""
        width = self.width - 2 * card
        rows = []
        for text, style in lines:
            if style == MARKDOWN:
                rows += self._rows(formatted(harmless(text)), width)
            elif text.isascii() and text.isprintable() and len(text) <= width:  # most of a diff
                rows.append(self._row([Segment(text, Style.parse(style))]))
            else:
                rows += self._rows(Text(harmless(text), style), width) or [""]
        return [margin + row for row in rows]

    def glance(self, *parts: Line) -> str:
        """One row, cut short if need be."""
        text = Text.assemble(*((harmless(t).replace("\n", " "), style) for t, style in parts))
        text.expand_tabs()
        text.truncate(self.width, overflow="ellipsis")
        return self._row(list(text.render(self._console)))

    def _rows(self, renderable: RenderableType, width: int, style: str = "") -> list[str]:
        options = self._options.update(width=width, overflow="fold")
        base = Style.parse(style) if style else None
        lines = self._console.render_lines(renderable, options, style=base, pad=False)
        return [self._row(segments) for segments in lines]

    def _row(self, segments: list[Segment], strip: bool = True) -> str:
        while strip and segments and not segments[-1].text.strip():
            segments.pop()
        if strip and segments:
            segments[-1] = Segment(segments[-1].text.rstrip(), segments[-1].style)
        row = "".join(self._styled(harmless(text), style) for text, style, _ in segments)
        return row.translate(_ASCII) if self._ascii else row

    def _styled(self, text: str, style: Style | None) -> str:
        if style and self._console.no_color:
            style = style.without_color
        return style.render(text, color_system=self._colours) if style else text
