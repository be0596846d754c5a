"""Pairs that are the same in nearly every pixel, of which neither may be deleted."""

from contextlib import suppress
from unittest.mock import patch

import cv2
import pytest

from shotfind.engine import IndexOptions, Library, ShotfindError
from tests.duplicates.test_duplicates import stop_at_the_model
from tests.films import write_film
from tests.indexing.pools import ThreadPool
from tests.similar.reels import RATE, card, reel, walker, wander


def deck(word):
    slides = ["The moon pulls the sea", "twice a day"], ["Old snow packs into ice", f"and then it {word}"]
    return [*wander("chelsea", 0, 4), *(picture for lines in slides for picture in card(lines, 3, slide=True))]


def repost(path, pictures):
    """Smaller, dimmer, compressed harder and with a logo."""
    smaller = (cv2.convertScaleAbs(cv2.resize(picture, (224, 126)), alpha=0.85) for picture in pictures)
    marked = (cv2.rectangle(picture, (180, 6), (214, 20), (210, 30, 40), -1) for picture in smaller)
    write_film(path, marked, RATE, options={"crf": "30"})


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    videos = tmp_path_factory.mktemp("versions")
    for day, name in enumerate(["monday", "tuesday"]):
        reel(videos / f"{name}.mp4", wander("astronaut", 0, 4), walker(6, day))
    repost(videos / "monday-repost.mp4", [*wander("astronaut", 0, 4), *walker(6, 0)])
    for word in ("grows", "melts"):
        reel(videos / f"{word}.mp4", deck(word))
    repost(videos / "grows-repost.mp4", deck("grows"))
    library = Library(tmp_path_factory.mktemp("versions-library") / "library")
    with patch("shotfind.engine.indexing.run.LocalPool", ThreadPool), suppress(ShotfindError):
        library.index(videos, IndexOptions(model="resnet18", motion=False), stop_at_the_model)
    return {tuple(sorted([one.video.stem, one.other.stem])): one for one in library.duplicates()}


@pytest.mark.parametrize(("names", "start"), [(("monday", "tuesday"), 4), (("grows", "melts"), 7)])
def test_another_recording_or_another_word_after_the_same_intro_is_only_alike(pairs, names, start):
    assert pairs[names].kind == "alike"
    assert start <= pairs[names].differs_at < 10


def test_only_the_reposts_are_copies(pairs):
    copies = {names for names, one in pairs.items() if one.kind == "copy"}
    assert copies == {("monday", "monday-repost"), ("grows", "grows-repost")}
