"""Tesseract, which has models for the scripts that the CPU backend lacks."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from statistics import fmean

from ..config import Settings
from ..errors import UnavailableError
from ..job import Health, Image, Job
from ..layout.flow import join_wrapped
from ..page import Block, Box, Page, Word, around
from ..processes.children import run
from .preparing import prepare_upright

#: One model for each script is used, the first that is installed: each costs time on every page.
SCRIPTS = {
    "Latin": "eng deu fra spa ita por nld pol tur vie",
    "Han": "chi_sim chi_tra",
    "Japanese": "jpn",
    "Hangul": "kor",
    "Cyrillic": "rus ukr bul srp",
    "Arabic": "ara fas urd",
    "Devanagari": "hin mar nep",
    "Thai": "tha",
    "Greek": "ell",
    "Hebrew": "heb",
}
#: These are used only where the CPU backend has named the script.
RARE_SCRIPTS = {
    "Bengali": "ben",
    "Tamil": "tam",
    "Telugu": "tel",
    "Kannada": "kan",
    "Malayalam": "mal",
    "Gujarati": "guj",
    "Gurmukhi": "pan",
    "Georgian": "kat",
    "Armenian": "hye",
    "Khmer": "khm",
    "Myanmar": "mya",
    "Sinhala": "sin",
    "Ethiopic": "amh",
}
FEW_LANGUAGES = 5  # with no more than this installed, the user chose each of them
GAP_HEIGHTS = 1.5  # a wider gap in a line parts cells or panes


class Tesseract:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name, self._settings, self._processes = name, settings, processes

    def concurrency(self, job: Job) -> int:
        return max(self._processes, 2)

    def _run(self, job: Job, *arguments: str, data: bytes = b"") -> str:
        argv = [self._settings["command"], *arguments]
        output = run(argv, job.call, job.config.timeout_s, data, {"OMP_THREAD_LIMIT": "1"})
        return output.decode(errors="replace")

    def _installed(self, job: Job) -> list[str]:
        listed = self._run(job, "--list-langs").splitlines()[1:]
        return [name.strip() for name in listed if name.strip() not in ("osd", "equ", "")]

    def _languages(self, job: Job) -> str:
        installed = self._installed(job)
        chosen = self._settings.get("languages") or "+".join(suitable(installed))
        if missing := [
            name or "any language" for name in chosen.split("+") if name not in installed
        ]:
            raise UnavailableError(
                f"Tesseract has no data for {', '.join(missing)}. Install it, or set "
                f"backends.{self._name}.languages to some of: {', '.join(installed)}."
            )
        return str(chosen)

    def read(self, image: Image, job: Job) -> Page:
        return self._read(self._languages(job), image, job)

    def read_scripts(self, scripts: Sequence[str], image: Image, job: Job) -> Page:
        installed = self._installed(job)
        chosen = [_first(script, installed) for script in scripts]
        if not all(chosen):
            raise UnavailableError(f"Tesseract lacks a language for {' or '.join(scripts)}.")
        return self._read("+".join(filter(None, [*chosen, _first("Latin", installed)])), image, job)

    def _read(self, languages: str, image: Image, job: Job) -> Page:
        prepared = prepare_upright(image, job)
        # As one block of lines: its own page analysis drops the cells of tables.
        options = ("-l", languages, "--psm", "6", "-c", "tessedit_create_tsv=1")
        table = self._run(job, "stdin", "stdout", *options, data=prepared.pieces[0].data)
        return prepared.restore(Page(tuple(_lines(table)), raw=table), self._name)

    def health(self, job: Job) -> Health:
        version = self._run(job, "--version").splitlines()[0]
        return Health(f"{version}; languages {self._languages(job)}")

    def close(self) -> None:
        pass


def _first(script: str, installed: list[str]) -> str:
    return next(
        (name for name in (SCRIPTS | RARE_SCRIPTS)[script].split() if name in installed), ""
    )


def suitable(installed: list[str]) -> list[str]:
    """English goes last: as the first model it would take Chinese for Latin noise."""
    firsts = (_first(script, installed) for script in SCRIPTS)
    chosen = installed if len(installed) <= FEW_LANGUAGES else list(filter(None, firsts))
    return sorted(chosen or installed[:1], key=lambda name: name == "eng")


def _lines(table: str) -> Iterator[Block]:
    rows = [row.split("\t", 11) for row in table.splitlines()[1:]]
    found = [row for row in rows if len(row) == 12 and row[0] == "5" and row[11].strip()]
    for _, line in groupby(found, key=lambda row: row[1:5]):
        runs: list[list[Word]] = []
        words = [_word(row) for row in line]
        height = max(word.box.height for word in words)
        for word in words:
            last = runs[-1][-1].box if runs else None
            if not last or max(word.box.x0 - last.x1, last.x0 - word.box.x1) > GAP_HEIGHTS * height:
                runs.append([])
            runs[-1].append(word)
        for part in runs:
            text = reduce(join_wrapped, (word.text for word in part))
            confidence = round(fmean(word.confidence or 0 for word in part), 3)
            yield Block(text, around(w.box for w in part), "line", confidence, tuple(part))


def _word(row: list[str]) -> Word:
    x, y, width, height = map(int, row[6:10])
    return Word(
        row[11].strip(" \r\u200e\u200f"),
        Box(x, y, x + width, y + height),
        round(float(row[10]) / 100, 3),
    )
