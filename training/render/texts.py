"""What the pages say: source code, manuals, programs' translations, and made-up machine output."""

import functools
import gettext
import re
import string
import sysconfig
import unicodedata
from collections.abc import Callable
from pathlib import Path
from random import Random

from unlimited_ocr_worker.ocr.alphabet import SIGNS

#: How often a page is in each language.
LANGUAGES = {
    "en": 900,
    "ru": 60,
    "uk": 10,
    "bg": 4,
    "sr": 5,
    "el": 18,
    "ko": 90,
    "vi": 36,
    "de": 12,
    "fr": 12,
    "es": 8,
    "pt": 7,
    "pl": 12,
    "cs": 7,
    "tr": 7,
    "hu": 4,
    "ro": 4,
    "sv": 3,
    "da": 3,
    "is": 2,
    "lt": 2,
    "lv": 2,
    "hr": 2,
    "it": 2,
    "zh_CN": 20,
    "zh_TW": 4,
    "ja": 14,
}
#: Languages whose script is only named. A pane in one of them now and then is enough for that.
UNREAD = "ar ar fa he he th th hi hi bn ta te kn ml gu pa ka hy km my si am".split()
CODE = {".py", ".js", ".ts", ".css", ".scss", ".less", ".json", ".h", ".html", ".md", ".yml"}
LEVELS = "INFO WARN WARNING ERROR DEBUG TRACE FATAL OK FAIL PASS FAILED NULL GET POST I/O".split()
EXTENSIONS = (
    "js ts tsx jsx py go rs java json yml yaml md txt cpp h html css sh log exe dll".split()
)
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
UNITS = "ms s µs ns KB MB GB kB KiB MiB B % px m h d ° °C K M G x".split()
OPERATORS = (
    "== === != !== => -> <= >= && || :: := += -- ++ ... ** // << >> </ /> ?. | \\ ~ ^".split()
)
#: The 2,350 Hangul syllables of KS X 1001, which are those in everyday use.
SYLLABLES = [bytes([a, b]).decode("euc-kr") for a in range(0xB0, 0xC9) for b in range(0xA1, 0xFF)]


