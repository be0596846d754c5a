"""Key-frames: decodes a video, and gives it its rows. All columns are about these."""

from __future__ import annotations

import math
import secrets
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, pairwise, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.indexing.analyses.embeddings import Embeddings, RefinedEmbeddings, load_early
from shotfind.engine.indexing.analysis import Analysis, Run, Task
from shotfind.engine.indexing.column_analysis import PictureAnalysis
from shotfind.engine.indexing.decoding import chunks, digests
from shotfind.engine.indexing.identity import FileChanged
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.media.blocks import FileDigest
from shotfind.engine.store import columns, contents, results, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import CHANGE, CUT, EMBEDDING_FROM, OWN_EMBEDDING, SHOT, TIME, Column
from shotfind.engine.store.results import Due

if TYPE_CHECKING:
    from shotfind.engine.indexing.decoding.spans import Decoded, Span
    from shotfind.engine.media.video.footage import Footage

SPAN_SECONDS = 120


class KeyFrameAnalysis(Analysis):
    name = "key-frames"
    version = 2
    depends_on = ("sampling",)
    output = "key-frames"

    def columns(self, recipe: Recipe) -> tuple[Column, ...]:
        return columns.KEY_FRAME_COLUMNS

    def version_in(self, catalogue: Catalogue, recipe: Recipe) -> dict[str, Any]:
        """Version 2 added shots, which the codec's key-frames alone cannot show."""
        return super().version_in(catalogue, recipe) | ({"version": 1} if recipe.sampling.codec_key_frames else {})

    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        from shotfind.engine.indexing.decoding.spans import Span, read_footage  # loads the decoder

        on_the_way = {one: number for one, number in run.analyses.items() if isinstance(one, PictureAnalysis)}
        is_first = True
        for video, footage in run.in_order(videos, lambda video: partial(read_footage, run.files[video.id][0])):
            file = run.files[video.id][0]
            assert footage
            if isinstance(footage, Exception):
                run.meter.pass_over(file.size)
                yield Task({video.id: 0}, None, partial(_raise, footage))
                continue
            spans = _spans(footage, run.recipe.sampling.interval)
            goes_on = is_first and _can_go_on(run, video)
            left = [(start, end) for start, end in spans if not goes_on or end > video.until + 0.001]
            run.meter.bytes_total -= file.size * (len(spans) - len(left)) // len(spans)
            rows = _VideoRows(run, video, list(on_the_way.values()), goes_on, file.size / len(spans))
            embedded = _embedded_frames(run, video) if rows.is_replacement else np.empty((0, 2))
            if is_unhashed := contents.lacks_digest(run.writer.catalogue, video.id):
                run.digests[video.id] = FileDigest(file.size)
            for start, end in left:
                kept = dict(embedded[(embedded[:, 0] > start - 1) & (embedded[:, 0] < end)].tolist())
                stem = run.writer.spool / secrets.token_hex(8)
                span = Span(
                    file, footage, start, end, run.recipe, list(on_the_way), run.on_gpu, kept, stem, is_unhashed
                )
                until = video.until if rows.is_replacement and end < math.inf else end
                yield Task({video.id: until}, span, partial(rows.store, span), partial(rows.salvage, span))
            is_first = False
            yield from digests.of_decoded(run)
        if not is_first:  # the last spans are under way
            load_early(run)


def _spans(footage: Footage, interval: float) -> list[tuple[float, float]]:
    """Equal stretches, to decode apart. They depend on the video alone, so any pool gives equal rows."""
    duration = footage.duration
    if not (footage.seekable and duration and duration > SPAN_SECONDS / 2):
        return [(0.0, math.inf)]
    number = 2 * math.ceil(duration / (2 * SPAN_SECONDS))  # an even number keeps two cores busy to the end
    steps = math.ceil(duration / interval / number)
    return list(pairwise([*(span * steps * interval for span in range(number)), math.inf]))


def _can_go_on(run: Run, video: Due) -> bool:
    """A video's rows are consecutive, so a half-decoded one can grow only if they are the library's last."""
    end_row = video.first_row + video.key_frames
    if not (video.until and video.key_frames and end_row == run.writer.rows):
        return False
    return bool(run.writer.read(TIME, np.array([end_row - 1]))[0] < video.until)


def _embedded_frames(run: Run, video: Due) -> NDArray[np.float64]:
    """(rows, 2): the times of a video's key-frames and of those whose embeddings they have, if these can be kept."""
    models = [entered for one, entered in run.analyses.items() if isinstance(one, Embeddings | RefinedEmbeddings)]
    if run.is_rebuild or any(results.due(run.writer.catalogue, analysis, video.id) for analysis in models):
        return np.empty((0, 2))
    times, own, offsets = (run.writer.read(column, video.rows) for column in (TIME, OWN_EMBEDDING, EMBEDDING_FROM))
    return np.column_stack([times, times[columns.embedding_sources(own, offsets)]])


