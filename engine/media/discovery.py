"""Find the video files under some folders."""

import fnmatch
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.paths import Globs, is_under, resolve

EXTENSIONS = frozenset(
    """
    264 265 266 360 3g2 3gp 3gp2 3gpp amv apng asf av1 avc avi bik cine dav dif divx dv dvr-ms evo f4v flc fli flv
    gif gxf h261 h263 h264 h265 h266 hevc ifv insv ismv ivf k3g lxf m1v m2p m2t m2ts m2v m4v mj2 mjpeg mjpg mk3d
    mkv mod moov mov mp2v mp4 mp4v mpe mpeg mpeg4 mpg mpg4 mpv mqv mts mxf nsv nut nuv obu ogm ogv osv qt rm rmvb
    smk tod tp trp ts vc1 vob vro vvc webm wm wmv wtv xvid y4m
    """.split()  # noqa: SIM905
)
# TypeScript, and the modules of Go, Fortran and music trackers, share these with MPEG streams.
SHARED_EXTENSIONS = frozenset({"ts", "mts", "mod"})
MPEG_START_CODE = b"\0\0\1"
TRANSPORT_SYNC = 0x47  # begins each packet of about 200 bytes
LITTER = (
    "._*",
    ".@__thumb",
    ".AppleDouble",
    ".git",
    ".snapshot",
    ".Spotlight-V100",
    ".thumbnails",
    "shotfind-exports",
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
_is_litter = re.compile("|".join(map(fnmatch.translate, LITTER)), re.IGNORECASE).match
DESKTOP_TRASH = ".local/share/Trash"


class FoundFile(NamedTuple):
    path: str  # absolute, with symlinks resolved
    size: int
    mtime_ns: int
    ctime_ns: int


def find_videos(
    roots: Iterable[Path],
    exclude: Sequence[str] = (),
    on_skip: Callable[[str], None] = lambda _: None,
    on_link: Callable[[str, str], None] = lambda _link, _target: None,
) -> Iterator[FoundFile]:
    """Each video under `roots` once, sorted by path. A root that is a file counts whatever its extension.

    Folders that match a pattern in `exclude` are not entered.
    `on_skip` hears why a root or a folder was passed over, and `on_link` each symlink that was followed.
    """
    walk = _Walk(exclude, on_skip, on_link)
    for root in roots:
        walk.add_root(root)
    return iter(sorted(walk.found.values()))


class _Walk:
    def __init__(
        self, exclude: Sequence[str], on_skip: Callable[[str], None], on_link: Callable[[str, str], None]
    ) -> None:
        self._on_skip, self._on_link = on_skip, on_link
        self.found: dict[str, FoundFile] = {}
        self._entered: set[str] = set()
        self._is_excluded = Globs([*exclude, DESKTOP_TRASH]).match

    def add_root(self, root: Path) -> None:
        path = resolve(root)
        try:
            status = os.stat(path)
        except OSError as error:
            raise ShotfindError(f"Cannot read {root}: {error.strerror}. Check the path.") from error
        if self._is_excluded(path):
            self._on_skip(f"{path} matches an earlier --exclude: take that back with --include")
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
        except OSError as error:
            self._on_skip(f"cannot look into {folder}: {error.strerror}")
            return
        for entry in entries:
            if _is_litter(entry.name) or self._is_excluded(entry.path):
                continue
            try:
                path = os.path.realpath(entry) if entry.is_symlink() else entry.path
                if entry.is_symlink() and self._leads_into_excluded(path, folder):
                    continue
                if entry.is_dir() and not is_under(folder, path):  # a link upwards would pull in all its siblings
                    yield path
                elif _is_video(entry):
                    self._add_file(path, entry.stat())
                else:
                    continue
                if entry.is_symlink():
                    self._on_link(entry.path, path)
            except OSError:  # a dangling link, or a file that has just gone
                continue

    def _leads_into_excluded(self, target: str, folder: str) -> bool:
        steps = map(str, (target, *Path(target).parents))
        return any(self._is_excluded(step) for step in steps if not is_under(folder, step))

    def _add_file(self, path: str, status: os.stat_result) -> None:
        if stat.S_ISREG(status.st_mode):
            self.found[path] = FoundFile(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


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
    is_binary = b"\0" in head
    return is_binary and (MPEG_START_CODE in head or head.count(TRANSPORT_SYNC) >= 20 or not any(head))
