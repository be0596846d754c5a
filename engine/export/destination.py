"""Where exported files go, and how they get there whole."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from unicodedata import category

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import clock
from shotfind.engine.paths import absolute

MAX_STEM_LENGTH = 50  # characters
MAX_STEM_BYTES = 100  # a name holds two stems and two times, and may have 255 bytes
# A name such as reel.wmv was meant for a file. Others, such as 2024.07 and take.final, may well be folders.
FILE_ENDING = re.compile(r"\.(3g\w\w?|[a-z][a-z\d]{1,3}|fcpxml|otio[zd]|prproj|jsonl|mjpeg)$", re.IGNORECASE)


def default_folder() -> Path:
    return Path.home() / "shotfind-exports"


def plain_name(text: str) -> str:
    """Plain enough for any shell or file system. Empty if the text has no letter or digit."""
    kept = "".join(char if char == "-" or category(char)[0] in "LMN" else "_" for char in text)
    return re.sub("_+", "_", kept).strip("_-")[:MAX_STEM_LENGTH].encode()[:MAX_STEM_BYTES].decode(errors="ignore")


def name_for(video: Path, *times: float) -> str:
    """Such as `day_3_0h12m41.000s`."""
    clocks = ("{}h{}m{}s".format(*clock(time).split(":")) for time in times)
    return f"{plain_name(video.stem) or 'video'}_" + "-".join(clocks)


def choose_paths(
    names: list[tuple[str, str]], endings: Sequence[str], destination: str | Path | None, overwrite: bool
) -> list[Path]:
    """`destination` itself if it has one of `endings`, or else a free name in that folder for each stem and suffix."""
    advice = f"a name that ends in {' or '.join(endings)}"
    if str(destination) == "-":
        raise ShotfindError(f"an export cannot go to stdout: give a folder, or {advice}")
    target = absolute(destination or default_folder())
    if destination and not (target.is_dir() or str(destination).endswith("/")):
        if target.suffix.lower() in endings:
            if len(names) > 1:
                raise ShotfindError(f"{len(names)} files cannot all be {target}: give a folder")
            return [target]
        if ending := FILE_ENDING.search(target.name):
            raise ShotfindError(f"cannot write a {ending[0]} file: give {advice}, or end a folder's name with /")
    if target.exists() and not target.is_dir():
        raise ShotfindError(f"{target} is a file: give a folder, or {advice}")
    paths, taken = [], set()
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for stem, suffix in names:
        for number in numbers[(stem + suffix).casefold()]:
            path = target / (stem + (f"_{number}" if number > 1 else "") + suffix)
            if path.name.casefold() not in taken and (overwrite or not os.path.lexists(path)):
                break
        paths.append(path)
        taken.add(path.name.casefold())
    return paths


def check_writable(paths: list[Path], videos: set[Path], overwrite: bool) -> None:
    protected = set(map(_identity, videos)) - {None}
    for path in paths:
        if _identity(path) in protected:
            raise ShotfindError(f"{path} is a source video, which is never replaced: choose another name")
        if os.path.lexists(path) and not overwrite:
            raise ShotfindError(f"{path} exists: choose another name, or use --overwrite")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same under every name of a file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
