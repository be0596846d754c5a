"""Bring HDR and wide-gamut pictures to SDR, so that they match sketches and ordinary footage."""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

from shotfind.engine.media.pictures.framing import Pixels

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
REFERENCE_WHITE = 203  # nits
HLG_PEAK = 1000  # nits
SDR_GAMMA = 2.4
KNEE = 0.75  # of white; brighter light is squeezed into the room that remains
BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def to_sdr(signal: NDArray[np.uint16], transfer: int, wide_gamut: bool) -> Pixels:
    """From 16-bit RGB in the given transfer function (ITU-R BT.2100), with 203 nits as white."""
    light = _light_table(transfer)[signal]
    if transfer == ColorTrc.ARIB_STD_B67:  # HLG codes the scene's light; a display adds a gamma of 1.2
        light *= ((light @ BT2020_LUMINANCE) ** 0.2 * (HLG_PEAK / REFERENCE_WHITE))[..., None]
    if wide_gamut:
        light = np.maximum(cv2.transform(light, BT2020_TO_BT709), 0, dtype=np.float32)
    if transfer in HDR_TRANSFERS:
        light *= _highlight_gain(light)[..., None]
    return (np.minimum(light, 1) ** (1 / SDR_GAMMA) * 255 + 0.5).astype(np.uint8)


def _highlight_gain(light: NDArray[np.float32]) -> NDArray[np.float32]:
    """One gain for all three channels, so that highlights keep their hue."""
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], KNEE))
    excess = (peak - KNEE) / (1 - KNEE)
    return np.asarray((KNEE + (1 - KNEE) * excess / (1 + excess)) / peak, np.float32)


@cache
def _light_table(transfer: int) -> NDArray[np.float32]:
    signal = np.linspace(0, 1, 1 << 16)
    if transfer == ColorTrc.SMPTE2084:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        light = ratio ** (1 / 0.1593017578125) * 10_000 / REFERENCE_WHITE
    elif transfer == ColorTrc.ARIB_STD_B67:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, upper)
    else:
        light = signal**SDR_GAMMA
    return np.asarray(light, np.float32)