class Texts:
    def __init__(self, modules: Path) -> None:
        roots = [Path(sysconfig.get_path("stdlib")), Path("/usr/include"), modules]
        self._code: dict[str, list[Path]] = {}
        for path in sorted(path for root in roots for path in root.rglob("*")):
            foreign = "site-packages" in path.parts or "@expo-google-fonts" in path.parts
            if path.suffix in CODE and not foreign and ".min." not in path.name and path.is_file():
                self._code.setdefault(path.suffix, []).append(path)
        manual = sorted(Path("/usr/share/doc/python3/html/_sources/").rglob("*.txt"))
        text = " ".join(path.read_text(encoding="utf-8") for path in manual)
        self._prose = re.sub(r":[\w:]+:`|[`*]|[=\-^~+]{3,}|\.\. \S+::", "", text).split()
        self._words = [word.lower() for word in self._prose if word.isascii() and word.isalpha()]
        self._rare = sorted(set(self._words))
        # Many fonts draw I as l, and O as 0. Only the spelling around them tells which it is.
        self._twins = [word for word in self._words if word[0] in "iol" and len(word) > 3]
        self._twins += "id id id id ids in is it io ip of on or ok".split() * (
            len(self._twins) // 40
        )
        self._with_l = [word for word in self._words if re.search(r"\Bl", word)]
        self._with_ld = [word for word in self._words if "ld" in word]

    def code(self, rng: Random, count: int) -> list[str]:
        while True:
            suffix = rng.choice([*self._code, ".py", ".py", ".js", ".ts"])
            with rng.choice(self._code[suffix]).open(encoding="utf-8", errors="ignore") as file:
                lines = file.read(60_000).expandtabs(4).splitlines()
            start = rng.randrange(max(len(lines) - count, 1))
            lines = [line.rstrip()[:150] for line in lines[start : start + count]]
            if len(lines) > count / 2 and all(map(str.isprintable, lines)):
                return lines

    def word(self, rng: Random) -> str:
        """Some words are misspelt, so that the recogniser reads and does not guess."""
        word = rng.choice(rng.choices([self._words, self._rare, self._twins], [7, 10, 3])[0])[:14]
        if rng.random() < 0.1:
            at = rng.randrange(len(word))
            slip = rng.choice([word[at] * 2, "", rng.choice(string.ascii_lowercase) + word[at]])
            word = word[:at] + slip + word[at + 1 :]
        return word or "a"

    def name(self, rng: Random) -> str:
        words = [self.word(rng) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.2:
            words.append(
                rng.choice("id id id ids url io ui api ok index all field build info".split())
            )
        camel = "".join(map(str.title, words))
        joined = [mark.join(words) for mark in "_-."]
        joined += [camel, camel[0].lower() + camel[1:], joined[0]]
        name = rng.choice([*joined, joined[0].upper(), joined[4]])
        name = rng.choices(["{}", "{}_", "_{}", "__{}__"], [40, 3, 3, 2])[0].format(name)
        return name + (str(rng.randrange(20)) if rng.random() < 0.1 else "")

    def lookalike(self, rng: Random) -> str:
        """Return a name or a code in which l, I and i, or O and 0, could be taken for each other."""
        if rng.random() < 0.4:
            return rng.choice([_digest, _digest, _digest, _date, _time, _serial])(rng)
        ends = [["id", "id", "ids"], self._twins, self._with_l, self._with_ld]
        start = rng.choice([self.word(rng), rng.choice(self._words)])
        end = rng.choice(rng.choices(ends, [3, 2, 3, 3])[0])[:14]
        camel = [start + end.title()] * 3 + [start.title() + end.title()] * 2
        plain = [end, end.title(), f"{start}-{end}", f"${end}", f"{start}_{end}".upper()]
        return rng.choice(camel + plain)

    def path(self, rng: Random) -> str:
        parts = [self.word(rng) for _ in range(rng.randrange(4))]
        parts.append(f"{self.name(rng)}.{rng.choice(EXTENSIONS)}")
        if rng.random() < 0.2:
            return rng.choice(["C:\\", ".\\", "D:\\"]) + "\\".join(parts)
        place = rng.choice(["", "", f":{_count(rng)}", f":{_count(rng)}:{rng.randrange(90)}"])
        return rng.choice(["", "", "/", "./", "~/", "../", "@"]) + "/".join(parts) + place

    def url(self, rng: Random) -> str:
        host = f"{self.word(rng)}.{rng.choice(['com', 'org', 'io', 'dev'])}"
        host = rng.choice([host, f"www.{host}", f"localhost:{rng.randrange(9999)}", _address(rng)])
        pairs = f"{self.word(rng)}={_hash(rng)}&id={rng.choice([_count, _hash])(rng)}"
        query = rng.choice(["", f"?{pairs}", "#/"])
        return f"http{rng.choice(['s', ''])}://{host}/{self.word(rng)}{query}"

    def value_kind(self, rng: Random) -> Callable[[Random], str]:
        """Return a maker of values that could share a column."""
        return rng.choice(
            [
                *(self.name, self.name, self.path, self.url, self.word, self.label),
                *(
                    _count,
                    _amount,
                    _amount,
                    _amount,
                    _time,
                    _date,
                    _hash,
                    _address,
                    single,
                    _option,
                ),
                lambda r: r.choice(LEVELS),
                lambda r: (
                    r.choice(["^", "M-", "F", "_", "__"])
                    + r.choice(string.ascii_uppercase + "\\_1")
                ),
                lambda r: f"{self.word(r)}@{self.word(r)}.com",
                lambda r: r.choice(["v", "", "^"]) + ".".join(_count(r)[:2] for _ in range(3)),
                lambda r: r.choice("-dl") + "".join(r.choice([c, c, "-"]) for c in "rwx" * 3),
            ]
        )

    def output(self, rng: Random) -> str:
        """Return a line such as a terminal or a log shows."""
        if rng.random() < 0.09:  # a compiler's pointer, a rule, or the end of a block
            return " " * rng.randrange(12) + rng.choice(
                [_marks(rng), "^" * rng.randint(1, 30), "^", '"""', "'''", "```", "});", "//"]
            )
        parts = []
        for _ in range(rng.randint(2, 7)):
            part = rng.choices(
                [self.value_kind(rng), self.sentence, _marks, _sign, _noise], [62, 18, 10, 7, 3]
            )[0](rng)
            form = rng.choices(
                "{} [{}] ({}) '{}' \"{}\" {}: {}, <{}> --{} {}; `{}` {{{}}} {}() {}= ${}".split(),
                [44, 5, 5, 4, 4, 6, 4, 2, 2, 1, 1, 2, 2, 2, 1],
            )[0]
            parts.append(form.format(part) + rng.choices([" ", "  ", "", "    "], [16, 2, 1, 1])[0])
        starts = [
            "$ ",
            "> ",
            "    at ",
            "❯ ",
            "✓ ",
            "✗ ",
            "├── ",
            "│   └── ",
            "+ ",
            "- ",
            "# ",
            "  ",
        ]
        return (rng.choice(starts) if rng.random() < 0.4 else "") + "".join(parts).rstrip()

    def sentence(self, rng: Random, language: str = "en") -> str:
        if language == "ko" and rng.random() < 0.3:  # the translations have too few syllables
            return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(5))
        if language != "en" or rng.random() < 0.4:
            return rng.choice(_messages(language))
        at = rng.randrange(len(self._prose) - 20)
        words = self._prose[at : at + rng.randint(2, 12)]
        if rng.random() < 0.3:
            words.insert(rng.randrange(len(words)), rng.choice([_sign, _amount, _date])(rng))
        text = " ".join(words)
        if rng.random() < 0.2:
            text = re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’")
        if rng.random() < 0.05:
            text = (
                rng.choice(["I", "I'll", "I'm", "I've", "If I", "It's", "Is it", "I'd"])
                + " "
                + text
            )
        return text

    def label(self, rng: Random, language: str = "en") -> str:
        if language == "en" and rng.random() < 0.4:
            text = " ".join(self.word(rng) for _ in range(rng.randint(1, 2))).title()
        else:
            text = " ".join(self.sentence(rng, language).split()[: rng.randint(1, 3)])[:28]
            text = text[:1].upper() + text[1:]
        return text.upper() if rng.random() < 0.1 else text


