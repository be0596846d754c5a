"""Model files, downloaded once from Hugging Face and read from its cache ever after."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from shotfind.engine.errors import ShotfindError

OnDownload = Callable[[int, int], None]  # bytes so far, bytes in all


def fetch(
    repo: str, patterns: Sequence[str], on_download: OnDownload | None = None, revision: str | None = None
) -> Path:
    """The folder, named for its revision, that holds a model's files. Goes online only if some are missing."""
    folder = cached(repo, patterns, revision)
    if folder is not None:
        return folder
    try:
        return _download(repo, patterns, on_download, revision)
    except Exception as error:  # the hub's client raises many unrelated types
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ShotfindError(
            f"could not download the model {repo} ({cause}): check the network and the disk, then try again"
        ) from error


def cached(repo: str, patterns: Sequence[str], revision: str | None = None) -> Path | None:
    """The model's folder, if the cache has a file for every pattern."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repo, "config.json", revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if all(any(folder.glob(pattern)) for pattern in patterns) else None


def _download(repo: str, patterns: Sequence[str], on_download: OnDownload | None, revision: str | None) -> Path:
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.utils import logging
    from tqdm import tqdm

    logging.set_verbosity_error()
    files = HfApi().model_info(repo, revision=revision, files_metadata=True, timeout=30).siblings or []
    # `cached` looks for config.json first, so it comes last: a download that was cut off never looks whole.
    wanted = [file for file in files if any(fnmatch(file.rfilename, p) for p in [*patterns, "config.json"])]
    wanted.sort(key=lambda file: file.rfilename == "config.json")
    total, done, lock = sum(file.size or 0 for file in wanted), 0, threading.Lock()

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal done
            with lock:
                done += int(n or 0)
                if on_download:
                    on_download(min(done, total), total)

    paths = [hf_hub_download(repo, file.rfilename, revision=revision, tqdm_class=Reporter) for file in wanted]
    return Path(paths[-1]).parent
