"""Exports a network to ONNX, once. onnxruntime then starts in a tenth of the time that torch needs."""

from __future__ import annotations

import io
import shutil
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from filelock import FileLock

from shotfind.engine.models import int8
from shotfind.engine.models.networks import PICTURE_SIDE, TOKENS, Network
from shotfind.engine.models.towers import TextTower, image_tower


def export(network: Network, weights: Path, folder: Path) -> None:
    """Fill `folder`, which appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.is_dir():
            return
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        _export_image_tower(network, weights, draft)
        if network.reads_text:
            _export_text_tower(network, weights, draft)
        draft.rename(folder)


def _export_image_tower(network: Network, weights: Path, folder: Path) -> None:
    picture = torch.zeros(1, PICTURE_SIDE, PICTURE_SIDE, 3, dtype=torch.uint8)
    graph = _trace(image_tower(network, weights, attention="eager"), picture)
    int8.quantize_encoder(graph)
    onnx.save(graph, folder / "image.onnx")


def _export_text_tower(network: Network, weights: Path, folder: Path) -> None:
    tower = TextTower(weights).eval()
    np.save(folder / "tokens.npy", tower.token_table())
    shutil.copyfile(weights / "tokenizer.model", folder / "tokenizer.model")
    graph = _trace(tower, torch.zeros(1, TOKENS, network.width))
    # Weights in a file of their own are mapped, not read, when a cold search starts.
    onnx.save(graph, folder / "text.onnx", save_as_external_data=True, location="text.weights")


def _trace(tower: torch.nn.Module, example: torch.Tensor) -> onnx.ModelProto:
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(tower, (example,), graph, input_names=["input"], opset_version=20, dynamo=False)  # type: ignore[arg-type]
    return onnx.load_from_string(graph.getvalue())
