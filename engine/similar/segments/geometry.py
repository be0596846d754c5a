"""Lays one picture over another, and measures how much of their detail then agrees.

Descriptors find pictures that look alike. Only the pixels tell a copy from another take, another title card
or another moment of one scene, and they do so whatever the model and the rest of the library.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from shotfind.engine.similar.space import Floats

Transform = NDArray[np.float32]  # (2, 3), from a pixel of the copy to that of its source

AREA = 160 * 90  # pixels; every picture is scaled to this, at which a title's letters still differ
ZOOMS = 1.1 ** np.arange(-3, 6)  # at 1, the copy is the largest piece of its shape that the source holds
FAINT = 0.3  # the coarse correlation below which no transform is worth refining
MISSING_INK = 0.33  # a still picture that lacks more of its source's is another slide
_COARSE = 5  # pixels to one, for the search
_SLACK = 2  # coarse pixels by which a copy may reach beyond its source
_SKEW = 0.1  # a hand-held camera turns this far in the half second between a frame and its key-frame
_NOISE = 4.0  # grey levels; weaker detail is compression
_OVERLAY = 0.02  # how much it counts that the copy has detail, such as a logo, where the source has none
_INK = 12  # grey levels; the step at a letter's edge, at least
_COVER = 25  # grey levels by which a logo changes the brightness around it


class Picture:
    def __init__(self, grey: NDArray[np.uint8], size: tuple[int, int] | None = None) -> None:
        scale = (AREA / grey.size) ** 0.5
        height, width = (max(4 * _COARSE, round(side * scale)) for side in grey.shape)
        self.size = size or (width, height)
        self.original = grey
        self.grey = resized(grey, self.size)
        self._shapes: dict[tuple[int, int], Floats] = {}

    @cached_property
    def edges(self) -> Floats:
        return _edges(self.grey)[0]

    @cached_property
    def blobs(self) -> Floats:
        return _coarse_blobs(self.grey)

    def shapes(self, size: tuple[int, int]) -> Floats:
        """Its blobs on a grid of that size, as a unit vector."""
        if size not in self._shapes:
            blobs = _blobs(resized(self.grey, size)).reshape(1, -1)
            self._shapes[size] = (blobs / _lengths(blobs))[0]
        return self._shapes[size]

    def warped(self, transform: Transform, size: tuple[int, int]) -> Picture:
        """As a copy of that size shows it."""
        return Picture(np.rint(_warped(self.grey, transform, size)[0]).astype(np.uint8), size)

    def doubled(self) -> Floats:
        """At twice the size, which is about a thumbnail's."""
        return resized(self.original, (2 * self.size[0], 2 * self.size[1]))

    def doubled_as(self, transform: Transform, size: tuple[int, int]) -> tuple[Floats, Floats]:
        """As a copy of that size shows it when doubled, and 1 where it reaches."""
        doubled = np.column_stack([transform[:, :2], 2 * transform[:, 2] + (1 - transform[:, :2].sum(axis=1)) / 2])
        return _warped(self.doubled(), doubled, (2 * size[0], 2 * size[1]))


def shapes(pictures: Sequence[Picture], size: tuple[int, int]) -> Floats:
    """(pictures, cells): unit vectors of light and dark, whose products are correlations."""
    return np.array([picture.shapes(size) for picture in pictures])


def decode_grey(jpeg: bytes) -> NDArray[np.uint8]:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def register(copies: Sequence[Picture], source: Picture) -> Transform | None:
    """How `source` was cropped, scaled and perhaps mirrored to give the one of `copies` that is most like it."""
    width, height = copies[0].size
    columns, rows = width // _COARSE, height // _COARSE
    coarse = np.array([copy.blobs for copy in copies])
    templates = np.concatenate([coarse, coarse[..., ::-1]]).reshape(2 * len(copies), -1)
    templates /= _lengths(templates)
    best, found = FAINT, None
    for size in _zoomed_sizes(source.size, (columns, rows)):
        beside, above = _SLACK + max(0, columns - size[0]), _SLACK + max(0, rows - size[1])
        blobs = _blobs(resized(source.grey, size))
        padded = cv2.copyMakeBorder(blobs, above, above, beside, beside, cv2.BORDER_CONSTANT)
        windows = sliding_window_view(padded, (rows, columns))
        flat = windows.reshape(-1, rows * columns)
        scores = flat @ templates.T / _lengths(flat)
        if scores.max() > best:
            top, left, template = np.unravel_index(scores.argmax(), (*windows.shape[:2], len(templates)))
            best, found = scores.max(), (int(template), size, np.array([left - beside, top - above]))
    if found is None:
        return None
    chosen, size, corner = found
    mirrored, copy = divmod(chosen, len(copies))
    step = np.divide(source.size, size)  # pixels of the source to a coarse one
    scale = step * (columns / width, rows / height)
    transform = np.column_stack([np.diag(scale), corner * step + (scale - 1) / 2]).astype(np.float32)
    if mirrored:
        transform = transform @ np.array([[-1, 0, width - 1], [0, 1, 0], [0, 0, 1]], np.float32)
    return refined(copies[copy], source, transform)


