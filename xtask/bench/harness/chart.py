"""The bar chart of the published ratios, as SVG."""

SERIES = [("1 thread", "#1f6fb2"), ("2 threads", "#e08a1e")]


def chart(ratios: dict[str, list[float]]) -> str:
    """`ratios` has a row for each scene, whose first values are those of `SERIES`."""
    left, top, pitch = 130, 56, 30
    unit = 480 / max(max(values[:2]) for values in ratios.values())
    bottom = top + pitch * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{bottom + 26}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="#fff"/>',
        '<text x="10" y="20" font-size="14">Speed as a multiple of the fastest peer that passes the scene</text>',
    ]
    for place, (label, colour) in enumerate(SERIES):
        parts.append(f'<rect x="{left + 100 * place}" y="32" width="11" height="11" fill="{colour}"/>')
        parts.append(f'<text x="{left + 100 * place + 16}" y="42">{label}</text>')
    for row, (name, values) in enumerate(ratios.items()):
        parts.append(f'<text x="{left - 8}" y="{top + pitch * row + 16}" text-anchor="end">{name}</text>')
        for place, (_, colour) in enumerate(SERIES):
            y, width = top + pitch * row + 12 * place, unit * values[place]
            parts.append(f'<rect x="{left}" y="{y}" width="{width:.0f}" height="11" fill="{colour}"/>')
            parts.append(f'<text x="{left + width + 4:.0f}" y="{y + 10}" font-size="11">{values[place]:.2f}</text>')
    parts.append(f'<path d="M{left + unit:.0f} {top - 4}V{bottom}" stroke="#222" stroke-dasharray="3"/>')
    parts.append(f'<text x="{left + unit:.0f}" y="{bottom + 15}" text-anchor="middle">the peer</text></svg>\n')
    return "\n".join(parts)
