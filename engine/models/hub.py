"""Model files, downloaded once from Hugging Face and read from its cache ever after."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from functools import partial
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

    logging.set_verbosity_error()
    files = HfApi().model_info(repo, revision=revision, timeout=30).siblings or []
    wanted = [file.rfilename for file in files if any(fnmatch(file.rfilename, pattern) for pattern in patterns)]
    # `cached` looks for config.json first, so it comes last: a download that was cut off never looks whole.
    wanted = [*(name for name in wanted if name != "config.json"), "config.json"]
    sizes = {name: get_hf_file_metadata(hf_hub_url(repo, name, revision=revision)).size or 0 for name in wanted}
    done = dict.fromkeys(wanted, 0)

    def report(name: str, count: int) -> None:
        done[name] = min(max(done[name], count), sizes[name])
        if on_download:
            on_download(sum(done.values()), sum(sizes.values()))

    for name in wanted:
        path = hf_hub_download(repo, name, revision=revision, tqdm_class=_progress_bar(partial(report, name)))
        report(name, sizes[name])
    return Path(path).parent


def _progress_bar(report: Callable[[int], None]) -> type:
    """A class of bars that draw nothing and report their counts.

    Under Xet a file has two, for the bytes received and the bytes written, so the counts must not be added.
    """
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *_: object, initial: int = 0, **__: object) -> None:
            super().__init__(disable=True, initial=initial)

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            report(self.n)

    return Reporter
