"""What lies in rows as text does, and must give no letters: gauges, minimaps and ghosts."""

from html import escape

from .parts import Pane
from .themes import css, hsv


def _svg(width: float, height: float, shapes: str, style: str) -> str:
    size = f"width:{width:.0f}px;height:{height:.0f}px"
    return f'<svg data-area=clutter style="flex:none;{size};{style}">{shapes}</svg>'


def gauge(pane: Pane, look: int) -> str:
    """Return a progress bar, a stacked bar or a sparkline. Those of one `look` share a column."""
    rng, theme, kind = pane.rng, pane.theme, look % 5
    width, height = 30 + look % 151, pane.size * (0.3 + look % 11 / 10)
    colour = css(hsv(look % 97 / 97, 0.4 + look % 7 / 10, 0.4 + look % 3 * 0.3))
    radius, edge = look % 2 * height / 2, theme.shade(0.4) if look % 3 == 0 else "none"
    track = theme.shade(0.15) if kind == 0 else "none"
    shapes = f'<rect width=100% height=100% rx={radius} fill="{track}" stroke="{edge}"/>'
    if kind < 3:
        end = width * rng.random() ** (1 + kind)
        for fill in [colour, css(theme.accent), css(hsv(look % 89 / 89, 0.5, 0.9))][: 1 + kind]:
            shapes += (
                f'<rect width={end + 1:.0f} height=100% rx={(kind == 0) * radius} fill="{fill}"/>'
            )
            end *= rng.random()
    else:
        level, step = rng.uniform(0.3, 0.8), rng.choice([1, 2, 3, 7])
        points = " ".join(
            f"{x},{height * rng.gauss(level, 0.2):.1f}" for x in range(0, width, step)
        )
        shapes += (
            f'<polyline points="{points}" fill=none stroke="{colour}"/>'
            if kind == 3
            else f'<polygon points="0,{height} {points} {width},{height}" fill="{colour}"/>'
        )
    return _svg(width, height, shapes, "display:inline;vertical-align:middle")


def _rows(pane: Pane, size: float, colours: list[str]) -> str:
    rng, step = pane.rng, size * pane.rng.uniform(1, 1.4)
    count = int(pane.height / step) + 1
    prose = (pane.texts.sentence(rng) * rng.randrange(3) for _ in range(count))
    lines = pane.texts.code(rng, count) if rng.random() < 0.7 else prose
    return "".join(
        f'<text y={(row + 1) * step:.1f} font-size={size:.1f} fill="{rng.choice(colours)}">{escape(line)}</text>'
        for row, line in enumerate(lines)
    )


def minimap(pane: Pane) -> str:
    """Return a column of text that is too small for anyone to read."""
    rng, theme = pane.rng, pane.theme
    colours = [theme.shade(0.8), *(theme.colour(rng) for _ in range(rng.choice([0, 3])))]
    shapes = _rows(pane, rng.uniform(1.3, 2.9), colours)
    return _svg(rng.randint(50, 130), pane.height, shapes, "white-space:pre;margin-left:6px")


def ghost(pane: Pane) -> str:
    """Return the text of a window that shows through this one."""
    rng = pane.rng
    shapes = _rows(pane, rng.uniform(11, 18), [pane.theme.shade(rng.uniform(0.02, 0.06))])
    place = f"position:absolute;z-index:-1;top:0;left:{rng.randrange(60)}%"
    return f'<svg style="{place};width:100%;height:100%;white-space:pre">{shapes}</svg>'
