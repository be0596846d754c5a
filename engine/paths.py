"""Paths as users type them, and the one glob dialect of `--in` and `--exclude`."""

import errno
import fnmatch
import glob
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path

from shotfind.engine.errors import ShotfindError

ESCAPED = re.compile(r"\[([*?[])\]")  # what `glob.escape` writes
Paths = Sequence[str | Path] | str | Path


def listed(paths: Paths) -> Sequence[str | Path]:
    return [paths] if isinstance(paths, str | Path) else paths


def absolute(path: str | Path) -> Path:
    """With `~` expanded. Raises ShotfindError if no file could have this name."""
    name = possible_name(os.path.expanduser(possible_name(os.fspath(path))))
    try:
        os.lstat(name)
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise ShotfindError(f"{name[:40]}… is too long for a path: check it") from error
        if name.startswith("~"):
            raise ShotfindError(f"{name}: no user has that name; for your home folder, write ~/") from error
    try:
        return Path(name).absolute()
    except OSError as error:
        raise ShotfindError(f"the current folder is gone: give the whole path of {name}") from error


def resolve(path: str | Path) -> str:
    """A path as the catalogue spells it: absolute, and without symlinks."""
    return os.path.realpath(absolute(path))


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Globs:
    """Patterns for files and folders.

    One without a slash matches a name. One with a slash matches a whole path, or the end of one.
    A pattern with a wildcard ignores letter case. Brackets, as in "[old] tapes", also stand for themselves.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        given = {os.path.expanduser(possible_name(pattern)).rstrip("/") or pattern[:1] for pattern in patterns}
        whole = {_anchored(pattern) for pattern in given if pattern.startswith("/")}
        ends = {pattern for pattern in given if "/" in pattern and not pattern.startswith("/")}
        self._paths = {ESCAPED.sub(r"\1", pattern) for pattern in whole if not _has_wildcard(pattern)}
        self._fits_whole = _fitter(filter(_has_wildcard, whole))
        self._fits_end = _fitter(ends, before="(?s:.*/)?")
        self._fits_name = _fitter(pattern for pattern in given if pattern and "/" not in pattern)

    def match(self, path: str) -> bool:
        return self.match_whole(path) or self._fits_end(path) or self._fits_name(path.rpartition("/")[2])

    def match_whole(self, path: str) -> bool:
        """By the absolute patterns alone."""
        return path in self._paths or self._fits_whole(path)


def lasting(pattern: str) -> str:
    """The pattern, spelt so that `./raw*` and `videos/raw` mean the folders here from any directory."""
    pattern = possible_name(pattern).rstrip("/") or pattern
    if "/" in pattern and os.path.exists(path := os.path.expanduser(pattern)):
        return glob.escape(resolve(path))
    return _anchored(pattern) if pattern.startswith(("./", "../", "~/")) else pattern


def path_matcher(patterns: Sequence[str], roots: Sequence[str] = ()) -> Callable[[str], bool]:
    """Whether a file, or a folder that it is in, is one of these paths or matches one of these patterns.

    As in indexing, the names of the folders above the library's `roots` do not count.
    """
    spellings = []
    for pattern in map(possible_name, patterns):
        if os.path.exists(path := os.path.expanduser(pattern)):
            spellings.append(glob.escape(resolve(path)))
        else:
            spellings += [pattern, _anchored(pattern)]
    globs = Globs(spellings)
    above = folders_above(roots)

    @cache
    def holds_matches(folder: str) -> bool:
        matches = globs.match_whole(folder) if folder in above else globs.match(folder)
        return matches or (os.path.dirname(folder) != folder and holds_matches(os.path.dirname(folder)))

    return lambda path: holds_matches(path.rpartition("/")[0] or "/") or globs.match(path)


def folders_above(roots: Sequence[str]) -> set[str]:
    """Those that hold a root, and lie in none."""
    above = {str(folder) for root in roots for folder in Path(root).parents}
    return {folder for folder in above if not any(is_under(folder, root) for root in roots)}


def possible_name(name: str) -> str:
    """The name, unless it has a character that no file's name can."""
    try:
        encoded = os.fsencode(name)
    except UnicodeEncodeError as error:
        raise ShotfindError(f"{name!r} cannot be the name of a file in this locale, {error.encoding}") from error
    if b"\0" in encoded:
        raise ShotfindError(f"{name!r} cannot be the name of a file")
    return name


def _has_wildcard(pattern: str) -> bool:
    return glob.has_magic(ESCAPED.sub("", pattern))


def _anchored(pattern: str) -> str:
    """Absolute, and without symlinks in the folders before the first wildcard."""
    parts = os.path.expanduser(pattern).split("/")
    plain = list(takewhile(lambda part: not glob.has_magic(part), parts))
    folder = resolve("/" if plain == [""] else os.path.join(".", "/".join(plain)))
    return os.path.join(glob.escape(folder), *parts[len(plain) :]).rstrip("/") or "/"


def _fitter(patterns: Iterable[str], before: str = "") -> Callable[[str], bool]:
    expressions = []
    for pattern in patterns:
        forms = {pattern, pattern.replace("[", "[[]")}
        forms |= {re.sub(r"(?<![^/])\*\*/", "", form) for form in forms}  # ** also stands for no folder at all
        flags = "i" if _has_wildcard(pattern) else ""
        expressions += [f"(?{flags}:{fnmatch.translate(_composed(form))})" for form in forms]
    if not expressions:
        return lambda _: False
    expression = re.compile(f"{before}(?:{'|'.join(expressions)})")
    return lambda text: bool(expression.match(_composed(text)))


def _composed(text: str) -> str:
    """macOS stores an accent apart from its letter, and keyboards type the two as one."""
    return unicodedata.normalize("NFC", text)
