"""The fonts that pages are set in, and the ways in which a system may smooth them."""

import os
import re
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

#: Families that draw other shapes for the letters, or are one of many cuts of the same design.
UNFIT = re.compile(
    r"Noto (?!(Sans|Serif|Mono|Sans Mono|Sans Display|(Sans|Serif) CJK KR)$)|Initials|Keyboard|Math"
    r"|dings?|Marlett|Symbol|Chorus|Z003|D0500|Smallcaps|Small Fonts|^System|^Fixedsys|^Courier$"
    r"|MS Sans|Unifont .|Brush|Pen |Un (?!Dotum|Batang|Graphic)|Awesome|CMU (?!Serif$|Sans Serif$"
    r"|Typewriter Text$|Bright$)|League Mono .|IBM 3270 .|Latin Modern|Droid Sans Fallback|Lohit|IPA|Garuda|Icons"
)
#: Stand-ins for the fonts of macOS, Windows and phones, with how much more often they are used.
FAVOURED = {
    "Selawik": 50,
    "Inter": 40,
    "Roboto": 18,
    "Liberation Sans": 20,
    "TeX Gyre Heros": 14,
    "Open Sans": 12,
    "Noto Sans": 10,
    "Tahoma": 10,
    "DejaVu Sans": 8,
    "Ubuntu": 7,
    "Lato": 4,
    "Source Sans 3": 4,
    "Carlito": 5,
    "Liberation Serif": 8,
    "Inter Tight": 5,
    "Geist": 3,
    "DejaVu Sans Mono": 16,
    "Hack": 4,
    "Inconsolata": 7,
    "Cascadia Code": 8,
    "Fira Code": 4,
    "JetBrains Mono": 6,
    "Liberation Mono": 6,
    "Ubuntu Mono": 5,
    "Source Code Pro": 4,
    "Roboto Mono": 4,
    "Noto Sans Mono": 3,
    "Noto Mono": 3,
    "Geist Mono": 3,
    "D2Coding": 2,
    "Noto Sans CJK KR": 8,
    "NanumGothic": 4,
    "NanumBarunGothic": 4,
    "Gothic A1": 4,
    "Anonymous Pro": 2,
    "Fantasque Sans Mono": 2,
}
#: One in this many of the other families is kept out of training, to test on.
HELD_OUT = 12


@dataclass(frozen=True)
class Family:
    name: str
    mono: bool
    languages: frozenset[str]


class Fonts:
    def __init__(self, config: Path, held_out: bool) -> None:
        listing = subprocess.run(
            [
                "fc-list",
                "--format",
                "%{family[0]}\t%{spacing}\t%{lang}\n",
                ":charset=21-7e:outline=true",
            ],
            env=os.environ | {"FONTCONFIG_FILE": str(config)},
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        found: dict[str, Family] = {}
        for row in sorted(listing.splitlines()):
            name, spacing, languages = row.split("\t")
            kept_out = name not in FAVOURED and zlib.crc32(name.encode()) % HELD_OUT == 0
            if kept_out == held_out and not UNFIT.search(name):
                mono = bool(spacing or re.search(r"Mono\b|Cod(e|ing)|Inconsolata|Courier", name))
                found[name] = Family(name, mono, frozenset(languages.split("|")))
        self.families = list(found.values())

    def pick(self, rng: Random, mono: bool, language: str = "en") -> Family:
        kind = [family for family in self.families if family.mono == mono]
        fit = [family for family in kind if language in family.languages] or kind
        return rng.choices(fit, [FAVOURED.get(family.name, 1) for family in fit])[0]


def write_config(path: Path, modules: Path, rng: Random) -> None:
    """Write fontconfig's settings for one imagined system."""
    hinting, order, smooth = rng.choices(
        [
            ("hintnone", "none", True),  # macOS and phones
            ("hintslight", "none", True),
            ("hintslight", "rgb", True),
            ("hintfull", "rgb", True),  # Windows
            ("hintfull", "none", True),
            ("hintnone", "rgb", True),
            ("hintfull", "none", False),
        ],
        [30, 14, 18, 20, 8, 6, 4],
    )[0]
    settings = {
        "hinting": f"<bool>{hinting != 'hintnone'}</bool>",
        "autohint": f"<bool>{rng.random() < 0.25}</bool>",
        "antialias": f"<bool>{smooth}</bool>",
        "hintstyle": f"<const>{hinting}</const>",
        "rgba": f"<const>{order}</const>",
        "lcdfilter": "<const>lcddefault</const>",
    }
    edits = "".join(f'<edit name="{k}" mode="assign">{v}</edit>' for k, v in settings.items())
    folders = ["/usr/share/fonts", "/usr/share/texmf/fonts/opentype", "/usr/share/wine/fonts"]
    folders += [f"{modules}/@expo-google-fonts", f"{modules}/winstrap/dist/fonts"]
    path.write_text(
        f"<fontconfig>{''.join(f'<dir>{folder}</dir>' for folder in folders)}"
        f"<cachedir>{modules.parent}/font-cache</cachedir>"
        f'<match target="pattern">{edits}</match><match target="font">{edits}</match></fontconfig>'
    )
