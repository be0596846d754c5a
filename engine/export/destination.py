"""Where exported files go, and how they get there whole."""

import os
import re
from itertools import count
from pathlib import Path

from shotfind.engine.errors import ShotfindError

MAX_STEM_LENGTH = 50  # characters, of up to four bytes each; a name may have 255 bytes


def default_folder() -> Path:
    return Path.home() / "shotfind-exports"


def name_for(video: Path, *times: float) -> str:
    """Such as `day_3_0h12m41.000s`: plain enough for any shell or file system."""
    stem = re.sub(r"[^\w-]+", "_", video.stem).strip("_-")[:MAX_STEM_LENGTH] or "video"
    return f"{stem}_" + "-".join(map(_clock, times))


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}h{minutes % 60:02}m{milliseconds / 1000:06.3f}s"


def choose_paths(names: list[str], suffix: str, destination: Path, overwrite: bool) -> list[Path]:
    """`destination` itself if it names a file, or else a free name in that folder for each of `names`."""
    if destination.suffix.lower() == suffix and not destination.is_dir():
        if len(names) > 1:
            raise ShotfindError(f"{len(names)} files cannot all be {destination}: give a folder")
        return [destination]
    if destination.exists() and not destination.is_dir():
        raise ShotfindError(f"{destination} is a file: give a folder, or a name that ends in {suffix}")
    paths, taken = [], set()
    for name in names:
        for number in count(1):
            path = destination / (name + (f"_{number}" if number > 1 else "") + suffix)
            if path.name.casefold() not in taken and (overwrite or not os.path.lexists(path)):
                break
        paths.append(path)
        taken.add(path.name.casefold())
    return paths


def check_writable(path: Path, videos: set[Path], overwrite: bool) -> None:
    if path.exists() and any(video.exists() and path.samefile(video) for video in videos):
        raise ShotfindError(f"{path} is a source video, which is never replaced: choose another name")
    if os.path.lexists(path) and not overwrite:
        raise ShotfindError(f"{path} exists: choose another name, or use --overwrite")
