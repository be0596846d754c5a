"""One indexed video, for browsing."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import signature
from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.descriptors import DOMINANT, SIGNATURE
from shotfind.engine.indexing.analyses.embeddings import LABEL, LABEL_PROBABILITY
from shotfind.engine.indexing.sameness import KnownFrames
from shotfind.engine.line import Line, Source
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage, StreamFormat
from shotfind.engine.paths import resolve
from shotfind.engine.store import files
from shotfind.engine.store.columns import TIME, nearest
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.store.words import lines

Pixels = NDArray[np.uint8]  # RGB, (height, width, 3)


@dataclass(frozen=True)
class Facts:
    size: int  # of the file, in bytes
    shots: int
    sources: frozenset[Source]  # of the lines that the library has for it
    stream: StreamFormat | None  # None if the file cannot be read


class IndexedVideo:
    """Key-frames are numbered from 0. Their JPEGs are read through the system's page cache."""

    def __init__(self, snapshot: Snapshot, video: int, path: Path) -> None:
        self.path = path
        self._snapshot = snapshot
        copies = {copy.path: copy for copy in snapshot.copies(video)}
        self._file = copies.get(str(path)) or copies[resolve(path)]
        self._id = int(snapshot.video_ids[video])
        self._rows = range(snapshot.first_rows[video], snapshot.end_rows[video])
        span = slice(self._rows.start, self._rows.stop)
        self.times: NDArray[np.float64] = snapshot.column(TIME)[span]
        self.dominant_colors: NDArray[np.uint8] = snapshot.column(DOMINANT)[span]  # (n, 5, rgb + share)
        self.duration = max(float(snapshot.durations[video]), float(self.times[-1]))

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def cuts(self) -> NDArray[np.bool_]:
        """True where a scene starts."""
        starts = self._snapshot.scene_starts
        first, end = np.searchsorted(starts, [self._rows.start, self._rows.stop])
        cuts = np.zeros(len(self), bool)
        cuts[starts[first:end] - self._rows.start] = True
        return cuts

    def facts(self) -> Facts:
        """Reads the file's header and its first frame."""
        from shotfind.engine.media.video.probe import stream_format

        stream = None
        with suppress(ShotfindError):
            stream = stream_format(self._file.path)
        return Facts(self._file.size, int(self.cuts.sum()), lines.sources(self._snapshot.catalogue, self._id), stream)

    def index_at(self, time: float) -> int:
        """The key-frame nearest to `time`."""
        return nearest(self.times, time)

    def scene(self, index: int) -> tuple[float, float]:
        starts, ends = self._snapshot.scene_times(np.array([self._rows[index]]))
        return float(starts[0]), float(ends[0])

    def jpeg(self, index: int) -> bytes:
        """The thumbnail as it is stored."""
        return self._snapshot.thumbnail(self._rows[index])

    def thumbnail(self, index: int) -> Pixels:
        from shotfind.engine.descriptors.thumbnail import decode

        return decode(self.jpeg(index))

    def check_source(self, start: float, end: float, may_be_offline: bool = False) -> None:
        """Raise if the file is offline, or no longer shows from `start` to `end` what was indexed."""
        presence = self._file.presence()
        if presence == "offline" and not may_be_offline:
            raise ShotfindError(f"{self.path} is offline: connect its drive")
        if presence == "changed" and not still_shows(self._snapshot, self._id, Path(self._file.path), start, end):
            raise ShotfindError(f"{self.path} has changed since it was indexed: index it again")

    def picture(self, time: float, max_side: int | None = None) -> Pixels:
        """The frame on show at `time`, from the file; the nearest thumbnail if the file cannot be read."""
        with suppress(ShotfindError, StopIteration), closing(self.frames(time, max_side)) as frames:
            return next(frames)[1]
        return self.thumbnail(self.index_at(time))

    def frames(self, start: float, max_side: int | None = None) -> Generator[tuple[float, Pixels]]:
        """Every frame with its time, from the one on show at `start`."""
        from shotfind.engine.media.video.playback import frames

        self.check_source(start, start)
        path = Path(self._file.path)
        yield from frames(_footage(path, _ctime(path)), start, max_side)

    def regions(self, index: int, parameters: SignatureParameters | None = None) -> list[signature.Region]:
        """The key-frame's feature signature, largest region first: as stored, or as `parameters` would make it."""
        if parameters:
            return signature.regions(signature.describe(self.thumbnail(index), parameters))
        return signature.regions(self._snapshot.take(SIGNATURE, np.array([self._rows[index]]))[0])

    def labels(self, index: int) -> list[tuple[str, float]]:
        """Its five likeliest ImageNet labels, with their probabilities; none before the model has run."""
        from shotfind.engine.models.wordnet import label_names

        row = self._rows[index]
        labels, probabilities = (self._snapshot.column(one)[row].tolist() for one in (LABEL, LABEL_PROBABILITY))
        named = [(label_names()[label], chance) for label, chance in zip(labels, probabilities, strict=True)]
        return named if self._snapshot.filled(LABEL)[row] else []

    def line(self, time: float) -> str | None:
        """The line being said at `time`, or else one that begins in the next second."""
        near = lines.of_video(self._snapshot.catalogue, self._id, time, time + 1)
        said = [line for line in near if line.kind == "said" and line.start < time + 1]
        said.sort(key=lambda line: (line.start > time, abs(line.start - time), line.source))
        return said[0].text if said else None

    def lines(self, start: float = -np.inf, end: float = np.inf) -> list[Line]:
        """All that is said and written, and the titles, in order of time and then from the top of the screen."""
        return lines.of_video(self._snapshot.catalogue, self._id, start, end)

    def lines_at(self, time: float) -> list[Line]:
        """The lines that are being said at `time`, or are on screen then, and the titles that hold for it."""
        found = lines.of_video(self._snapshot.catalogue, self._id, time, time)
        return sorted(found, key=lambda line: (line.box[1], line.box[0]) if line.box else (-1, line.start))


