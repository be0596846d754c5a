"""Which subtitle files lie beside which videos."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from shotfind.engine.media.discovery import EXTENSIONS

SUBTITLE_ENDINGS = (".srt", ".vtt", ".ass", ".ssa")
SUBTITLE_FOLDERS = frozenset({"sub", "subs", "subtitle", "subtitles"})
_LANGUAGE = (
    "[a-z]{2,3}|arabic|brazilian|bulgarian|chinese|croatian|czech|danish|dutch|english|estonian|finnish|forced|french"
    "|german|greek|hebrew|hindi|hungarian|indonesian|italian|japanese|korean|latvian|lithuanian|malay|norwegian"
    "|persian|polish|portuguese|romanian|russian|serbian|simplified|slovak|slovenian|spanish|swedish|thai"
    "|traditional|turkish|ukrainian|vietnamese"
)
LANGUAGE_ALONE = re.compile(rf"(\d+_)?({_LANGUAGE})([-_. (\[]+({_LANGUAGE})[)\]]?)*")  # 2_english, eng.forced
EXTRA = re.compile(r"(?<![a-z])(sample|trailer)(?![a-z])")


def sidecars(videos: Iterable[str]) -> dict[str, list[str]]:
    """Every video's subtitle files, sorted: film.srt, film.en.srt or film.mp4.srt for film.mp4.

    A file goes to the video with the longest name that fits, so film.2.srt is film.2.mp4's if that exists.
    It may also be Subs/film.en.srt or Subs/film/2_English.srt, or, if the film is alone, just English.srt.
    """
    found: dict[str, list[str]] = {video: [] for video in videos}
    folders: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for video in found:
        folder, name = os.path.split(video)
        folders[folder][name] = video
    for folder, named in folders.items():
        for name, subtitles in sorted(_pairs(folder, named)):
            found[named[name]].append(subtitles)
    return found


def _pairs(folder: str, videos: Container[str]) -> Iterator[tuple[str, str]]:
    """(a video's name, the path of subtitles for it)."""
    names = _names_in(folder)
    if not any(name.lower().endswith(SUBTITLE_ENDINGS) or _key(name) in SUBTITLE_FOLDERS for name in names):
        return
    films = [name for name in names if name in videos or _key(name).rpartition(".")[2] in EXTENSIONS]
    owners: defaultdict[str, list[str]] = defaultdict(list)
    for name in films:
        owners[_key(name)].append(name)
        owners[_key(name).rpartition(".")[0]].append(name)
    features = [name for name in films if not EXTRA.search(_key(name))]
    for path, title in _subtitle_files(folder, names):
        stem = _key(title)
        while stem and stem not in owners:
            stem = stem.rpartition(".")[0]
        is_for_the_only_film = len(features) == 1 and LANGUAGE_ALONE.fullmatch(_key(title))
        named = owners[stem] if stem else features if is_for_the_only_film else []
        if os.path.isfile(path):
            yield from ((video, path) for video in named if video in videos)


def _subtitle_files(folder: str, names: list[str]) -> Iterator[tuple[str, str]]:
    """Each one's path, and the name that says whose it is: its own, or that of its folder within Subs/."""
    yield from _titled(folder, names)
    for subs in (os.path.join(folder, name) for name in names if _key(name) in SUBTITLE_FOLDERS):
        inner_names = _names_in(subs)
        yield from _titled(subs, inner_names)
        for name in inner_names:
            inner, is_language = os.path.join(subs, name), LANGUAGE_ALONE.fullmatch(_key(name))
            for path, title in _titled(inner, _names_in(inner)):
                has_own_title = is_language and not LANGUAGE_ALONE.fullmatch(_key(title))  # Subs/English/film.srt
                yield path, title if has_own_title else name


def _titled(folder: str, names: list[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        if name.lower().endswith(SUBTITLE_ENDINGS):
            yield os.path.join(folder, name), name.rpartition(".")[0]


def _names_in(folder: str) -> list[str]:
    """Without the ._ files in which macOS keeps metadata."""
    try:
        return sorted(name for name in os.listdir(folder or ".") if not name.startswith("._"))
    except OSError:
        return []


def _key(name: str) -> str:
    """macOS and Windows spell one name with other cases and accents."""
    return unicodedata.normalize("NFC", name).casefold()
