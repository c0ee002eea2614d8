"""The wiki's own words in each language. A file maps the English phrase to its translation; one that it lacks stays."""

import tomllib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


class Phrases:
    def __init__(self, language: str) -> None:
        self._table = _table(language.split("-")[0].lower())

    def __call__(self, phrase: str, **values: object) -> str:
        translated = self._table.get(phrase, phrase)
        return translated.format(**values) if values else translated

    def count(self, number: int, noun: str) -> str:
        return f"{number:,}".replace(",", self(",")) + " " + self(noun if number == 1 else f"{noun}s")


@cache
def in_every_language(phrase: str) -> list[str]:
    return [phrase, *(_table(path.stem).get(phrase, phrase) for path in sorted(_FOLDER.glob("*.toml")))]


@cache
def _table(language: str) -> dict[str, str]:
    path = _FOLDER / f"{language}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
