"""A toy analysis: how bright each key-frame is."""

import numpy as np

from shotfind.engine.indexing.column_analysis import PictureAnalysis
from shotfind.engine.store.columns import Column

BRIGHTNESS = Column("brightness", np.uint8)


class Brightness(PictureAnalysis):
    name = "brightness"

    def columns(self, recipe):
        return (BRIGHTNESS,)

    def describe(self, picture, recipe):
        return (round(picture.mean()),)