@functools.cache
def _messages(language: str) -> list[str]:
    found = set()
    folder = Path("/usr/share/locale", "de" if language == "en" else language, "LC_MESSAGES")
    for name in ("gtk30", "gtk30-properties", "glib20", "iso_3166-1", "apt", "coreutils", "git"):
        if (path := folder / f"{name}.mo").exists():
            with path.open("rb") as file:
                catalog: dict[object, str] = vars(gettext.GNUTranslations(file))["_catalog"]
            for key, text in catalog.items():
                if key and isinstance(key, str):
                    text = (key if language == "en" else text).split("\x04")[-1]
                    text = re.sub(r"%[\d$.*-]*l*[a-zA-Z]|_", "", unicodedata.normalize("NFC", text))
                    found.add(" ".join(text.split())[:110])
    # Some catalogues repeat the English of what they have not translated.
    own = (text for text in found if language not in UNREAD or not text.isascii())
    return sorted(text for text in own if len(text) > 1 and text.isprintable())


def _count(rng: Random) -> str:
    return str(int(10 ** rng.uniform(-0.3, 4.5)))


def _amount(rng: Random) -> str:
    text = format(10 ** rng.uniform(-1, 6), rng.choice([",.2f", ",.0f", ".3f", ".1f", ".0f"]))
    if rng.random() < 0.12:
        text = text.translate(str.maketrans(",.", ".,"))
    unit = rng.choice(["", " "]) + rng.choice(UNITS)
    return rng.choice([text, text, text + unit, rng.choice("$$$€£¥-+#~±") + text])


