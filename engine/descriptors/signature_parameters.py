"""The settings of the feature signature's adaptive k-means (thesis table 5.1)."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from shotfind.engine.errors import ShotfindError


def _setting(default: float, symbol: str, description: str, least: float, most: float, step: float) -> Any:
    metadata = {"symbol": symbol, "description": description, "min": least, "max": most, "step": step}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class SignatureParameters:
    """Each field's metadata holds its `symbol` in the thesis, a `description`, `min`, `max` and `step`."""

    pixels: int = _setting(1024, "P", "Pixels that the picture is scaled down to", 256, 4096, 256)
    position_scale: float = _setting(60.0, "Sp", "Distance across the picture, in Lab units", 10, 300, 10)
    color_scale: float = _setting(1.5, "Sc", "Weight of hue and saturation against lightness", 0, 4, 0.25)
    grid_span: int = _setting(4, "G", "Pixels between the first clusters", 2, 16, 1)
    iterations: int = _setting(5, "N", "Rounds of k-means", 1, 20, 1)
    merge_distance: float = _setting(14.0, "M1", "Clusters nearer than this may merge", 0, 100, 2)
    merge_color_distance: float = _setting(8.0, "M2", "…if their colours are nearer than this", 0, 60, 1)
    delete_size: float = _setting(2.0, "D", "Clusters of fewer pixels are deleted", 0, 32, 0.5)
    delete_growth: float = _setting(1.3, "F", "Growth of that size in each round", 1, 2, 0.05)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, least, most = getattr(self, setting.name), setting.metadata["min"], setting.metadata["max"]
            whole = isinstance(setting.default, int)
            if type(value) not in ((int,) if whole else (int, float)) or not least <= value <= most:
                kind = "a whole number" if whole else "a number"
                raise ShotfindError(f"the signature's {setting.name} is {value!r}: use {kind} from {least} to {most}")
