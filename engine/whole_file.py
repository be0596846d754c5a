"""Files and folders that appear whole or not at all."""

import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A free, hidden name beside `path`. The file or folder that is made there becomes `path` if all goes well."""
    draft = path.with_name(f".{_host()}-{os.getpid()}-{os.urandom(8).hex()}.part")
    try:
        yield draft
        draft.replace(path)
    except BaseException:
        _remove(draft)
        raise


def remove_drafts(folder: Path) -> None:
    """Clear away what killed processes left. The caller holds a lock that keeps other writers out."""
    for draft in folder.glob(".*.part"):
        _remove(draft)


def remove_abandoned_drafts(folder: Path) -> None:
    """For a folder that others write to as well: only the drafts of this host's processes that have ended."""
    for draft in folder.glob(".*.part"):
        if (own := re.fullmatch(rf"\.{_host()}-(\d{{1,8}})-\w{{16}}\.part", draft.name)) and _has_ended(int(own[1])):
            _remove(draft)


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(os.uname().nodename)):08x}"


def _has_ended(process: int) -> bool:
    try:
        os.kill(process, 0)  # sends nothing
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _remove(draft: Path) -> None:
    with suppress(OSError):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
