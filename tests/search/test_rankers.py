from dataclasses import dataclass, fields

import numpy as np

from shotfind.engine import MODALITY_NAMES, Frame, Importance, Query, Step
from shotfind.engine.indexing.analyses.descriptors import DOMINANT
from shotfind.engine.search import rankers
from shotfind.engine.search.fusion import Evidence
from shotfind.engine.search.rankers.ranker import Ranker


@dataclass(frozen=True)
class StepWithDarkness(Step):
    dark: bool = False


class DarknessRanker(Ranker):
    modality = "color"

    def evidence(self, step, query, explanation):
        if getattr(step, "dark", False):
            explanation.notes.append("ranked by darkness")
            red_green_blue = self.snapshot.column(DOMINANT)[:, 0, :3]
            yield Evidence(-red_green_blue.mean(axis=1, dtype=np.float32))


def test_a_new_ranker_is_one_class_and_one_entry(library, films, monkeypatch):
    monkeypatch.setattr(rankers, "RANKERS", (*rankers.RANKERS, DarknessRanker))

    def best(*steps, **options):
        results = library.search(Query(steps, **options))
        return results[0].video.stem, results[0].start, results.notes

    assert best(StepWithDarkness(dark=True)) == ("space", 6, ("ranked by darkness",))
    both = StepWithDarkness(image=Frame(films / "home.mp4", 7), dark=True)
    assert best(both, importance=Importance(color=5, example=1))[:2] == ("space", 6)
    assert best(both, importance=Importance(color=0)) == ("home", 6, ())
    assert best(Step(), StepWithDarkness(dark=True), StepWithDarkness(dark=True))[2] == ("ranked by darkness",)


def test_every_field_of_a_step_belongs_to_one_modality_and_every_modality_has_a_ranker():
    claimed = [name for modality in fields(Importance) for name in modality.metadata["step_fields"]]
    assert sorted(claimed) == sorted(field.name for field in fields(Step))
    assert {ranker.modality for ranker in rankers.RANKERS} == set(MODALITY_NAMES)