def _raise(error: Exception, _: None) -> None:
    raise error


class _VideoRows:
    """Stores the spans of one video. A new video can be searched as they arrive.

    One that has rows already keeps them until its last span is in. Its new rows then start with the results of the
    nearest old ones, in the columns that decoding does not fill.
    """

    def __init__(self, run: Run, video: Due, filled: list[int], goes_on: bool, bytes_a_span: float) -> None:
        self.is_replacement = bool(video.key_frames) and not goes_on
        self._run, self._video, self._filled, self._bytes_a_span = run, video, filled, bytes_a_span
        self._writer, self._catalogue = run.writer, run.writer.catalogue
        self._has_begun = goes_on
        self._waiting: list[Decoded] = []
        self._has_gap = self._is_abandoned = False

    def store(self, span: Span, decoded: Decoded) -> None:
        meter, is_last = self._run.meter, span.end == math.inf
        self._waiting.append(decoded)
        if span.hashes_blocks:
            self._run.digests[self._video.id].add(decoded.hashes)
            self._run.ready_for_digest += [self._video.id] * is_last
        meter.bytes_done += self._bytes_a_span
        meter.files_done += is_last
        self._add_rows(span, decoded)  # first, or the model's share of this span would be missing from the report
        meter.advance("decode", max(0, decoded.until - span.start), Path(span.file.path).name)

    def _add_rows(self, span: Span, decoded: Decoded) -> None:
        is_last = span.end == math.inf
        if self._is_abandoned or (self.is_replacement and not is_last):
            return
        if is_last and not self._has_begun and not any(each.chunks for each in self._waiting):
            if self._has_gap:
                return
            raise UnreadableVideo(decoded.damage or "no picture could be decoded")
        if self.is_replacement and self._has_gap and max(each.until for each in self._waiting) <= self._video.duration:
            return  # the old rows are the better ones
        for each in self._waiting:
            for path in each.chunks:
                self._append(path, span.footage)
        if self._has_begun:
            for each in self._waiting:
                videos.reach(self._catalogue, self._video.id, each.until, each.damage)
            self._waiting.clear()

    def salvage(self, span: Span, error: Exception) -> None:
        """Keep the chunks from before the failure, and go on with the next span."""
        from shotfind.engine.indexing.decoding.spans import Decoded

        self._has_gap, self._is_abandoned = True, self._is_abandoned or isinstance(error, FileChanged)
        whole = list(takewhile(Path.exists, map(span.chunk_path, count())))
        self.store(span, Decoded(whole, None, span.start if whole else 0, {}))

    def _append(self, path: Path, footage: Footage) -> None:
        from shotfind.engine.descriptors import color_grid, scenes, thumbnail

        writer, catalogue, video = self._writer, self._catalogue, self._video.id
        chunk = chunks.load(path)
        thumbnails, pictures = (chunks.unpack(chunk.pop(name)) for name in (chunks.THUMBNAILS, chunks.MODEL_PICTURES))
        times, changes = chunk[TIME.name], chunk[CHANGE.name]
        if self._has_begun:  # another worker may have had the key-frame before this chunk
            last_row = np.array([writer.rows - 1])
            pair = thumbnails[0], *writer.thumbnails(last_row)
            changes[0] = color_grid.change(*(color_grid.describe(thumbnail.decode(one)) for one in pair))
            last_time, last_change = writer.read(TIME, last_row)[0], writer.read(CHANGE, last_row)
        else:
            videos.begin(catalogue, video, writer.rows, str(footage.recorded.date()) if footage.recorded else None)
            results.key_frames_replaced(catalogue, video, self._filled, has_stand_ins=self.is_replacement)
            last_time, last_change, self._has_begun = None, changes[:1], True
        if chunk[SHOT.name].any():
            chunk[CUT.name] = columns.shot_starts(times, chunk[SHOT.name], last_time)
        else:
            chunk[CUT.name] = scenes.cuts_by_pixels(np.append(last_change, changes))
        if self.is_replacement:
            old = self._video.rows
            writer.append(chunk, thumbnails, old[columns.nearest_each(writer.read(TIME, old), times)])
        else:
            writer.append(chunk, thumbnails)
            results.key_frames_added(catalogue, video, float(times[0]), self._filled)
        videos.extend(catalogue, video, len(thumbnails), len(pictures), path.name)
        self._run.meter.spooled(0 if self.is_replacement else len(thumbnails), len(pictures))
