import os

from shotfind.engine.media.sidecars import sidecars


def beside(folder, names, videos):
    for name in [*names, *videos]:
        (folder / name).touch()
    found = sidecars(str(folder / video) for video in videos)
    return [[os.path.basename(path) for path in found[str(folder / video)]] for video in videos]


def test_subtitles_are_found_however_they_are_named(tmp_path):
    own = ["FILM.SSA", "film.en.forced.ass", "film.en.srt", "film.mp4.srt", "film.vtt"]
    assert beside(tmp_path, [*own, "film.txt", "films.srt", "._film.srt", ".srt"], ["film.mp4"]) == [own]


def test_the_longest_name_wins_even_if_that_video_is_not_asked_for(tmp_path):
    names = ["film.2.en.srt", "film.3.srt", "film.4.srt", "film.3.mkv", "film.4.jpg"]
    assert beside(tmp_path, names, ["film.mp4", "film.2.mp4"]) == [["film.4.srt"], ["film.2.en.srt"]]


def test_two_encodings_of_a_film_share_its_subtitles(tmp_path):
    found = beside(tmp_path, ["cafe\u0301.srt", "café.mkv.vtt"], ["café.mp4", "café.mkv"])
    assert found == [["cafe\u0301.srt"], ["cafe\u0301.srt", "café.mkv.vtt"]]


def test_only_regular_files_count(tmp_path):
    os.mkfifo(tmp_path / "film.srt")
    (tmp_path / "film.vtt").mkdir()
    (tmp_path / "film.ass").symlink_to("gone")
    assert beside(tmp_path, [], ["film.mp4"]) == [[]]


def test_a_folder_that_is_gone_has_none(tmp_path):
    video = str(tmp_path / "gone" / "film.mp4")
    assert sidecars([video]) == {video: []}
