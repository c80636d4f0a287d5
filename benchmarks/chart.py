"""Draws the ratios to the peer as an SVG bar chart."""

_LEFT, _WIDTH, _ROW = 230, 420, 30


def draw(bars):
    """`bars` holds (label, ratio, goal)."""
    scale = _WIDTH / max(max(ratio, goal) for _, ratio, goal in bars)
    shapes = []
    for row, (label, ratio, goal) in enumerate(bars):
        top, mark = 45 + row * _ROW, _LEFT + goal * scale
        end = _LEFT + max(ratio, goal) * scale
        shapes += [
            f'<text x="{_LEFT - 10}" y="{top + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{ratio * scale:.0f}" height="20" fill="#3b7dd8"/>',
            f'<path d="M{mark:.0f} {top - 3}v26" stroke="#222" stroke-width="2"/>',
            f'<text x="{end + 8:.0f}" y="{top + 14}">{ratio:.1f}x</text>',
        ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{55 + len(bars) * _ROW}"'
            ' font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            '<text x="12" y="24" font-weight="bold">'
            "Times faster than langstage-vscode. The black mark is the goal.</text>",
            *shapes,
            "</svg>\n",
        ]
    )
