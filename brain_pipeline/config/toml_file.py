"""Reads and changes config.toml, keeping a person's comments and order."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from brain_pipeline.config.settings import FORMAT_VERSION, Config, known_keys, parse_config, split_key
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.files import write_atomically

HEADER = f"# `brain config get` lists every setting with its meaning.\nformat_version = {FORMAT_VERSION}\n"


def read_config(path: Path) -> Config:
    return parse_config(_loads(_read(path), path), path)


def write_settings(path: Path, settings: Mapping[str, Any], check: Callable[[Config], object]) -> Config:
    """Set dotted keys, or remove those whose value is None. Nothing is written unless the result passes `check`."""
    import tomlkit

    text = _read(path) if path.exists() else HEADER
    _loads(text, path)
    document: Any = tomlkit.parse(text)
    for key, value in settings.items():
        section, name = split_key(key)
        table = document.setdefault(section, tomlkit.table())
        if value is None:
            table.pop(name, None)
        else:
            table[name] = [_inline(item) for item in value] if isinstance(value, list) else value
    config = parse_config(document.unwrap(), path)
    check(config)
    write_atomically(path, tomlkit.dumps(document))
    return config


def parse_value(key: str, text: str) -> Any:
    """Read a value typed on the command line: TOML if it is that, else a plain string."""
    split_key(key)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    # A name such as 2026 needs no quotes where only text is allowed.
    wants_text = known_keys()[key].annotation in (str, str | None)
    return text if wants_text and not isinstance(value, str | list | dict) else value


def _inline(item: Any) -> Any:
    import tomlkit

    if not isinstance(item, dict):
        return item
    table = tomlkit.inline_table()
    table.update(item)
    return table


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def _loads(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Correct that line.") from None
