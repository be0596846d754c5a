import subprocess
import sys
from importlib.metadata import requires

import pytest

from shotfind.engine import IndexOptions, Line, Query, Step
from shotfind.engine.indexing.analyses.screen_text import ScreenText, spelt_as_before
from tests.films import write_film
from tests.slides import shown, slide

LOGO, TITLE, BULLET = (200, 8, "CAMPUS", 18), (20, 50, "Chapter seven"), (20, 110, "Photosynthesis")
LINES = [("CAMPUS", 0, 12), ("Chapter seven", 0, 6.4), ("Photosynthesis", 3.6, 6.4)]


@pytest.fixture
def lecture(library, pool, tmp_path, monkeypatch):
    """A library that holds a lecture, whose screen has not been read. A span is four seconds."""
    monkeypatch.setattr(ScreenText, "span_seconds", 4)
    stills = [slide(LOGO, *lines, size=(320, 180)) for lines in ([TITLE], [TITLE, BULLET], [])]
    path = write_film(tmp_path / "lecture.mp4", shown(*zip((3.6, 2.8, 5.6), stills, strict=True)))
    library.index(path)
    return path


def hits(library, words):
    return [
        (pytest.approx(hit.start, abs=0.11), pytest.approx(hit.end, abs=0.11))
        for hit in library.search(Query([Step(written=words)]))
    ]


def test_a_library_is_back_filled_and_a_line_that_crosses_spans_is_one_hit(library, lecture):
    library.index(lecture, IndexOptions(screen_text=True))
    for text, *times in LINES:
        assert hits(library, text) == [tuple(times)]


def test_a_run_that_was_cut_short_goes_on_with_the_span_that_it_was_at(library, lecture, monkeypatch):
    read, starts, interruptions = ScreenText.read, [], []

    def noting_starts(self, file, start, end):
        starts.append(start)
        return read(self, file, start, end)

    def store(self, run, video, span, found, real=ScreenText.store):
        if span[0] and not interruptions:
            interruptions.append(span)
            run.writer.commit()  # the loop commits at once only if it has to wait
            raise KeyboardInterrupt
        real(self, run, video, span, found)

    monkeypatch.setattr(ScreenText, "read", noting_starts)
    monkeypatch.setattr(ScreenText, "store", store)
    with pytest.raises(KeyboardInterrupt):
        library.index(lecture, IndexOptions(screen_text=True))
    assert hits(library, "campus") == [(0, 4.2)]
    starts.clear()
    library.index(lecture)
    assert sorted(starts) == [4, 8]
    for text, *times in LINES:
        assert hits(library, text) == [tuple(times)]


def test_a_line_that_two_spans_spell_differently_keeps_its_first_spelling():
    texts = {"Step 11": 8, "Step 12": 8, "Channel Fovr": 8, "Channel Five": 9}
    found = [Line(start, 20, text, "screen") for text, start in texts.items()]
    respelt = spelt_as_before(found, {"Step 11", "Channel Four"}, seam=8)
    assert [line.text for line in respelt] == ["Step 11", "Step 12", "Channel Four", "Channel Five"]


def test_reading_is_silent_keeps_to_one_thread_and_runs_none_of_rapidocrs_code():
    program = (
        "import sys, numpy, psutil; from shotfind.engine.models.ocr import Ocr;"
        "before = psutil.Process().num_threads(); ocr = Ocr(); ocr.detect(numpy.zeros((64, 64, 3), 'uint8'), 1);"
        "assert psutil.Process().num_threads() <= before and 'rapidocr' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_rapidocr_asks_for_the_opencv_that_needs_no_libgl():
    assert ["headless" in name for name in requires("rapidocr") if name.startswith("opencv")] == [True]
