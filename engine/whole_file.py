"""Files and folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A free, hidden name beside `path`. The file or folder that is made there becomes `path` if all goes well."""
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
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


def _remove(draft: Path) -> None:
    with suppress(OSError):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
