import math
import shutil

import numpy as np
import pytest

from shotfind.engine import IndexOptions, Library, ShotfindError, SimilarOptions, Weights
from tests.films import photo, slideshow


def names(results):
    return [match.video.stem for match in results]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("algorithm", ["graph", "base-graph", "sum"])
def test_the_video_that_shares_a_scene_comes_first(library, films, algorithm):
    assert names(library.similar(films / "home.mp4", SimilarOptions(algorithm=algorithm))) == ["garden", "space"]


@pytest.mark.parametrize(
    "options",
    [
        SimilarOptions(weights=Weights(1, 0, 0, 0)),
        SimilarOptions(weights=Weights(0, 1, 0, 0)),
        SimilarOptions(weights=Weights(0, 0, 1, 0), semantic="embedding"),
        SimilarOptions(weights=Weights(0, 0, 1, 0), semantic="labels"),
    ],
)
def test_each_picture_descriptor_works_alone(library, films, options):
    assert names(library.similar(films / "space.mp4", options))[0] == "garden"


def test_a_span_asks_about_one_scene_and_pairs_explain_the_score(library, films):
    (match,) = library.similar(films / "trips/garden.mp4", SimilarOptions(top=1, start=3, end=6))
    assert (match.video.stem, match.query_start, match.query_end) == ("space", 3, 6)
    assert [pair.query_time for pair in match.pairs] == [3, 4, 5]
    assert all(3 <= pair.time < 6 and pair.color > 0.9 for pair in match.pairs)
    assert match.score == pytest.approx(
        np.mean([pair[2:] for pair in match.pairs] @ np.array(Weights().shares)), abs=1e-5
    )


def test_an_identical_copy_is_never_a_result(library, films, tmp_path):
    copy = shutil.copy(films / "home.mp4", tmp_path / "copy.mp4")
    assert library.similar(copy).matches == library.similar(films / "home.mp4").matches


def test_an_outside_video_is_decoded_once_and_again_when_it_changes(library, tmp_path):
    path = slideshow(tmp_path / "outside.mp4", ["astronaut"], seconds=2)
    found = library.similar(path)
    assert names(found)[0] == "space"
    assert np.abs(found.query.thumbnail(1) - photo("astronaut").astype(int)).mean() < 8
    assert library.similar(path, SimilarOptions(weights=Weights(1, 1, 1, 1))).query is found.query
    slideshow(path, ["coffee"], seconds=2)
    assert names(library.similar(path))[0] == "home"
    assert library.summary().videos == 3


def test_the_commonest_labels_name_what_is_shown(library, films):
    labels = library.similar(films / "home.mp4").labels
    assert len(labels) == 10
    assert "espresso" in labels


@pytest.mark.usefixtures("any_size")
def test_inside_limits_the_results(library, films):
    assert names(library.similar(films / "home.mp4", SimilarOptions(inside=("space*",)))) == ["space"]
    assert names(library.similar(films / "home.mp4", SimilarOptions(inside=("home*",)))) == []


def test_codec_key_frames_without_motion_and_changed_or_offline_files(films, tmp_path, pool):
    archive = shutil.copytree(films, tmp_path / "videos")
    library = Library(tmp_path / "quick")
    library.index(archive, IndexOptions(model="resnet18", segmentation="codec"))
    for path in set(archive.rglob("*.mp4")) - {archive / "home.mp4"}:
        path.touch()
    for mode in ("videos", "compile"):
        found = library.similar(archive / "home.mp4", SimilarOptions(mode=mode))
        assert (len(found), found.notes[0][:18]) == (0, "files that changed")
    shutil.rmtree(archive)
    best = library.similar(archive / "home.mp4")[0]
    assert (best.video.stem, best.offline) == ("garden", True)
    with pytest.raises(ShotfindError, match="without motion"):
        library.similar(archive / "home.mp4", SimilarOptions(weights=Weights(0, 0, 0, 1)))


def test_bad_queries_name_their_cause(library, films, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a film")
    for path, cause in [(tmp_path / "gone.mp4", "not there"), (films, "not a file"), (tmp_path / "notes.mp4", "notes")]:
        with pytest.raises(ShotfindError, match=cause):
            library.similar(path)
    with pytest.raises(ShotfindError, match="ends at 9 s"):
        library.similar(films / "home.mp4", SimilarOptions(start=60))
    with pytest.raises(ShotfindError, match="library is empty"):
        Library(tmp_path / "empty").similar(films / "home.mp4")


@pytest.mark.parametrize(
    "bad", [{"mode": "all"}, {"top": 0}, {"min_seconds": math.nan}, {"max_gap": -1}, {"start": 5, "end": 5}]
)
def test_bad_options_are_refused(bad):
    with pytest.raises(ShotfindError):
        SimilarOptions(**bad)


@pytest.mark.parametrize("bad", [(0, 0, 0, 0), (-1, 1, 1, 1), (math.nan, 1, 1, 1), (math.inf, 1, 1, 1)])
def test_bad_weights_are_refused(bad):
    with pytest.raises(ShotfindError, match="from 0 up"):
        Weights(*bad)
