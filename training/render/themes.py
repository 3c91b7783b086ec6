"""Random colours and type, within what programs really use."""

import colorsys
from dataclasses import dataclass
from random import Random

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)


def hsv(hue: float, saturation: float, value: float) -> Colour:
    r, g, b = colorsys.hsv_to_rgb(hue % 1, saturation, value)
    return round(r * 255), round(g * 255), round(b * 255)


def mix(a: Colour, b: Colour, share: float) -> Colour:
    r, g, blue = (round(x + (y - x) * share) for x, y in zip(a, b))
    return r, g, blue


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def brightness(colour: Colour) -> float:
    return 0.3 * colour[0] + 0.55 * colour[1] + 0.15 * colour[2]


def legible_on(background: Colour) -> Colour:
    return BLACK if brightness(background) > 150 else WHITE


@dataclass(frozen=True)
class Theme:
    paper: Colour
    ink: Colour
    accent: Colour

    @classmethod
    def random(cls, rng: Random, dark: bool) -> Theme:
        tint = rng.choice([0, 0, rng.uniform(0, 0.12), rng.uniform(0, 0.5) ** 2])
        if rng.random() < 0.05:
            paper = hsv(rng.random(), rng.uniform(0.5, 1), rng.uniform(0.3, 1))
        elif dark:
            paper = hsv(
                rng.uniform(0.5, 0.9), 4 * tint % 1, rng.choice([0, rng.uniform(0.05, 0.3)])
            )
        else:
            paper = hsv(rng.random(), tint, rng.choice([1, 1, rng.uniform(0.88, 1)]))
        hue = rng.choice([rng.uniform(0.55, 0.64), rng.uniform(0.55, 0.64), rng.random()])
        accent = hsv(hue, rng.uniform(0.55, 1), rng.uniform(0.65, 1))
        return cls(paper, mix(legible_on(paper), paper, rng.uniform(0, 0.55) ** 2), accent)

    def shade(self, share: float) -> str:
        r, g, b = (min(max(level, 0), 255) for level in mix(self.paper, self.ink, share))
        return css((r, g, b))

    def colour(self, rng: Random) -> str:
        """Return a colour for text. Some are as dim as a terminal's blue on black."""
        while True:
            colour = hsv(rng.random(), rng.choice([0, 1, rng.random()]), rng.uniform(0.3, 1))
            stands_out = max(abs(a - b) for a, b in zip(colour, self.paper)) > 80
            if stands_out and abs(brightness(colour) - brightness(self.paper)) > rng.uniform(
                28, 100
            ):
                return css(colour)

    def backdrop(self, rng: Random) -> str:
        """Return a pane's background. Through some, a wallpaper shows."""
        if rng.random() > 0.06:
            return css(self.paper)
        glows = (
            f"radial-gradient(circle at {rng.randrange(100)}% {rng.randrange(100)}%,{self.wash(rng)},#0000 {rng.randint(15, 70)}%)"
            for _ in range(3)
        )
        return f"{','.join(glows)},{css(self.paper)}"

    def wash(self, rng: Random) -> str:
        """Return a background that leaves the theme's text legible."""
        colour = hsv(rng.choice([0, 0.35, 0.6, rng.random()]), rng.choice([0, 1, 1, 1]), 0.8)
        return css(mix(self.paper, colour, rng.uniform(0.08, 0.4)))
