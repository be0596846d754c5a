import pytest

from shotfind.engine import ShotfindError, SimilarOptions
from shotfind.engine.media.video.decoder import Decoder
from tests.similar.reels import RATE, reel, wander


@pytest.fixture
def decoded(monkeypatch):
    """The times of the frames that are decoded."""
    times, frames = [], Decoder.frames

    def counted(*arguments, **options):
        for frame in frames(*arguments, **options):
            times.append(frame.time)
            yield frame

    monkeypatch.setattr(Decoder, "frames", counted)
    return times


def test_only_the_part_is_decoded_and_its_times_are_the_files(takes, tmp_path, decoded):
    filler = list(wander("coffee", 0, 15)) * 4
    query = reel(tmp_path / "q.mp4", filler, wander("astronaut", 2, 12), filler)
    options = SimilarOptions(mode="segments", start=62.5, end=67.5)
    (match,) = found = takes.similar(query, options)
    assert (match.query_start, match.query_end, match.start, match.end) == pytest.approx(
        (62.5, 67.5, 4.5, 9.5), abs=0.2
    )
    assert found.query.times == pytest.approx(range(62, 68))
    assert 5 * RATE <= len(decoded) < 40 * RATE  # from the codec's key-frame before


def test_a_part_of_what_was_decoded_is_not_decoded_again(takes, tmp_path):
    query, heard = reel(tmp_path / "q.mp4", wander("astronaut", 0, 8)), []
    first = takes.similar(query, SimilarOptions(start=2, end=7))
    assert takes.similar(query, SimilarOptions(start=3, end=5), heard.append).query is first.query
    assert not heard
    assert len(takes.similar(query).query.times) == 8


def test_progress_rises_to_1_and_may_cancel(takes, tmp_path):
    query, heard = reel(tmp_path / "q.mp4", list(wander("coffee", 0, 1))[:1] * 40 * RATE), []

    def cancel(fraction):
        if fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        takes.similar(query, on_progress=cancel)
    takes.similar(query, on_progress=heard.append)
    assert heard == sorted(heard)
    assert (heard[0], heard[-1]) == (0, 1)
    assert any(0.2 < fraction < 0.8 for fraction in heard)


def test_a_start_after_the_end_names_the_length(takes, tmp_path):
    with pytest.raises(ShotfindError, match="ends at 2 s"):
        takes.similar(reel(tmp_path / "q.mp4", wander("coffee", 0, 2)), SimilarOptions(start=60))
