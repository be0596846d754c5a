"""CIE Lab under D65, where Euclidean distance follows perceived difference (thesis §5.1)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Linear sRGB to XYZ, each row divided by the white point.
_XYZ = np.array([[0.433953, 0.376219, 0.189828], [0.212671, 0.715160, 0.072169], [0.017758, 0.109477, 0.872765]])
_OPPONENTS = np.array([[0.0, 116, 0], [500, -500, 0], [0, 200, -200]])
_FROM_XYZ, _FROM_OPPONENTS = np.linalg.inv(_XYZ), np.linalg.inv(_OPPONENTS)
_OFFSET = np.array([16.0, 0, 0])
_ENCODED = np.arange(256) / 255
_LINEAR = np.where(_ENCODED > 0.04045, ((_ENCODED + 0.055) / 1.055) ** 2.4, _ENCODED / 12.92)
_KNEE = 6 / 29  # below this, the cube root gives way to a straight line


def from_rgb(rgb: ArrayLike) -> NDArray[np.float64]:
    """(..., 3) sRGB from 0 to 255, to L from 0 to 100 and signed a and b."""
    xyz = _LINEAR.take(np.asarray(rgb, np.uint8)) @ _XYZ.T
    response = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)
    return np.asarray(response @ _OPPONENTS.T - _OFFSET)


def to_rgb(lab: ArrayLike) -> NDArray[np.uint8]:
    """The inverse of `from_rgb`; a colour that no screen shows is clipped."""
    response = (np.asarray(lab) + _OFFSET) @ _FROM_OPPONENTS.T
    xyz = np.where(response > _KNEE, response**3, (response - 4 / 29) * 3 * _KNEE**2)
    linear = np.clip(xyz @ _FROM_XYZ.T, 0, 1)
    encoded = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, linear * 12.92)
    return np.asarray(np.rint(encoded * 255), np.uint8)
