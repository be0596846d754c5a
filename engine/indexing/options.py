"""What callers give to an indexing run, and what they get back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models.whisper import speech_model

Stage = Literal["waiting", "scan", "decode", "download", "model", "refine", "speech", "screen", "done", "watching"]
Extra = Literal["speech", "screen_text"]  # the options that turn an analysis on
Segmentation = Literal["interval", "codec"]


@dataclass(frozen=True)
class IndexOptions:
    """The first four make a library's recipe. Left as None, they are the library's own, or the defaults."""

    model: str | None = None
    segmentation: Segmentation | None = None
    interval: float | None = None  # seconds between key-frames; with `codec`, the least
    motion: bool | None = None
    rebuild: bool = False  # decode everything again, which lets the recipe change
    exclude: Sequence[str] = ()  # globs, which the library remembers
    include: Sequence[str] = ()  # remembered globs to drop
    speech: bool | None = None  # the library remembers it; None is as before, and at first off
    device: str = "auto"
    jobs: int | None = None
    scheduler: str | None = None
    screen_text: bool | None = None  # remembered like `speech`
    speech_model: str | None = None  # remembered too. It turns `speech` on, and replaces other models' transcripts.

    def __post_init__(self) -> None:
        for name in ("exclude", "include"):
            given = getattr(self, name)
            object.__setattr__(self, name, tuple(map(str, [given] if isinstance(given, str | Path) else given)))
        if self.interval is not None and not 0.1 <= self.interval <= 60:
            raise ShotfindError(f"the interval is {self.interval}: use 0.1 to 60 seconds")
        speech_model(self.speech_model)
        if self.jobs is not None and self.jobs < 1:
            raise ShotfindError(f"jobs is {self.jobs}: use 1 or more")
        if self.segmentation not in (None, "interval", "codec"):
            raise ShotfindError(f"there is no segmentation {self.segmentation!r}: use interval or codec")


@dataclass(frozen=True)
class Progress:
    stage: Stage
    files_done: int = 0
    files_total: int = 0
    fraction: float = 0.0  # of the whole run's guessed time. It never falls.
    speed: float = 0.0  # of this stage, in times real time
    seconds_left: float | None = None  # of the whole run, once there is a basis for a guess
    expected_bytes: int = 0  # the library's size when the run is done
    message: str = ""
    warning: str = ""  # for the user to see at once, such as why the GPU is not used
    stage_fraction: float | None = None  # counted in bytes, pictures or footage, from the stage's first result on
    upgrading: bool = False  # it adds what format 1 lacked, and the library can be searched meanwhile


@dataclass(frozen=True)
class IndexReport:
    decoded: int  # videos
    recognised: int  # files whose content was indexed already: moved, renamed or copied
    unchanged: int
    seconds: float  # of footage decoded
    failed: dict[Path, str]
    partial: dict[Path, str]
    notes: tuple[str, ...]
    extras: dict[Extra, tuple[int, float]] = field(default_factory=dict)  # videos and seconds, of each that did any
    updated: dict[str, int] = field(default_factory=dict)  # by analysis: videos that got it without being decoded


@dataclass(frozen=True)
class Backlog:
    """What an analysis that runs only if asked for has yet to do."""

    is_on: bool  # later runs will work on it
    videos: int
    seconds: float  # of footage
    seconds_needed: float  # a guess, for this machine's cores
