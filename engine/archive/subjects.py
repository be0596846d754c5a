"""Shots by subject. Only a sample is clustered, and further shots are sorted into subjects as they are needed."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.archive.clusters import divide, rival_names
from shotfind.engine.archive.listing import NAMELESS, Listing, Subject
from shotfind.engine.archive.poster_frames import looks
from shotfind.engine.archive.vocabulary import Chances, vocabulary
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

_BATCH = 4096  # shots that are sorted into subjects at a time
_ENOUGH = 512  # shots to cluster
_FEW_SHOTS = 20  # a subject with no more than these is not divided
_MOSTLY = 0.75  # nor is one in which a larger share of the shots would get no name


class Subjects:
    """Those of one snapshot, under one query's filters and names."""

    def __init__(self, snapshot: Snapshot, model: Model, query: Query) -> None:
        self._snapshot, self._model, filters = snapshot, model, query.filters
        allowed = RowFilter(snapshot, model).allowed_rows(filters)
        allowed &= Names(snapshot).allowed_rows(read_names(query.text)) & snapshot.filled(EMBEDDING_SCALE)
        shots = list_scenes(snapshot, allowed & ~snapshot.column(BLANK), snapshot.rows)
        count = len(shots) // _BATCH + 1
        self._batches = [shots[first::count] for first in range(count)]  # each is a fair sample
        self._found: dict[tuple[Subject | None, int], Rows] = {}  # its shots in a batch
        self._parts: dict[Subject | None, list[Subject]] = {}
        inside = () if filters.inverted else filters.inside
        self._is_wanted = path_matcher(inside, snapshot.roots) if inside else lambda _: True

    def listing(self, within: Subject | None, top: int) -> Listing:
        if within and within.division.model != self._model:
            raise ShotfindError("the library has another model now: list its subjects again")
        if within not in self._parts:
            self._parts[within] = self._divided(within)
        hits: list[Hit] = list(self._parts[within])
        total = len(hits)
        if not hits:
            batches, share = self._sample(within, top)
            rows = np.concatenate([self._most_typical_first(batch) for batch in batches])
            hits, total = list(filter(None, map(self._hit, rows[:top].tolist()))), round(len(rows) / share)
        is_whole = self._snapshot.is_filled(EMBEDDING_SCALE) or not self._snapshot.live.any()
        notes = () if is_whole else ("the model has not reached every shot yet",)
        return Listing(tuple(hits[:top]), notes=notes, ranked=False, total=total)

    def _sample(self, subject: Subject | None, enough: int) -> tuple[list[Rows], float]:
        """Its shots in the first batches, and what share of them all those are."""
        found: list[Rows] = []
        while len(found) < len(self._batches) and sum(map(len, found)) < enough:
            if (key := (subject, len(found))) not in self._found:
                self._found[key] = self._members(subject, self._batches[len(found)])
            found.append(self._found[key])
        return found, len(found) / len(self._batches)

    def _members(self, subject: Subject | None, rows: Rows) -> Rows:
        """Those of `rows` that lie in the subject. Most are ruled out first, at a fraction of the cost."""
        if subject is None:
            return rows
        division, rivals = subject.division, self._rivals(subject.within)
        if subject.name != NAMELESS:
            _, at_most = self._described(rows, rivals & division.main_rivals(subject.name))
            rows = rows[division.may_get(subject.name, at_most)]
        rows = self._members(subject.within, rows)
        return np.asarray(rows[division.names_of(*self._described(rows, rivals)) == subject.name])

    def _rivals(self, within: Subject | None) -> NDArray[np.bool_]:
        return rival_names(vocabulary(self._model), within)

    def _described(self, rows: Rows, rivals: NDArray[np.bool_]) -> tuple[NDArray[np.float32], Chances]:
        vectors = semantic.vectors(self._snapshot, rows)
        return vectors, vocabulary(self._model).chances(self._snapshot, rows, vectors, rivals)

    def _divided(self, within: Subject | None) -> list[Subject]:
        """The largest first, and the shots that no name fits last. Empty if it is better listed as shots."""
        if within and not self._rivals(within).any():
            return []
        batches, share = self._sample(within, _ENOUGH // 8)
        if len(batches) == 1:  # a rarer subject would take too many batches to give more
            batches, share = self._sample(within, _ENOUGH)
        if len(sample := np.concatenate(batches)) <= (_FEW_SHOTS if within else 0):
            return []
        vectors, chances = self._described(sample, self._rivals(within))
        division = divide(self._model, vocabulary(self._model), vectors, chances, within)
        names, good_looks, parts = division.names_of(vectors, chances), looks(self._snapshot, sample), []
        if within and (len(set(names)) < 2 or np.mean(names == NAMELESS) > _MOSTLY):
            return []
        for name in np.unique(names).tolist():
            members = np.flatnonzero(names == name)
            fit = chances[members][:, division.meanings.get(name, [])].sum(axis=1)
            merit = good_looks[members] + 2 * fit + 6 * vectors[members] @ vectors[members].mean(axis=0)
            if hit := next(filter(None, map(self._hit, sample[members[np.argsort(-merit)]].tolist())), None):
                shots = round(len(members) / share)
                parts.append(
                    Subject(**vars(hit), name=name, shots=shots, estimated=share < 1, within=within, division=division)
                )
        return sorted(parts, key=lambda part: (part.name == NAMELESS, -part.shots))

    def _most_typical_first(self, rows: Rows) -> Rows:
        if not len(rows):
            return rows
        vectors = semantic.vectors(self._snapshot, rows)
        return rows[np.argsort(-(vectors @ vectors.sum(axis=0)), kind="stable")]

    def _hit(self, row: int) -> Hit | None:
        """None if its file has changed since it was indexed."""
        snapshot, rows = self._snapshot, np.array([row])
        if not (copy := best_copy(snapshot.copies(int(snapshot.videos_at(rows)[0])), self._is_wanted)):
            return None
        time, (starts, ends) = float(snapshot.column(TIME)[row]), snapshot.scene_times(rows)
        return Hit(copy[0], time, float(starts[0]), float(ends[0]), 0.0, (time,), offline=copy[1])