def same_zoom(one: Transform, other: Transform) -> bool:
    """Whether they differ by little more than a shift."""
    return bool(np.abs(one[:, :2] - other[:, :2]).max() <= 2 * _SKEW * abs(other[1, 1]))


def refined(copy: Picture, source: Picture, transform: Transform) -> Transform:
    """To a fraction of a pixel, at a quarter of the size and then at half (Evangelidis and Psarakis's ECC)."""
    halves = [cv2.pyrDown(picture.grey) for picture in (copy, source)]
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 2e-4
    for share, (ours, theirs) in ((0.25, [cv2.pyrDown(half) for half in halves]), (0.5, halves)):
        shrink = np.array([1, 1, share], np.float32)
        with suppress(cv2.error):  # it did not converge
            fit, better = cv2.findTransformECC(  # type: ignore[call-overload]  # its stub wants a mask
                _blobs(ours), _blobs(theirs), transform * shrink, cv2.MOTION_AFFINE, stop, None, 1
            )
            (x_scale, x_skew, _), (y_skew, y_scale, _) = np.abs(better)
            if max(x_skew, y_skew) <= _SKEW * min(x_scale, y_scale):  # another take is also turned or skewed
                transform = np.asarray(better / shrink, np.float32)
            if fit < FAINT:
                break
    return transform


def agreements(copies: Sequence[Picture], sources: Sequence[Picture], transform: Transform) -> Floats:
    """(copies, sources): the correlation of their edges, up to 1.

    It is the lower of those across and down, since any two lines of text agree in their tops and bottoms.
    """
    laid = [_laid_over(source, transform, copies[0].size) for source in sources]
    theirs = np.stack([edges for edges, _ in laid], axis=2)  # (2, pixels, sources)
    weights = np.stack([weight for _, weight in laid], axis=1)
    ours = np.stack([copy.edges for copy in copies], axis=1)  # (2, copies, pixels)
    weighted = theirs * weights
    energies = (np.square(ours) @ weights) * np.einsum("dps,dps->ds", weighted, theirs)[:, None]
    return np.asarray((ours @ weighted / np.sqrt(energies + 1)).min(axis=0))


def resemblances(copies: Sequence[Picture], sources: Sequence[Picture], transform: Transform) -> Floats:
    """(copies, sources): the correlation of their coarse shapes, which lasts through a moment of a fast pan."""
    ours = np.array([copy.blobs.ravel() for copy in copies])
    theirs = np.array([_coarse_blobs(_warped(one.grey, transform, copies[0].size)[0]).ravel() for one in sources])
    return np.asarray((ours / _lengths(ours)) @ (theirs / _lengths(theirs)).T)


def missing_ink(copy: Picture, source: Picture, transform: Transform) -> float:
    """The share of the source's sharpest detail that the copy lacks where no logo or caption covers it.

    Slides of one design agree in nearly everything, but at twice the size each lacks the other's letters.
    """
    ours, (theirs, inside) = copy.doubled(), source.doubled_as(transform, copy.size)
    our_steps, their_steps = gradient(ours, 1, 0), gradient(theirs, 1, 0)
    products = our_steps * their_steps, our_steps**2, their_steps**2
    shared, our_energy, their_energy = (cv2.blur(product, (7, 7)) for product in products)
    ink = (inside > 0.99) & ~covered(ours, theirs) & (their_energy > _INK**2)
    missing = ink & (shared <= np.sqrt(np.abs(our_energy * their_energy)) / 2)
    return float(missing.sum() / (ink.sum() + 20))  # a few pixels prove nothing


