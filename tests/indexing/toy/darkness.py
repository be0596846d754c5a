"""A toy ranker: the word "dark" finds the darkest key-frames."""

import numpy as np

from shotfind.engine.search.fusion import Evidence
from shotfind.engine.search.rankers.ranker import Ranker
from tests.indexing.toy.brightness import BRIGHTNESS


class DarknessRanker(Ranker):
    modality = "color"

    def evidence(self, step, query, explanation):
        if step.text == "dark":
            yield Evidence(
                -self.snapshot.column(BRIGHTNESS).astype(np.float32), matches=self.snapshot.filled(BRIGHTNESS)
            )
