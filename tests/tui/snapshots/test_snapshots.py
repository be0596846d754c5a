"""Each screen as text, at two sizes. To record them anew: UPDATE_SNAPSHOTS=1 pytest tests/tui/snapshots

Pictures are `#`, scores are zeros, and temporary folders are `…`. The films are lossless stills of a
fixed size and date, so that no encoder or processor changes which frame wins.
"""

import asyncio
import os
import re
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from rich.segment import Segment

from shotfind.engine import IndexOptions, Library, Line
from tests.films import slideshow
from tests.search.test_words import on_screen, store
from tests.tui.driving import using

FILMS = {
    "home.mp4": ["chelsea", "coffee", "brick"],
    "space.mp4": ["astronaut", "rocket", "hubble_deep_field"],
    "yard.mp4": ["grass", "chelsea"],
}
LINES = [
    Line(0.5, 2.5, "The cat is up before anyone else.", "speech"),
    Line(3.2, 5.5, "First a coffee, and then to work.", "speech"),
    on_screen(6, 9, "A wall to paint"),
]
MASKS = {
    r"\[[✓×]\]|[\u2800-\u28ff]": lambda outline: "#" * len(outline[0]),
    r"(?<![\d:])\d\.\d\d(?![\d%]| s)": "0.00",
    r"\d+%.*": "0%",  # and the less likely labels after it
    r"[…~/]\S*(/videos\S*)": lambda path: f"…{path[1]}".ljust(len(path[0])),
    r"[▁-▇](?= │)": " ",  # a scroll bar's thumb, which moves with every new key in help
}


@pytest.fixture
def library(tmp_path, pool):
    videos = tmp_path / "videos"
    videos.mkdir()
    for name, photos in FILMS.items():
        os.truncate(slideshow(videos / name, photos, options={"qp": "0"}), 1_000_000)
        os.utime(videos / name, (datetime(2024, 7, 31, 12).timestamp(),) * 2)
    shutil.copy2(videos / "space.mp4", videos / "twin.mp4")
    library = Library(tmp_path / "library")
    library.index(videos, IndexOptions(model="resnet18", device="cpu"))
    store(library, videos / "home.mp4", LINES)
    return library


@pytest.fixture(autouse=True)
def masked_pictures(monkeypatch):
    def mask(image, columns, rows, terminal):
        return [[Segment("#" * columns)]] * rows

    monkeypatch.setattr("shotfind.tui.terminal.graphics.painter.block_lines", mask)


def normalised(text):
    for pattern, replacement in MASKS.items():
        text = re.sub(pattern, replacement, text)
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


async def tour(user):
    """Stops at each screen, and gives its name."""
    yield "videos"
    await user.press("ctrl+g")
    yield "subjects"
    await user.type("cat", "enter")
    yield "results"
    await user.press("ctrl+n", "tab")
    await user.type("8a4Tcat", "enter")
    await user.type("6Ta cup", "enter")
    yield "sketch"
    await user.press("enter", "space", "p", "K")
    await user.type("t1", "enter")
    yield "player"
    await user.press("q", "l", "space", "e")
    yield "export"
    await user.press("escape", "b")
    yield "basket"
    await user.press("q", "home", "W")
    yield "transcript"
    await user.press("q", "v")
    yield "similar"
    await user.press("q", "Y")
    yield "duplicates"
    await user.press("q", "A")
    yield "files"
    await user.press("escape", "f1")
    yield "help"


async def shown(user, expected):
    """The screen as soon as it is as expected, or else as it is in the end. Its parts arrive from several threads."""
    with suppress(TimeoutError):
        async with asyncio.timeout(30 if expected else 2):
            while normalised(user.text) != expected:
                await asyncio.sleep(0.1)
    return normalised(user.text)


@pytest.mark.parametrize("size", ["80x24", "140x40"])
async def test_each_screen_looks_as_recorded(library, size):
    async with using(library, size=tuple(map(int, size.split("x"))), view="videos") as user:
        async for name in tour(user):
            path = Path(__file__).parent / size / f"{name}.txt"
            if os.environ.get("UPDATE_SNAPSHOTS"):
                path.write_text(await shown(user, None), "utf-8")
            else:
                recorded = path.read_text("utf-8")
                assert await shown(user, recorded) == recorded, f"{name} has changed; UPDATE_SNAPSHOTS=1 records it"
