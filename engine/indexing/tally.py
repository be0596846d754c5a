"""What a run has met so far."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Tally:
    decoded: int = 0
    recognised: int = 0
    failed: dict[Path, str] = field(default_factory=dict)
    partial: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
