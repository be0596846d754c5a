"""Tiny clips, and runs in threads."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.films import slideshow


def clip(path, number):
    """No two numbers give the same."""
    path.parent.mkdir(exist_ok=True)
    return slideshow(path, ["moon"], seconds=1, size=(64 + 2 * number, 36), rate=2)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def states(library):
    return {file.video.name: file.state for file in library.files()}


@contextmanager
def threads(library):
    with ThreadPoolExecutor(3) as executor:
        try:
            yield executor
        finally:
            library.runs.stop()
