"""numba's compiler, for all kernels.

Where SciPy is installed, numba imports it only to see whether it has BLAS. That doubles the time to a first
result, and no kernel here uses BLAS, so the check is made to fail.
"""

import importlib
import sys

from numba import njit

__all__ = ["njit"]

_BLAS = "scipy.linalg.cython_blas"

if _BLAS not in sys.modules:
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        del sys.modules[_BLAS]
