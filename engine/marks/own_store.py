"""The baskets of someone who may only read the library. They are kept in that user's data folder."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import platformdirs

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.sameness import KnownFrames
from shotfind.engine.marks.store import Store
from shotfind.engine.store import marks, videos
from shotfind.engine.store.catalogue import Catalogue, create
from shotfind.engine.store.marks import StoredBasket, StoredMark
from shotfind.engine.video import file_shows, known_frames


class OwnStore(Store):
    """A catalogue without files. No indexer knows of it, so it follows the library's videos whenever it is read."""

    FIRST = StoredBasket(1, "my clips")

    @classmethod
    def beside(cls, library: Store) -> OwnStore:
        name = hashlib.sha256(os.fsencode(library.folder)).hexdigest()[:16]
        return cls(Path(os.path.abspath(platformdirs.user_data_path("shotfind"))) / "baskets" / name, library.videos)

    @contextmanager
    def reading(self) -> Iterator[Catalogue]:
        with closing(Catalogue.for_reading(self.folder)) as catalogue:
            yield catalogue

    def make(self) -> None:
        from shotfind.engine.store.lock import writer_lock

        if self.exists:
            return
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with writer_lock(self.folder, on_wait=lambda _: None):
                if not self.exists:
                    create(self.folder)
        except OSError as error:
            raise ShotfindError(
                f"you may only read the library, and your own baskets cannot be kept in {self.folder} "
                f"({error.strerror}): check its permissions, or set XDG_DATA_HOME"
            ) from error

    def rows(self, basket: int) -> list[StoredMark]:
        rows = super().rows(basket)
        moves = [(row, new) for row in rows if not row.removed and (new := self._followed(row)) != row]
        if not moves:
            return rows
        with self.writing() as catalogue:
            self.prepare(catalogue, [new for _, new in moves])
            for old, new in moves:
                first, second = (videos.with_fingerprint(catalogue, row.fingerprint) or 0 for row in (old, new))
                marks.hand_over(catalogue, [old], first, second)
        return super().rows(basket)

    def prepare(self, catalogue: Catalogue, rows: Sequence[StoredMark]) -> None:
        """Keeps a few of their key-frames, since the library drops those of a video whose file has changed."""
        for row in rows:
            own = marks.note_video(catalogue, row.fingerprint, row.former_path)
            if video := videos.with_fingerprint(self.videos.catalogue(), row.fingerprint):
                telling = known_frames(self.videos.snapshot(), video).telling(row.start, row.end)
                marks.keep_frames(catalogue, own, telling.items())

    def _followed(self, row: StoredMark) -> StoredMark:
        """With its video's new path; or on the video that its file now holds, if that shows the same."""
        library, path = self.videos.catalogue(), os.fsdecode(row.former_path or b"")
        if paths := [file.path for file in marks.files_of(library, row.fingerprint)]:
            return row if path in paths else row._replace(former_path=os.fsencode(paths[0]))
        if (fingerprint := marks.fingerprint_at(library, path)) is None:
            return row
        with self.reading() as catalogue:
            frames = marks.kept_frames(catalogue, row.fingerprint)
        known = KnownFrames(np.array([time for time, _ in frames]), lambda index: frames[index][1])
        return row._replace(fingerprint=fingerprint) if file_shows(Path(path), known, row.start, row.end) else row
