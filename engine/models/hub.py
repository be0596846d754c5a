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
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils import logging
    from tqdm import tqdm

    logging.set_verbosity_error()
    files = HfApi().model_info(repo, revision=revision, timeout=30).siblings or []
    wanted = [file.rfilename for file in files if any(fnmatch(file.rfilename, pattern) for pattern in patterns)]
    # `cached` looks for config.json first, so it comes last: a download that was cut off never looks whole.
    wanted = [*(name for name in wanted if name != "config.json"), "config.json"]
    total = sum(get_hf_file_metadata(hf_hub_url(repo, name, revision=revision)).size or 0 for name in wanted)
    done, lock = 0, threading.Lock()

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal done
            with lock:
                done += int(n or 0)
                if on_download:
                    on_download(min(done, total), total)

    paths = [hf_hub_download(repo, name, revision=revision, tqdm_class=Reporter) for name in wanted]
    return Path(paths[-1]).parent
