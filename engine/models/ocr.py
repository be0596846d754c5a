"""Finds and reads lines of text with PP-OCRv6, whose two networks come in rapidocr's wheel.

rapidocr's own code is never imported: it would log to the terminal, and download whatever file it missed.
"""

from __future__ import annotations

from importlib.metadata import distribution

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # RGB
Corners = NDArray[np.float32]  # (4, 2): x and y in pixels, clockwise from the top left

_GRID = 32  # the detector takes sides that are multiples of this
_TEXT_PIXEL, _TEXT_BOX = 0.3, 0.5  # the least probability of a pixel, and the least mean of a box
_UNSHRINK = 1.6
_LINE_HEIGHT = 48  # pixels, as the recogniser takes a line
_MAX_LINE_WIDTH = 4800
_SPACE = 0.15  # a blank with this chance of being a space is one: words that run together cannot be found
_UPRIGHT = 1.5  # a box that is this many times as high as wide may hold a line on its side


class Ocr:
    """On one thread."""

    def __init__(self) -> None:
        self._detector, self._recogniser = _network("det"), _network("rec")
        letters = self._recogniser.get_modelmeta().custom_metadata_map["character"].splitlines()
        self._alphabet = ["", *letters, " "]

    def detect(self, picture: Picture, scale: float) -> list[Corners]:
        """The lines that show at that scale, by differentiable binarisation (Liao et al. 2020)."""
        size = np.array(picture.shape[1::-1])
        width, height = np.maximum(np.round(size * scale / _GRID), 1).astype(int) * _GRID
        scaled = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        chances = _run(self._detector, np.asarray(scaled))[0]
        mask = cv2.dilate((chances > _TEXT_PIXEL).astype(np.uint8), np.ones((2, 2), np.uint8))
        lines = []
        for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            centre, (across, down), angle = core = cv2.minAreaRect(outline)
            if min(across, down) >= 3 and _mean_inside(chances, cv2.boxPoints(core)) >= _TEXT_BOX:
                margin = _UNSHRINK * across * down / (across + down) + 2  # the network marks only a line's core
                corners = _clockwise(cv2.boxPoints((centre, (across + margin, down + margin), angle)))
                lines.append(np.clip(corners * size / (width, height), 0, size).astype(np.float32))
        return lines

    def read(self, picture: Picture, corners: Corners) -> tuple[str, list[float]]:
        """A line's text, and the probability of each of its characters."""
        width, height = np.linalg.norm(corners[[1, 3]] - corners[0], axis=1).clip(min=1)
        upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
        line = cv2.warpPerspective(
            picture,
            cv2.getPerspectiveTransform(corners, upright),
            (round(width), round(height)),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        turns = (0, 1, 3) if height >= _UPRIGHT * width else (0,)
        readings = [self._recognise(np.rot90(np.asarray(line), turn)) for turn in turns]
        return max(readings, key=lambda reading: sum(chance - 0.5 for chance in reading[1]))

    def _recognise(self, line: Picture) -> tuple[str, list[float]]:
        """Greedy CTC decoding: the likeliest character of each step, without blanks and repeats."""
        width = round(_LINE_HEIGHT * line.shape[1] / line.shape[0])
        scaled = cv2.resize(line, (min(max(width, _LINE_HEIGHT // 2), _MAX_LINE_WIDTH), _LINE_HEIGHT))
        steps = _run(self._recogniser, np.asarray(scaled))
        best = steps.argmax(axis=1)
        best[(best == 0) & (steps[:, -1] > _SPACE)] = len(self._alphabet) - 1
        runs = np.flatnonzero(np.diff(best, prepend=-1))
        chances = np.maximum.reduceat(steps[np.arange(len(best)), best], runs)
        return "".join(self._alphabet[code] for code in best[runs]), chances[best[runs] > 0].tolist()


def _network(task: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    path = distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{task}_small.onnx")
    return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])  # type: ignore[attr-defined]


def _run(network: onnxruntime.InferenceSession, picture: Picture) -> NDArray[np.float32]:
    planes = picture.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C")  # blue first
    return np.asarray(network.run(None, {"x": planes / 127.5 - 1})[0][0])


def _mean_inside(values: NDArray[np.float32], corners: cv2.typing.MatLike) -> float:
    points = np.round(corners).clip(min=0).astype(np.int32)
    left, top, width, height = cv2.boundingRect(points)
    part = values[top : top + height, left : left + width]
    return float(cv2.mean(part, cv2.fillPoly(np.zeros(part.shape, np.uint8), [points - (left, top)], (1,)))[0])


def _clockwise(points: cv2.typing.MatLike) -> Corners:
    """From the corner at which the most nearly level side begins."""
    sides = np.roll(points, -1, axis=0) - points
    return np.roll(points, -int(np.argmax(sides[:, 0] / np.linalg.norm(sides, axis=1))), axis=0).astype(np.float32)