def still_shows(snapshot: Snapshot, video_id: int, path: Path, start: float, end: float) -> bool:
    """Whether a file that has changed on disk shows, from `start` to `end`, what the library has for that video."""
    with suppress(OSError):
        if files.sample(str(path)) == files.sample_of(snapshot.catalogue, str(path), video_id):
            return True
    return file_shows(path, known_frames(snapshot, video_id), start, end)


def known_frames(snapshot: Snapshot, video_id: int) -> KnownFrames:
    """Even if no file holds that video any more."""
    rows = snapshot.rows_with_id(video_id)
    return KnownFrames(snapshot.column(TIME)[rows.start : rows.stop], lambda index: snapshot.thumbnail(rows[index]))


def file_shows(path: Path, known: KnownFrames, start: float, end: float) -> bool:
    with suppress(OSError, ShotfindError):
        return known.are_shown(start, end, partial(_miniatures, path, _ctime(path)))
    return False


def _ctime(path: Path) -> int:
    """Keys the caches below, which hold for as long as the file stays as it is."""
    try:
        return path.stat().st_ctime_ns
    except OSError as error:
        raise ShotfindError(f"{path} is offline: connect its drive") from error


@lru_cache(1024)  # every listing of a basket asks again for each of its clips
def _miniatures(path: Path, ctime: int, times: tuple[float, ...]) -> list[Pixels]:
    from shotfind.engine.descriptors.thumbnail import miniature
    from shotfind.engine.media.video.playback import FrameReader
    from shotfind.engine.media.video.renderer import Renderer

    footage = _footage(path, ctime)
    if footage.duration and times[-1] > footage.duration:
        raise ShotfindError(f"{path} ends before {times[-1]:g} s")
    renderer, moments = Renderer(footage.orientation, footage.crop), (time + FRAME_TOLERANCE for time in times)
    with closing(FrameReader(footage)) as reader:
        return [miniature(renderer.picture(next(reader.between(moment, moment)), 128)) for moment in moments]


@lru_cache(1024)
def _footage(path: Path, ctime: int) -> Footage:
    """Probing decodes frames, to find black bars."""
    from shotfind.engine.media.video.probe import probe

    return probe(path)
