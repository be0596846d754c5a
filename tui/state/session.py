"""All the state of one run of the app."""

from collections.abc import Sequence
from pathlib import Path

from shotfind.engine import Library
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.basket.current import CurrentBasket
from shotfind.tui.state.exporter import Exporter
from shotfind.tui.state.indexer import Indexer
from shotfind.tui.state.jobs import JobThread, MainLoop, Signal
from shotfind.tui.state.marks import MarkList
from shotfind.tui.state.practice import Practice
from shotfind.tui.state.query.earlier import SearchFiles
from shotfind.tui.state.query.recorder import Recorder
from shotfind.tui.state.query.view import Kind
from shotfind.tui.state.search import Search
from shotfind.tui.state.words.extras import Extras
from shotfind.tui.state.words.offers import Offers


class Session:
    def __init__(
        self, loop: MainLoop, library: Library, paths: Sequence[Path], novice: bool = False, view: Kind = "videos"
    ) -> None:
        """`paths` are added to the library, and limit the search."""
        self.loop = loop
        self.archive = Archive(loop, library, paths)
        self.indexer = Indexer(loop, library.runs)
        self.search = Search(loop, self.archive, novice, view)
        self.offers, self.extras = Offers(loop, self.archive, self.search), Extras(self.archive, self.indexer)
        self.mark_jobs = JobThread(loop, "marks")
        self.basket, self.seen = CurrentBasket(library, self.mark_jobs), MarkList(lambda: library.seen, self.mark_jobs)
        self.practice = Practice(self.archive, self.search)
        self.exporter = Exporter(loop, self.archive)
        self.recorder = Recorder(loop, SearchFiles(library.folder), self.archive.limits)
        self.search.edited.connect(lambda: self.recorder.follow(self.search.draft.query))
        self.archive.changed.connect(self.read_marks)
        self.archive.checked.connect(lambda: self.basket.if_changed_elsewhere(self.read_marks))
        self.indexer.finished.connect(lambda: self.archive.check(force=True))

    def start(self) -> None:
        self.archive.check()
        if inside := self.archive.limits.inside:
            self.indexer.start([Path(path) for path in inside])

    def warm_up(self) -> None:
        """Begin to index, and load what the first queries would wait for."""
        self.indexer.begin()
        self.archive.slow_jobs.submit("warm up", self.archive.library.warm_up)

    def read_marks(self) -> None:
        self.basket.read()
        self.seen.read()

    def close(self) -> None:
        """Blocks until an export has removed its unfinished file and all marks are stored. For any thread."""
        self.archive.close()
        self.indexer.close()
        self.search.example_jobs.close()
        self.offers.jobs.close()
        self.exporter.close()
        self.recorder.close()
        self.basket.changed = Signal()  # the last edits are made in the thread of the marks, where no screen may draw
        self.mark_jobs.close(finish=True)
        self.mark_jobs.join()
