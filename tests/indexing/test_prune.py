import pytest

from shotfind.engine import Library, ShotfindError, SignatureParameters
from tests.contents import bytes_in, contents


def size(folder):
    return sum(map(len, bytes_in(folder / "columns").values()))


def test_prune_forgets_offline_files_reclaims_their_space_and_keeps_the_rest_whole(archive):
    library, home = archive.library, archive.videos / "home.mp4"
    before, size_before = contents(library.folder), size(library.folder)
    early_reader = Library(library.folder).video(archive.videos / "space.mp4")
    home.unlink()
    assert library.prune() == [home]
    del before[(str(home),)]
    assert contents(library.folder) == before
    assert size(library.folder) < 0.8 * size_before
    assert b"home.mp4" not in (library.folder / "catalogue.sqlite").read_bytes()
    assert early_reader.jpeg(4) == library.video(archive.videos / "space.mp4").jpeg(4)


def test_nothing_is_forgotten_without_consent(archive):
    asked = []
    assert archive.library.prune(archive.videos / "trips", lambda files: asked.extend(files)) == []
    assert asked == [archive.videos / "trips" / "garden.mp4"]
    assert len(archive.library.files()) == 3


def test_a_pruned_folder_stays_out_until_it_is_named_again(archive):
    archive.library.prune(archive.videos / "trips")
    archive.library.index()
    assert len(archive.library.files()) == 2
    archive.library.index(archive.videos / "trips")
    assert len(archive.library.files()) == 3


def test_a_library_pruned_to_nothing_fills_again(archive):
    before = contents(archive.library.folder)
    archive.library.prune(archive.videos)
    assert not archive.library.search("cat")
    archive.library.index(archive.videos)
    assert contents(archive.library.folder) == before


def test_a_path_that_only_begins_like_a_known_one_is_refused(archive):
    with pytest.raises(ShotfindError, match="nothing under"):
        archive.library.prune(archive.videos / "tri")


def test_retuning_extracts_the_signatures_again_and_is_remembered(library, films):
    before = len(library.video(films / "home.mp4").regions(4))
    coarse = SignatureParameters(merge_distance=100, merge_color_distance=40)
    library.retune(coarse)
    assert len(library.video(films / "home.mp4").regions(4)) < before
    assert Library(library.folder).signature_parameters == coarse
