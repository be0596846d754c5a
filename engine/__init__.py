"""The public Python API."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

__all__ = ["Pixels"]