def covered(ours: Floats, theirs: Floats) -> NDArray[np.bool_]:
    """Where a logo or a caption's box lies over one of them."""
    gain = np.median(ours + 10) / np.median(theirs + 10)
    backgrounds = [cv2.medianBlur(grey.clip(0, 255).astype(np.uint8), 15) for grey in (ours, gain * theirs)]
    return np.asarray(cv2.dilate(cv2.absdiff(*backgrounds), np.ones((9, 9), np.uint8)) > _COVER)


def likeness(one: Picture, other: Picture) -> float:
    """The agreement of two frames of one video, once a pan or a scroll is undone."""
    shift, _ = cv2.phaseCorrelate(_blobs(cv2.pyrDown(one.grey)), _blobs(cv2.pyrDown(other.grey)))
    transform = np.column_stack([np.eye(2), np.multiply(shift, 2)]).astype(np.float32)
    in_place = np.vdot(one.edges, other.edges) / (np.linalg.norm(one.edges) * np.linalg.norm(other.edges) + 1)
    return max(float(in_place), float(agreements([one], [other], transform)[0, 0]))


def blurriness(picture: Picture) -> float:
    """How well a picture agrees with itself when laid wrongly, as a blur does with any other."""
    aside = np.array([[1, 0, 4], [0, 1, 4]], np.float32)
    return float(agreements([picture], [picture], aside)[0, 0])


def _laid_over(source: Picture, transform: Transform, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """The source's edges where the copy would show them, and how much each pixel counts."""
    grey, inside = _warped(source.grey, transform, size)
    edges, busy = _edges(grey)
    return edges, (busy + _OVERLAY) * inside.ravel()


def _warped(grey: Floats, transform: Transform, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """As the copy would show it, and 1 where it reaches."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(grey, transform, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones_like(grey), transform, size, flags=flags)
    return np.asarray(warped, np.float32), np.asarray(inside, np.float32)


def _zoomed_sizes(source: tuple[int, int], copy: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """A copy of another shape was cut from its source, or else stretched."""
    stretch = np.divide(copy, source)
    fits = [np.full(2, stretch.max())] + [stretch] * bool(stretch.max() > 1.1 * stretch.min())
    for fit, zoom in product(fits, ZOOMS):
        width, height = np.rint(fit * zoom * source).astype(int).tolist()
        yield width, height


def _edges(grey: cv2.typing.MatLike) -> tuple[Floats, Floats]:
    """(2, pixels): gradients across and down, at an even contrast. Also how far each pixel is from flat, 0 to 1."""
    across, down = gradient(grey, 1, 0), gradient(grey, 0, 1)
    energy = cv2.blur(across * across + down * down, (11, 11))
    contrast = energy + _NOISE**2
    edges = np.stack([across, down]) / np.sqrt(contrast)
    return edges.reshape(2, -1), np.asarray(energy / contrast, np.float32).ravel()


def gradient(grey: cv2.typing.MatLike, across: int, down: int) -> Floats:
    return np.asarray(cv2.Sobel(cv2.GaussianBlur(grey, (5, 5), 0.8), cv2.CV_32F, across, down, scale=1 / 4), np.float32)


def _blobs(grey: cv2.typing.MatLike) -> Floats:
    """Light and dark against the surroundings, at an even contrast. Unlike edges, they bear a small shift."""
    blobs = cv2.GaussianBlur(grey, (3, 3), 0.7) - cv2.GaussianBlur(grey, (11, 11), 2.5)
    return np.asarray(blobs / np.sqrt(cv2.blur(blobs * blobs, (7, 7)) + _NOISE**2), np.float32)


def _coarse_blobs(grey: Floats) -> Floats:
    return _blobs(resized(grey, (grey.shape[1] // _COARSE, grey.shape[0] // _COARSE)))


def resized(grey: cv2.typing.MatLike, size: tuple[int, int]) -> Floats:
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.float32)


def _lengths(vectors: NDArray[Any]) -> Floats:
    """(vectors, 1), never 0."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1)[:, None])