def _time(rng: Random) -> str:
    end = rng.choice(
        ["", f":{rng.randrange(60):02}", f":{rng.randrange(60):02}.{_count(rng)}", " PM"]
    )
    return f"{rng.randrange(24):02}:{rng.randrange(60):02}{end}"


def _date(rng: Random) -> str:
    y, m, d = rng.randint(1990, 2035), rng.randint(1, 12), rng.randint(1, 31)
    iso = f"{y}-{m:02}-{d:02}"
    forms = [iso, f"{iso}T{_time(rng)}Z", f"{m}/{d}/{y}", f"{d:02}.{m:02}.{y}"]
    return rng.choice([*forms, f"{MONTHS[m - 1]} {d}, {y}"])


def _digest(rng: Random) -> str:
    text = "".join(rng.choices("000123456789aabbccddeeff", k=12))
    return rng.choice([text[:7], text, f"0x{text[:8]}", f"{text[:8]}-{text[8:]}", text[:8].upper()])


def _serial(rng: Random) -> str:
    letters = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 4)))
    return letters + rng.choice(["-", "_", "", " #"]) + _count(rng).zfill(rng.randint(2, 6))


def _hash(rng: Random) -> str:
    # In a key or a code, only its shape tells a letter from a digit.
    glyphs = string.ascii_letters + string.digits + "0O1lI" * rng.choice([0, 8])
    return "".join(rng.choices(glyphs, k=9)) if rng.random() < 0.2 else _digest(rng)


def _address(rng: Random) -> str:
    return ".".join(str(rng.choice([0, 1, 10, 127, rng.randrange(256)])) for _ in range(4))


def single(rng: Random) -> str:
    return rng.choice(
        rng.choice([string.digits, string.digits, string.ascii_uppercase, "--–—✓✓✗✗✘*?+x#%"])
    )


def terse(rng: Random) -> str:
    """Return a line of code whose glyphs stand apart, and so are each like an icon."""
    names = rng.choices("abcijknosvwxxxyyzz0012", k=3)
    signs = rng.choices("= = + - * * / < < > > % | & ^ ? : == <= += => !".split(), k=2)
    ends = """} }, }; ] ], ) ); { [ "" "", '' ... */ /* # > />""".split()
    forms = ["{0} = {1} {3} {2}", "{0} {3} {1} {4} {2}", "if {0} {3} {1}:", "while {0} {3} 10"]
    text = rng.choice([*forms, "{0}, {1}", "{5}", "{5}"]).format(*names, *signs, rng.choice(ends))
    return "    " * rng.randrange(4) + text


def _option(rng: Random) -> str:
    letters = rng.choices(string.ascii_letters + "OOOIIll", k=rng.choice([1, 1, 2, 3]))
    return "-" + "".join(letters) + rng.choice(["", "", rng.choice(string.digits)])


def _marks(rng: Random) -> str:
    row = rng.choice("==--__**##..~~^^++──━━??█") * rng.randint(2, 14)
    return rng.choice([row, rng.choice(OPERATORS), rng.choice(OPERATORS), "^" + "~" * len(row)])


def _sign(rng: Random) -> str:
    signs = SIGNS.replace("█", "")  # alone, that is a cursor
    return rng.choice(rng.choice([signs, signs, "→•·…—×›✔✖✘❱➜▸▾✅❌≠≤≥", "αβλπΔΣΩ┌┐┘┤┬┴┼"]))


def _noise(rng: Random) -> str:
    return "".join(rng.choices(string.printable[:94], k=rng.randint(2, 8)))
