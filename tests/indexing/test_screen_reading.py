import math
from collections import Counter

import av
import numpy as np
import pytest

from shotfind.engine.indexing.analyses.screen_reading import read_span
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models.ocr import Ocr
from tests.films import photo, write_film
from tests.slides import SIZE, shown, slide

TITLE = 40, 30, "Energy in the cell", 30
FIRST = 60, 110, "Glucose is split in the cytoplasm"
SECOND = 60, 150, "Mitochondria make most of the fuel"


class CountingOcr(Ocr):
    def detect(self, *arguments):
        self.calls["detect"] += 1
        return super().detect(*arguments)

    def read(self, *arguments):
        self.calls["read"] += 1
        return super().read(*arguments)


@pytest.fixture(scope="module")
def ocr():
    return CountingOcr()


@pytest.fixture
def read(ocr, tmp_path):
    def lines_of(pictures, spans=((0, math.inf),), **encoding):
        ocr.calls = Counter()
        footage = probe(str(write_film(tmp_path / "film.mp4", pictures, **encoding)))
        return [line for span in spans for line in read_span(footage, *span, ocr)]

    return lines_of


def timed(lines):
    return [(line.text, pytest.approx(line.start, abs=0.11), pytest.approx(line.end, abs=0.11)) for line in lines]


def test_a_bullet_is_timed_between_two_looks_and_no_line_is_read_twice(read, ocr):
    lines = read(shown((3.4, slide(TITLE, FIRST)), (4.2, slide(TITLE, FIRST, SECOND)), (2.4, slide(TITLE))))
    assert timed(lines) == [(TITLE[2], 0, 10), (FIRST[2], 0, 7.6), (SECOND[2], 3.4, 7.6)]
    assert lines[2].box == pytest.approx((60 / 640, 150 / 360, 415 / 640, 176 / 360), abs=0.025)
    assert ocr.calls["read"] == 3
    assert ocr.calls["detect"] <= 4


def test_one_changed_digit_makes_another_line(read):
    texts = [f"Sales in the northern region rose by {number} percent" for number in (13, 18, 16)]
    lines = read(shown(*((2.4, slide((30, 100, text))) for text in texts)))
    assert timed(lines) == [(text, 2.4 * number, 2.4 * number + 2.4) for number, text in enumerate(texts)]


def test_words_that_are_added_to_a_line_are_not_dated_back(read):
    lines = read(shown((3.4, slide((30, 100, "Results"))), (2.6, slide((30, 100, "Results and discussion")))))
    assert [(line.text, round(line.start, 1)) for line in lines] == [("Results", 0), ("Results and discussion", 3.4)]


def test_a_line_that_comes_back_after_another_is_two(read):
    one, other = slide(FIRST), slide((60, 110, SECOND[2]))
    assert timed(read(shown((8, one), (3, other), (2, one)))) == [
        (FIRST[2], 0, 8),
        (SECOND[2], 8, 11),
        (FIRST[2], 11, 13),
    ]


def test_a_logo_is_one_line_through_cuts_and_pans_and_texture_is_none(read):
    def pan(name):
        wide = photo(name, (700, 360)) // 2
        return [
            slide((480, 20, "CHANNEL"), background=wide[:, x : x + 640].copy(), ink="white") for x in range(0, 60, 3)
        ]

    lines = read([frame for name in ("brick", "grass", "chelsea", "gravel") for frame in pan(name)])
    assert timed(lines) == [("CHANNEL", 0, 8)]


def test_a_line_that_the_detector_once_overlooks_is_not_lost_for_good(read, ocr, monkeypatch):
    detect, overlooked = ocr.detect, []

    def overlook_once(picture, scale):
        if picture.mean() < 200 and not overlooked:
            overlooked.append(picture)
            return []
        return detect(picture, scale)

    monkeypatch.setattr(ocr, "detect", overlook_once)
    grey = np.full((120, 320, 3), 150, np.uint8)
    logo = (20, 40, "CHANNEL")
    lines = read(
        shown((6, slide(logo, size=(320, 120))), (1, slide(size=(320, 120))), (3, slide(logo, background=grey)))
    )
    assert overlooked
    assert timed(lines) == [("CHANNEL", 0, 10)]


def test_rolling_credits_give_each_line_once_even_a_repeated_name(read, ocr):
    names = ["Directed by", "Marta Okafor", "Camera", "Henrik Larsson", "Edited by", "Marta Okafor", "Thank you"]
    lines = read(
        slide(*((220, 365 + 45 * row - 6.3 * frame, name) for row, name in enumerate(names))) for frame in range(110)
    )
    assert [line.text for line in lines] == names
    for row, line in enumerate(lines):
        whole_from, whole_until = (45 * row + 30) / 63, (45 * row + 365) / 63
        assert (line.start, line.end) == pytest.approx((whole_from + 0.4, whole_until - 0.2), abs=0.9)
    assert ocr.calls["read"] <= 2 * len(names)


@pytest.mark.parametrize("spans", [[(0, math.inf)], [(0, 7), (7, math.inf)]])
def test_a_ticker_gives_each_word_once_while_it_is_on_show(read, spans):
    news = "Storm closes harbour while ferries wait outside and farmers welcome heavy rain after another dry summer"
    lines = read((slide((400 - 8 * frame, 60, news), size=(400, 100)) for frame in range(150)), spans)
    assert " ".join(line.text for line in lines) == news
    summer = lines[-1]
    assert 11 < summer.start < 14.1


def test_small_print_is_read_from_a_large_frame(read):
    note = 100, 1000, "Measured in the spring at three stations", 14
    lines = read(shown((1, slide((100, 80, "Rainfall", 90), note, size=(1920, 1080))), rate=2), rate=2)
    assert [line.text for line in lines] == ["Rainfall", note[2]]


def test_slides_that_are_one_frame_each_last_until_the_next(read):
    lines = read([slide(FIRST), slide(SECOND), slide()], times=[0, 20.5, 31])
    assert timed(lines) == [(FIRST[2], 0, 20.5), (SECOND[2], 20.5, 31)]


def test_a_film_shot_on_its_side_is_read_upright(read):
    sideways = np.ascontiguousarray(np.rot90(slide(TITLE), -1))
    (line,) = read(shown((1, sideways)), prepare=lambda stream: stream.set_display_rotation(90))
    assert line.text == TITLE[2]
    assert line.box[:2] == pytest.approx((40 / 640, 30 / 360), abs=0.025)


def test_an_interlaced_caption_that_moves_is_read_from_one_field(read):
    combed = slide((40, 100, TITLE[2], 36))
    combed[1::2] = slide((56, 100, TITLE[2], 36))[1::2]
    frames = [av.VideoFrame.from_ndarray(combed) for _ in range(10)]
    assert [line.text for line in read(frames, options={"flags": "+ildct+ilme", "crf": "10"})] == [TITLE[2]]


def test_a_line_that_runs_up_the_side_is_read(read):
    label = np.ascontiguousarray(np.rot90(slide((60, 40, "Temperature"), size=SIZE[::-1])))
    assert [line.text for line in read(shown((1, label)))] == ["Temperature"]


@pytest.mark.parametrize("size", [(2, 2), (16, 16), (2000, 8), (8, 2000)])
def test_noise_of_any_shape_gives_no_line(read, size):
    assert read(np.random.default_rng(0).integers(0, 256, (12, size[1], size[0], 3), np.uint8)) == []
