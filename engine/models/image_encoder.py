"""Pictures to embeddings and ImageNet probabilities."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models.model import Model, blamed_on

Pictures = NDArray[np.uint8]  # (n, side, side, 3): see `squash`


class Encoded(NamedTuple):
    embeddings: NDArray[np.float32]  # (n, width), of unit length
    probabilities: NDArray[np.float32]  # (n, 1000)
    zones: NDArray[np.float32]  # (n, zones, width), of unit length


class ImageEncoder(Protocol):
    def __call__(self, pictures: Pictures, quick: bool = False) -> Encoded:
        """A quick look may be less exact."""


class CpuEncoder:
    """One picture a thread: that scales best, and a result never depends on what else is in the batch."""

    def __init__(self, model: Model, threads: int) -> None:
        self._model, self._threads = model, ThreadPoolExecutor(threads)
        _session(model, model.image_graph(quick=False))

    def __call__(self, pictures: Pictures, quick: bool = False) -> Encoded:
        session = _session(self._model, self._model.image_graph(quick))
        return _joined(self._threads.map(lambda one: session.run(None, {"input": one[None]}), pictures))


@cache
def _session(model: Model, graph: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    with blamed_on(graphs := model.graphs()):
        return onnxruntime.InferenceSession(graphs / graph, options)


class TorchEncoder:
    """Whole batches, in 16 bits where the device is quick at them. A batch that does not fit in memory is halved."""

    def __init__(self, model: Model, device: str) -> None:
        from shotfind.engine.models.towers import image_tower

        self._device = device
        self._tower = image_tower(model, model.weights())

    def __call__(self, pictures: Pictures, quick: bool = False) -> Encoded:
        import torch

        from shotfind.engine.models.towers import precision

        try:
            with torch.inference_mode(), precision(self._device):
                tower = self._tower.to(self._device)
                outputs = tower(torch.from_numpy(pictures).to(self._device))
            if not all(output.isfinite().all() for output in outputs):  # float16 can overflow; the CPU then takes over
                raise FloatingPointError(f"the model gave a result that is not a number on {self._device}")
            return Encoded(*(output.cpu().numpy() for output in outputs))
        except RuntimeError as error:  # CUDA and MPS report a full memory by several subclasses
            if "out of memory" not in str(error):
                raise
            if len(pictures) == 1:
                raise ShotfindError(
                    f"{self._device} is out of memory: choose another with --device, or use --device cpu"
                ) from error
        return _joined(map(self, np.array_split(pictures, 2)))


def _joined(batches: Iterable[Sequence[NDArray[np.float32]]]) -> Encoded:
    return Encoded(*map(np.concatenate, zip(*batches, strict=True)))


@cache
def image_encoder(model: Model, device: str = "cpu", threads: int = 1) -> ImageEncoder:
    return CpuEncoder(model, threads) if device == "cpu" else TorchEncoder(model, device)


def squash(picture: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """The whole picture as a square of `side` pixels, uncropped, as SigLIP 2 saw pictures in training."""
    from PIL import Image

    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BILINEAR))
