"""What the pixels of a key-frame say: its colour regions, its edges, and LxTube's colour and texture."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shotfind.engine.descriptors import edges, signature
from shotfind.engine.indexing.column_analysis import PictureAnalysis
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.store.columns import Column

SIGNATURE = Column("signature", np.uint8, signature.SHAPE, blocked=True)
DOMINANT = Column("dominant", np.uint8, signature.DOMINANT_SHAPE)
EDGES = Column("edges", np.uint8, edges.SHAPE)
HSV = Column("hsv", np.uint8, (256,))
SIFT = Column("sift", np.uint8, (1000,))


class Signatures(PictureAnalysis):
    """Apart from the others, since users can tune it (thesis §5.1.1, "Fine-tuning")."""

    name = "signatures"
    depends_on = ("signature",)

    def columns(self, recipe: Recipe) -> tuple[Column, ...]:
        return SIGNATURE, DOMINANT

    def describe(self, picture: NDArray[np.uint8], recipe: Recipe) -> tuple[ArrayLike, ...]:
        regions = signature.describe(picture, recipe.signature)
        return regions, signature.dominant_colors(regions)


class Descriptors(PictureAnalysis):
    name = "descriptors"

    def columns(self, recipe: Recipe) -> tuple[Column, ...]:
        return EDGES, HSV, SIFT

    def describe(self, picture: NDArray[np.uint8], recipe: Recipe) -> tuple[ArrayLike, ...]:
        from shotfind.engine.descriptors import histograms, sift  # they load OpenCV

        return edges.describe(picture), histograms.hsv(picture), sift.describe(picture)
