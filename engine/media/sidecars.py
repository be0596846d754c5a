"""Which subtitle files lie beside which videos."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from shotfind.engine.media.discovery import EXTENSIONS

SUBTITLE_ENDINGS = (".srt", ".vtt", ".ass", ".ssa")


def sidecars(videos: Iterable[str]) -> dict[str, list[str]]:
    """Every video's subtitle files, sorted: film.srt, film.en.srt or film.mp4.srt for film.mp4.

    A file goes to the video with the longest name that fits, so film.2.srt is film.2.mp4's if that exists.
    """
    found: dict[str, list[str]] = {video: [] for video in videos}
    folders: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for video in found:
        folder, name = os.path.split(video)
        folders[folder][name] = video
    for folder, named in folders.items():
        for name, subtitles in _pairs(folder, named):
            found[named[name]].append(subtitles)
    return found


def _pairs(folder: str, videos: Container[str]) -> Iterator[tuple[str, str]]:
    """(a video's name, the path of subtitles for it)."""
    try:
        with os.scandir(folder or ".") as entries:
            names = [entry.name for entry in entries]
    except OSError:
        return
    subtitles = sorted(name for name in names if name.lower().endswith(SUBTITLE_ENDINGS))
    if not subtitles:
        return
    owners: defaultdict[str, list[str]] = defaultdict(list)
    for name in names:
        stem, _, extension = (key := _key(name)).rpartition(".")
        if name in videos or extension in EXTENSIONS:
            owners[key].append(name)
            owners[stem].append(name)
    for name in subtitles:
        stem, path = _key(name).rpartition(".")[0], os.path.join(folder, name)
        while stem and stem not in owners:
            stem = stem.rpartition(".")[0]
        if stem and os.path.isfile(path):
            yield from ((video, path) for video in owners[stem] if video in videos)


def _key(name: str) -> str:
    """macOS and Windows spell one name with other cases and accents."""
    return unicodedata.normalize("NFC", name).casefold()
