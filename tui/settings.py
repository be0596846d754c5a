"""The one settings file. This module is light, since it is read before the terminal is probed."""

import os
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from shotfind.engine import ShotfindError
from shotfind.tui.keys import KEYS
from shotfind.tui.state.layout import TILE_SIZES
from shotfind.tui.state.query.view import KINDS, Kind
from shotfind.tui.terminal.detection import COLORS, GRAPHICS

CHOICES = {
    "graphics": GRAPHICS,
    "colors": COLORS,
    "theme": ("auto", "dark", "light"),
    "tile_size": TILE_SIZES,
    "view": KINDS,
    "novice": ("true", "false"),
}


@dataclass(frozen=True)
class Settings:
    graphics: str = "auto"
    colors: str = "auto"
    theme: str = "auto"
    tile_size: str = "medium"
    view: Kind = "videos"
    novice: bool = False
    keys: dict[str, list[str]] = field(default_factory=dict)  # by the ids in the table of keys


def settings_path() -> Path:
    return user_config_path("shotfind") / "settings.toml"


def read_settings() -> Settings:
    path = settings_path()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        table = {}
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise ShotfindError(f"cannot read {path}: {error}; the settings must be TOML, in UTF-8") from error
    _check_names(table, [*CHOICES, "keys"], "setting", path)
    keys = _keys(table.pop("keys", {}), path)
    values: dict[str, Any] = {name: _choice(name, value, path) for name, value in table.items()}
    if graphics := os.environ.get("SHOTFIND_GRAPHICS"):
        values["graphics"] = _choice("graphics", graphics, "SHOTFIND_GRAPHICS")
    return Settings(novice=values.pop("novice", None) == "true", keys=keys, **values)


def _check_names(table: dict[str, Any], known: Collection[str], kind: str, path: Path) -> None:
    for name in table:
        if name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise ShotfindError(f"{path} has the unknown {kind} {name!r}: the nearest is {nearest!r}")


def _choice(name: str, value: object, source: Path | str) -> str:
    choice = str(value).lower()
    if choice not in CHOICES[name]:
        raise ShotfindError(f"{source} sets {name} to {value!r}: use one of {', '.join(CHOICES[name])}")
    return choice


def _keys(table: object, path: Path) -> dict[str, list[str]]:
    if not isinstance(table, dict):
        raise ShotfindError(f'{path} sets keys to {table!r}: write [keys], and lines like mark = "x" below it')
    _check_names(table, KEYS, "key id", path)
    keys = {id: value if isinstance(value, list) else [value] for id, value in table.items()}
    for id, names in keys.items():
        if not names or not all(isinstance(name, str) for name in names):
            raise ShotfindError(f'{path} sets {id} to {table[id]!r}: give "x", or a list like ["x", "f2"]')
    return keys
