from dataclasses import replace
from unittest.mock import Mock

from shotfind.engine import Library, ShotfindError
from shotfind.tui.state.archive import Archive
from tests.tui.driving import using


async def test_the_search_is_run_again_once_the_library_can_be_read(library, monkeypatch):
    def fail(_):
        raise ShotfindError("the drive is gone")

    refresh = Library.refresh
    monkeypatch.setattr(Library, "refresh", fail)
    async with using(library) as user:
        assert user.search.error == "the drive is gone"
        monkeypatch.setattr(Library, "refresh", refresh)
        user.session.archive.check()
        await user.settle()
        assert (user.search.error, len(user.hits)) == ("", 10)


async def test_a_video_read_just_before_a_commit_is_not_kept_after_it(library, films, monkeypatch):
    read, summary, commits = library.video, library.summary(), []

    def video_and_then_a_commit(path):
        commits.append(video := read(path))
        return video

    monkeypatch.setattr(library, "video", video_and_then_a_commit)
    monkeypatch.setattr(library, "summary", lambda: replace(summary, commits=len(commits)))
    archive = Archive(Mock(), library, [])
    before = archive.video(films / "home.mp4")
    archive.check()
    archive.quick_jobs.close(finish=True)
    archive.quick_jobs.join()
    assert archive.video(films / "home.mp4") is not before
    archive.close()
