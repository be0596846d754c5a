"""The facade that the command line, the app and Python programs all use."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import platformdirs

from shotfind.engine.archive.listing import Listing, Subject
from shotfind.engine.archive.posters import Order, Posters
from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.duplicates.results import DuplicateResults
from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.indexing.options import Backlog, Extra, IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.runs.runs import Runs
from shotfind.engine.indexing.runs.status import Status, status
from shotfind.engine.marks.basket import Basket
from shotfind.engine.marks.baskets import Baskets
from shotfind.engine.marks.mark import MarkedVideos
from shotfind.engine.marks.marks import Marks
from shotfind.engine.marks.stores import Stores
from shotfind.engine.paths import Paths, listed, path_matcher, resolve
from shotfind.engine.search.answers import Answer, answers
from shotfind.engine.search.query.query import Centroid, Frame, Query, Step, Thing
from shotfind.engine.search.results import Results
from shotfind.engine.search.searcher import Searcher
from shotfind.engine.similar.options import SimilarOptions
from shotfind.engine.similar.results import SimilarResults
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import VideoFile, any_under, listing, with_linked
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.video import IndexedVideo

if TYPE_CHECKING:
    from shotfind.engine.archive.subjects import Subjects
    from shotfind.engine.similar.finder import SimilarFinder

# A new snapshot empties most caches, so while an indexer commits, a large library is re-read less often.
_SNAPSHOT_SECONDS_A_ROW = 5e-6
_PUT_OFF = 12  # times as long, while someone types


@dataclass(frozen=True)
class Summary:
    videos: int
    seconds: float
    key_frames: int
    embedded: int  # key-frames that the model has reached
    model: str | None
    commits: int  # rises with every change


@dataclass
class _View:
    snapshot: Snapshot
    recipe: Recipe
    searcher: Searcher
    checked: float  # when it was last known to be the newest
    lifespan: float = 1  # the age that it may reach

    @property
    def age(self) -> float:
        """As a share of the time for which it is usually kept."""
        return (time.monotonic() - self.checked) / (self.snapshot.rows * _SNAPSHOT_SECONDS_A_ROW + 1e-9)

    @cached_property
    def posters(self) -> Posters:
        return Posters(self.snapshot, self.recipe.model, self.searcher)

    @cached_property
    def subjects(self) -> Callable[[Query], Subjects]:
        from shotfind.engine.archive.subjects import Subjects

        return lru_cache(2)(partial(Subjects, self.snapshot, self.recipe.model))


class Library:
    """An index of videos, in a folder of its own. Threads may share it. Nothing is created until indexing."""

    def __init__(self, folder: str | Path | None = None) -> None:
        default = os.environ.get("SHOTFIND_LIBRARY") or platformdirs.user_data_path("shotfind") / "library"
        self.folder = Path(resolve(folder or default))
        self._connection = Catalogue.for_reading(self.folder)
        self.runs = Runs(self.folder)
        self._connecting, self._refreshing = threading.Lock(), threading.RLock()
        self._latest: _View | None = None
        self._finder: SimilarFinder | None = None

    @property
    def baskets(self) -> Baskets:
        return Baskets(self._stores())

    @property
    def basket(self) -> Basket:
        """The current one."""
        return self.baskets.current

    @property
    def seen(self) -> Marks:
        return self._stores().seen()

    def index(
        self,
        paths: Paths = (),
        options: IndexOptions | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> IndexReport:
        """Add the videos under `paths`, or with none rescan the known folders. Waits for another indexer."""
        from shotfind.engine.indexing.run import index

        self._changed()  # on NFS, the files that a snapshot maps cannot be deleted
        try:
            return index(self.folder, listed(paths), options or IndexOptions(), on_progress or (lambda _: None))
        finally:
            self._changed()

    def status(self) -> Status:
        """What is indexing, how far each analysis has come, and what has failed."""
        return status(self._catalogue())

    def search(self, query: Query | str, top: int = 20) -> Results:
        """The best hits, one for each scene. An empty query lists the archive."""
        return self._view().searcher.search(self._prepared(query), _checked(top))

    def posters(
        self, query: Query | str = "", top: int = 20, order: Order = "folder", reaching: Path | None = None
    ) -> Listing:
        """A `Poster` for each video that the query's filters and `in:` names allow, and then the chapters so named.

        There are more than `top` if it takes more to list the video `reaching`.
        """
        return self._view().posters.listing(self._prepared(query), _checked(top), order, reaching)

    def subjects(self, within: Subject | None = None, query: Query | str = "", top: int = 100) -> Listing:
        """What is in the videos that the query's filters and `in:` names allow, as one `Subject` for each thing.

        `within` one of those are finer subjects, and at last plain hits for its shots.
        """
        return self._view().subjects(self._prepared(query)).listing(within, _checked(top))

    def count(self, query: Query | str, most: int = 100) -> int:
        """How many hits there are, up to `most`. For words and names, that is quick enough for each keystroke."""
        return self._view().searcher.count(self._prepared(query), most)

    def explain(self, query: Query, frame: Frame, step: int = 0) -> list[Answer]:
        """Which part of the frame answers each colour, each placed word and the box of that step."""
        view = self._view()
        return answers(view.snapshot, view.recipe.model, query, query.steps[step], frame, view.searcher.embed_detail)

    def similar(
        self,
        video: str | Path,
        options: SimilarOptions | None = None,
        on_progress: Callable[[float], None] | None = None,
    ) -> SimilarResults:
        """Videos like this one, or its footage elsewhere. It need not be indexed, and is never a result.

        While an outside video is decoded, `on_progress` hears the fraction that is done, and may raise to cancel.
        """
        from shotfind.engine.similar.finder import SimilarFinder
        from shotfind.engine.similar.query_video import query_video

        snapshot, finder = self._view().snapshot, self._finder
        if finder is None or finder.snapshot is not snapshot:
            finder = self._finder = SimilarFinder(snapshot)
        options = options or SimilarOptions()
        options = replace(options, inside=with_linked(self._catalogue(), options.inside))
        return finder.find(query_video(snapshot, Path(video), options.start, options.end, on_progress), options)

    def duplicates(self, on_progress: Callable[[float], None] | None = None) -> DuplicateResults:
        """Identical files, re-encoded copies and reused footage. `on_progress` may raise to cancel."""
        from shotfind.engine.duplicates.listing import duplicates

        return duplicates(self._newest_snapshot(), on_progress or (lambda _: None))

    def warm_up(self) -> None:
        """Load the kernels and the text model, which the first queries would otherwise wait for."""
        self.search(Query((Step(centroids=(Centroid(0.5, 0.5, (0, 0, 0)),) * 2, edges=(((0, 0), (1, 1)),)),) * 2), 1)
        self.search(Query((Step("a picture", things=(Thing(0.5, 0.5, "a picture"),)),)), 1)
        self.posters("in:name", 1)

    def refresh(self) -> bool:
        """Look now for what other processes have stored, and say whether there was anything."""
        with self._refreshing:
            now = time.monotonic()
            if self._latest and self._latest.snapshot.commits == self._catalogue().setting("commits", 0):
                self._latest.checked, self._latest.lifespan = now, 1
                return False
            snapshot = Snapshot(self._catalogue())
            recipe = Recipe.from_json(snapshot.recipe)
            self._finder = None  # or it would keep the old snapshot's files open
            self._latest = _View(snapshot, recipe, Searcher(snapshot, recipe.model), time.monotonic())
            return True

    def keep_up(self, can_wait: bool = False) -> None:
        """Refresh if that will soon be due. Called often from a thread of its own, it spares searches the wait.

        With `can_wait`, as while someone types, it is put off for longer.
        """
        view = self._view()
        if can_wait:
            view.lifespan = _PUT_OFF
        if view.age > (_PUT_OFF if can_wait else 1) / 2:
            self.refresh()

    def summary(self) -> Summary:
        snapshot = self._view().snapshot
        live, embedded = int(np.count_nonzero(snapshot.live)), int(np.count_nonzero(snapshot.filled(EMBEDDING_SCALE)))
        seconds = float(snapshot.durations.sum())
        return Summary(len(snapshot.video_ids), seconds, live, embedded, snapshot.recipe.get("model"), snapshot.commits)

    def backlogs(self) -> dict[Extra, Backlog]:
        """What is left to transcribe and to read from the screen, by the field of `IndexOptions` that starts it."""
        from shotfind.engine.indexing.run import backlogs

        return backlogs(self._catalogue())

    def files(self) -> list[VideoFile]:
        """Every known file with its state, by path."""
        return listing(self._catalogue())

    def knows(self, path: str | Path) -> bool:
        """Whether this file, or a file in this folder, has been indexed. It may be offline."""
        return any_under(self._catalogue(), resolve(path))

    def has_files(self, pattern: str) -> bool:
        """Whether any known file is inside this path or glob, as `Filters.inside` reads it."""
        snapshot = self._view().snapshot
        matches = path_matcher(with_linked(self._catalogue(), [pattern]), snapshot.roots)
        return any(map(matches, snapshot.paths)) or any(matches(str(file.video)) for file in self.files())

    def video(self, path: str | Path) -> IndexedVideo:
        snapshot = self._view().snapshot
        video = snapshot.video_of(Path(path))
        if video is None:
            raise ShotfindError(f"{path} is not in the library: index it first")
        return IndexedVideo(snapshot, video, Path(path))

    def prune(
        self,
        paths: Paths = (),
        confirm: Callable[[list[Path]], bool] = lambda _: True,
        on_wait: Callable[[str], object] = lambda _: None,
    ) -> list[Path]:
        """Forget the files under `paths`, or with none the offline ones, and reclaim the space. Returns them.

        An indexer gives way meanwhile. Until it has, `on_wait` hears again and again who that is.
        """
        from shotfind.engine.indexing.upkeep import prune

        self._changed()
        try:
            return prune(self.folder, listed(paths), confirm, on_wait)
        finally:
            self._changed()

    @property
    def signature_parameters(self) -> SignatureParameters:
        return self._view().recipe.signature

    def retune(self, parameters: SignatureParameters) -> None:
        """Extract all colour signatures again with these parameters, and use them from now on."""
        from shotfind.engine.indexing.run import retune

        retune(self.folder, parameters)
        self._changed()

    def _prepared(self, query: Query | str) -> Query:
        query = Query().with_text(query) if isinstance(query, str) else query
        inside = with_linked(self._catalogue(), query.filters.inside)
        return replace(query, filters=replace(query.filters, inside=inside))

    def _stores(self) -> Stores:
        return Stores(self.folder, MarkedVideos(self._catalogue, self._newest_snapshot))

    def _changed(self) -> None:
        with self._refreshing:
            self._latest = self._finder = None

    def _catalogue(self) -> Catalogue:
        with self._connecting:
            if self._connection.is_outdated:
                self._connection = Catalogue.for_reading(self.folder)
            return self._connection

    def _newest_snapshot(self) -> Snapshot:
        self.refresh()
        return self._view().snapshot

    def _view(self) -> _View:
        if (view := self._latest) and view.age < view.lifespan:
            return view
        with self._refreshing:
            self.refresh()
            assert self._latest
            return self._latest


def _checked(top: int) -> int:
    if top < 1:
        raise ShotfindError(f"top is {top}: ask for 1 or more hits")
    return top
