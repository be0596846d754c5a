import os

from shotfind.engine.media.sidecars import sidecars


def beside(folder, names, videos):
    for name in [*names, *videos]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    found = sidecars(str(folder / video) for video in videos)
    return [[os.path.relpath(path, folder) for path in found[str(folder / video)]] for video in videos]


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


def test_subtitles_are_found_in_a_folder_of_their_own(tmp_path):
    first = ["Subs/ep1.en.srt", "Subs/ep1/2_English.srt", "subtitles/French/ep1.srt"]
    second = ["Subs/EP2/Latin American.spa.srt", "subtitles/ep2.vtt"]
    nobodys = ["Subs/English.srt", "Subs/ep3/2_English.srt", "Subs/ep1/._2_English.srt", "notes/ep1.srt"]
    assert beside(tmp_path, first + second + nobodys, ["ep1.mkv", "ep2.mkv"]) == [first, second]


def test_subtitles_named_only_for_their_language_belong_to_a_film_that_is_alone(tmp_path):
    own = ["English.srt", "Subs/2_English.srt", "Subs/eng.forced.srt"]
    others = ["Subs/other film.en.srt", "Subs/ep2.srt", "Subs/ep2/2_English.srt"]
    assert beside(tmp_path, own + others, ["film.mp4", "film-sample.mp4"]) == [own, []]
