"""The library as the app sees it: its size, its videos, and word of what other processes commit."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Lock

from shotfind.engine import Filters, IndexedVideo, Library, SignatureParameters, Summary, resolve
from shotfind.tui.state.jobs import JobThread, MainLoop, Signal

_CACHED_VIDEOS = 512


class Archive:
    """Every call of `library` can wait for a lock or a disk, so none is made in the app's thread."""

    def __init__(self, loop: MainLoop, library: Library, paths: Sequence[Path]) -> None:
        self.library = library
        self.limits = Filters(inside=tuple(map(resolve, paths)))  # where a new search looks
        self.summary: Summary | None = None  # until it is first read
        self.error = ""  # why the library cannot be read
        self.revision = 0  # goes up when the library changes
        self.checked, self.changed = Signal[[]](), Signal[[]]()
        self.quick_jobs = JobThread(loop, "quick jobs")  # searches and other reads of the library
        self.slow_jobs = JobThread(loop, "slow jobs")  # loading models, and changes to the whole library
        self.file_jobs = JobThread(loop, "file jobs")  # reads of the video files
        self.checks = JobThread(loop, "checks")  # for commits, which no search should wait for
        self._videos: dict[Path, IndexedVideo] = {}
        self._videos_commit = 0
        self._lock = Lock()

    def check(self, force: bool = False, can_wait: bool = False) -> None:
        """Look for commits. Unless forced, the library sets the pace, since each refresh empties caches."""

        def read() -> Summary:
            if force:
                self.library.refresh()
            else:
                self.library.keep_up(can_wait)
            with self._lock:
                return self._read_summary()

        def done(summary: Summary) -> None:
            has_changed = self.error or (self.summary is not None and (force or summary != self.summary))
            self.summary, self.error = summary, ""
            self.checked.emit()
            if has_changed:
                self.revision += 1
                self.changed.emit()

        def failed(message: str) -> None:
            self.error = message
            self.checked.emit()

        self.checks.submit(force, read, done, failed)

    def video(self, path: Path) -> IndexedVideo:
        """Not for the app's thread. Keep the path, not the video, which holds a commit's files open."""
        if (video := self._videos.get(path)) is None:
            with self._lock:
                self._read_summary()  # first, so that no video is kept for a commit later than its own
                video = self._videos[path] = self.library.video(path)
        return video

    def _read_summary(self) -> Summary:
        """Also drops the videos of earlier commits, so that the cache holds one commit's files open."""
        summary = self.library.summary()
        if summary.commits != self._videos_commit or len(self._videos) >= _CACHED_VIDEOS:
            self._videos, self._videos_commit = {}, summary.commits
        return summary

    def with_video(self, path: Path, use: Callable[[IndexedVideo], object]) -> None:
        """For the app's thread. A video on screen is nearly always cached, and is then used at once."""
        if (video := self._videos.get(path)) is None:
            self.quick_jobs.submit(None, partial(self.video, path), use)
        else:
            use(video)

    def unchanged_video(self, path: Path, start: float, end: float) -> IndexedVideo:
        """Like `video`, but refuses a file that no longer shows that stretch. An offline one passes."""
        video = self.video(path)
        video.check_source(start, end, may_be_offline=True)
        return video

    def retune(self, parameters: SignatureParameters, done: Callable[[], object]) -> None:
        def retuned(_: None) -> None:
            self.check(force=True)
            done()

        self.slow_jobs.submit("retune", partial(self.library.retune, parameters), retuned)

    def close(self) -> None:
        for jobs in (self.quick_jobs, self.slow_jobs, self.file_jobs, self.checks):
            jobs.close()
