import pytest

from shotfind.engine import IndexOptions, Library
from shotfind.engine.similar import neighbours
from tests.similar.reels import black, reel, wander


@pytest.fixture(scope="session")
def takes(tmp_path_factory):
    """A library of three takes. The bike's starts with four seconds of black."""
    folder = tmp_path_factory.mktemp("takes")
    reel(folder / "astronaut.mp4", wander("astronaut", 0, 16))
    reel(folder / "bike.mp4", black(4), wander("motorcycle_left", 0, 12))
    reel(folder / "cat.mp4", wander("chelsea", 0, 12))
    library = Library(tmp_path_factory.mktemp("takes-library") / "library")
    library.index(folder, IndexOptions(model="resnet18", jobs=1))
    return library


@pytest.fixture(params=["exact", "shortlisted"])
def any_size(request, monkeypatch):
    """Runs a test again as if the library were large."""
    if request.param == "shortlisted":
        monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
        monkeypatch.setattr(neighbours, "SHORTLISTED_VIDEOS", 1)
