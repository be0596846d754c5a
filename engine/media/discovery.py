"""Find the video files under some folders."""

import fnmatch
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError

EXTENSIONS = frozenset(
    """
    264 265 3g2 3gp 3gp2 3gpp amv apng asf av1 avi bik dav dif divx dv dvr-ms evo f4v flc fli flv gif gxf
    h261 h263 h264 h265 hevc insv ismv ivf lxf m1v m2p m2t m2ts m2v m4v mj2 mjpeg mjpg mk3d mkv mod mov mp4
    mpe mpeg mpg mpv mts mxf nsv nut nuv obu ogm ogv qt rm rmvb smk tod tp trp ts vc1 vob vro webm wm wmv
    wtv xvid y4m
    """.split()  # noqa: SIM905
)
# TypeScript, and the modules of Go, Fortran and music trackers, share these with MPEG streams.
SHARED_EXTENSIONS = frozenset({"ts", "mts", "mod"})
LITTER = (
    "._*",
    ".@__thumb",
    ".AppleDouble",
    ".git",
    ".snapshot",
    ".Spotlight-V100",
    ".thumbnails",
    ".Trash",
    ".Trash-*",
    ".Trashes",
    "#recycle",
    "#snapshot",
    "$RECYCLE.BIN",
    "@eaDir",
    "@Recycle",
    "__MACOSX",
    "lost+found",
    "RECYCLER",
    "System Volume Information",
)
DESKTOP_TRASH = "/.local/share/Trash"


class FoundFile(NamedTuple):
    path: str  # absolute, with symlinks resolved
    size: int
    mtime_ns: int
    ctime_ns: int


def find_videos(roots: Iterable[Path], exclude: Sequence[str] = ()) -> Iterator[FoundFile]:
    """Each video under `roots` once, sorted by path. A root that is a file counts whatever its extension.

    A glob in `exclude` matches a name, a whole path or the end of one. Matching folders are not entered.
    """
    walk = _Walk(exclude)
    for root in roots:
        walk.add_root(root)
    return iter(sorted(walk.found.values()))


class _Walk:
    def __init__(self, exclude: Sequence[str]) -> None:
        self.found: dict[str, FoundFile] = {}
        self._entered: set[str] = set()
        self._is_litter = re.compile("|".join(map(fnmatch.translate, LITTER)), re.IGNORECASE).match
        self._is_excluded = re.compile("|".join(map(_path_pattern, [f"*{DESKTOP_TRASH}", *exclude]))).match

    def add_root(self, root: Path) -> None:
        path = os.path.realpath(root)
        try:
            status = os.stat(path)
        except OSError as error:
            raise ShotfindError(f"Cannot read {root}: {error.strerror}. Check the path.") from error
        if self._is_excluded(path):
            return
        folders = [path] if stat.S_ISDIR(status.st_mode) else []
        self._add_file(path, status)
        while folders:
            folders.extend(self._enter(folders.pop()))

    def _enter(self, folder: str) -> Iterator[str]:
        """Note the videos in a folder, and yield the folders in it."""
        if folder in self._entered:
            return
        self._entered.add(folder)
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return
        for entry in entries:
            if self._is_litter(entry.name) or self._is_excluded(entry.path):
                continue
            try:
                path = os.path.realpath(entry) if entry.is_symlink() else entry.path
                if entry.is_symlink() and self._is_excluded(path):
                    continue
                if entry.is_dir():
                    if not _leads_back(path, folder):
                        yield path
                elif _is_video(entry):
                    self._add_file(path, entry.stat())
            except OSError:  # a dangling link, or a file that has just gone
                continue

    def _add_file(self, path: str, status: os.stat_result) -> None:
        if stat.S_ISREG(status.st_mode):
            self.found[path] = FoundFile(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _path_pattern(glob: str) -> str:
    glob = os.path.expanduser(glob).rstrip("/")
    as_path = os.path.realpath(glob) if "/" in glob else glob
    spellings = {glob, f"*/{glob}", as_path}
    # Names such as "[old] tapes" are also meant literally.
    return "|".join(fnmatch.translate(form) for s in spellings for form in {s, s.replace("[", "[[]")})


def _leads_back(target: str, folder: str) -> bool:
    """A link to an enclosing folder is a loop, and would pull in everything else under that folder."""
    return folder.startswith(target.rstrip("/") + "/")


def _is_video(entry: os.DirEntry[str]) -> bool:
    _, dot, extension = entry.name.lower().rpartition(".")
    if not dot or extension not in EXTENSIONS or not entry.is_file():
        return False
    return extension not in SHARED_EXTENSIONS or _may_be_mpeg(entry.path)


def _may_be_mpeg(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            head = file.read(4096)
    except PermissionError:
        return True  # so that it is reported
    is_text = b"\0" not in head and b"\xff" not in head
    return not is_text and (b"\0\0\1" in head or head.count(b"\x47") >= len(head) // 204 or not any(head))
