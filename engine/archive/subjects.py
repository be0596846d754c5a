"""Shots by subject. k-means makes many small clusters, and those that get the same name are one subject.

Only a sample is clustered. Any other shot belongs with the nearest centre, which is worked out when it is needed.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.archive.clusters import NAMELESS, divide, rival_names
from shotfind.engine.archive.listing import Division, Listing, Subject
from shotfind.engine.archive.poster_frames import looks
from shotfind.engine.archive.vocabulary import vocabulary
from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.models.model import Model
from shotfind.engine.paths import path_matcher
from shotfind.engine.search.filters import RowFilter
from shotfind.engine.search.merging import list_scenes
from shotfind.engine.search.names.names import Names
from shotfind.engine.search.query.query import Query
from shotfind.engine.search.query.wording import read_names
from shotfind.engine.search.results import Hit
from shotfind.engine.search.scans import semantic
from shotfind.engine.store.columns import BLANK, TIME
from shotfind.engine.store.files import best_copy
from shotfind.engine.store.snapshot import Rows, Snapshot

_SAMPLE = 4096  # shots that are clustered, at most; also the size of a batch
_FEW_SHOTS = 20  # a subject with no more than these is not divided
_MOSTLY = 0.75  # nor is one in which a larger share of the shots would get no name


class Subjects:
    """Those of one snapshot, under one query's filters and names."""

    def __init__(self, snapshot: Snapshot, model: Model, query: Query) -> None:
        self._snapshot, self._model, filters = snapshot, model, query.filters
        allowed = RowFilter(snapshot, model).scores(filters, frozenset()) == 0
        allowed &= Names(snapshot).allowed_rows(read_names(query.text)) & snapshot.filled(EMBEDDING_SCALE)
        shots = list_scenes(snapshot, allowed & ~snapshot.column(BLANK), snapshot.rows)
        count = len(shots) // _SAMPLE + 1
        self._batches = [shots[first::count] for first in range(count)]  # each is a fair sample
        self._sorted: dict[tuple[Division, int], tuple[Rows, NDArray[np.str_]]] = {}
        self._parts: dict[Subject | None, list[Subject]] = {}
        inside = () if filters.inverted else filters.inside
        self._is_wanted = path_matcher(inside, snapshot.roots) if inside else lambda _: True

    def listing(self, within: Subject | None, top: int) -> Listing:
        if within and within.division.model != self._model:
            raise ShotfindError("the library has another model now: list its subjects again")
        sample, share = self._sample(within)
        if within not in self._parts:
            self._parts[within] = self._divided(within, sample, share)
        hits: list[Hit] = list(self._parts[within])
        total = len(hits)
        if len(hits) < (2 if within else 1):
            rows = np.concatenate([self._members(within, batch) for batch in range(len(self._batches))])
            found = (self._hit(row) for row in self._most_typical_first(rows, sample)[:top].tolist())
            hits, total = [hit for hit in found if hit], len(rows)
        is_whole = self._snapshot.is_filled(EMBEDDING_SCALE) or not self._snapshot.live.any()
        notes = () if is_whole else ("the model has not reached every shot yet",)
        return Listing(tuple(hits[:top]), notes=notes, ranked=False, total=total)

    def _members(self, subject: Subject | None, batch: int) -> Rows:
        if subject is None:
            return self._batches[batch]
        if (key := (subject.division, batch)) not in self._sorted:
            rows = self._members(subject.within, batch)
            self._sorted[key] = rows, subject.division.names_of(semantic.vectors(self._snapshot, rows))
        rows, names = self._sorted[key]
        return np.asarray(rows[names == subject.name])

    def _sample(self, subject: Subject | None) -> tuple[Rows, float]:
        """Some of its shots, and what share of them all they are."""
        found: list[Rows] = []
        while len(found) < len(self._batches) and sum(map(len, found)) < _SAMPLE // 2:
            found.append(self._members(subject, len(found)))
        return np.concatenate(found), len(found) / len(self._batches)

    def _divided(self, within: Subject | None, sample: Rows, share: float) -> list[Subject]:
        """The largest first, and the shots that no name fits last."""
        if len(sample) <= (_FEW_SHOTS if within else 0):
            return []
        snapshot, words = self._snapshot, vocabulary(self._model)
        vectors, chances = (
            semantic.vectors(snapshot, sample),
            words.chances(snapshot, sample, rival_names(words, within)),
        )
        division = divide(self._model, words, vectors, chances, within, round(len(sample) / share))
        names, good_looks, parts = division.names_of(vectors), looks(snapshot, sample), []
        for name in np.unique(names).tolist():
            members, meant = np.flatnonzero(names == name), division.meanings[name]
            merit = 3 * chances[members][:, meant].sum(axis=1) + good_looks[members]
            merit += 3 * vectors[members] @ vectors[members].mean(axis=0)
            if hit := next(filter(None, map(self._hit, sample[members[np.argsort(-merit)]].tolist())), None):
                shots = round(len(members) / share)
                parts.append(
                    Subject(**vars(hit), name=name, shots=shots, estimated=share < 1, within=within, division=division)
                )
        if within and np.mean(names == NAMELESS) > _MOSTLY:
            return []
        return sorted(parts, key=lambda part: (part.name == NAMELESS, -part.shots))

    def _most_typical_first(self, rows: Rows, sample: Rows) -> Rows:
        if not len(rows):
            return rows
        centre = semantic.vectors(self._snapshot, sample).sum(axis=0)
        batches = np.array_split(rows, len(rows) // _SAMPLE + 1)
        likeness = np.concatenate([semantic.vectors(self._snapshot, batch) @ centre for batch in batches])
        return rows[np.argsort(-likeness, kind="stable")]

    def _hit(self, row: int) -> Hit | None:
        """None if its file has changed since it was indexed."""
        snapshot, rows = self._snapshot, np.array([row])
        if not (copy := best_copy(snapshot.copies(int(snapshot.videos_at(rows)[0])), self._is_wanted)):
            return None
        time, (starts, ends) = float(snapshot.column(TIME)[row]), snapshot.scene_times(rows)
        return Hit(copy[0], time, float(starts[0]), float(ends[0]), 0.0, (time,), offline=copy[1])
