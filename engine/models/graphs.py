"""Exports a model to ONNX, once. onnxruntime then starts in a tenth of the time that torch needs."""

from __future__ import annotations

import io
import shutil
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from shotfind.engine.models import int8
from shotfind.engine.models.model import Model, TextInput, convert_once
from shotfind.engine.models.towers import TextTower, image_tower


def export(model: Model, weights: Path, folder: Path) -> None:
    def fill(draft: Path) -> None:
        draft.mkdir()
        _export_image_tower(model, weights, draft)
        if model.text:
            _export_text_tower(model, model.text, weights, draft)

    convert_once(weights, folder, fill)
    for older in set(folder.parent.glob(f"{model.name}-{weights.name}-v*")) - {folder}:
        shutil.rmtree(older, ignore_errors=True)


def _export_image_tower(model: Model, weights: Path, folder: Path) -> None:
    picture = torch.zeros(1, model.picture_side, model.picture_side, 3, dtype=torch.uint8)
    for merging in {False, bool(model.merges)}:
        tower = image_tower(model, weights, "eager", merging)
        onnx.save(_graph(model, tower, picture), folder / model.image_graph(merging))


def _export_text_tower(model: Model, text: TextInput, weights: Path, folder: Path) -> None:
    tower = TextTower(weights).eval()
    np.save(folder / "tokens.npy", tower.token_table())
    shutil.copyfile(weights / text.tokenizer, folder / "tokenizer.model")
    graph = _graph(model, tower, torch.zeros(1, text.tokens, model.width))
    # Weights in a file of their own are mapped, not read, when a cold search starts.
    onnx.save(graph, folder / "text.onnx", save_as_external_data=True, location="text.weights")


def _graph(model: Model, tower: torch.nn.Module, example: torch.Tensor) -> onnx.ModelProto:
    if not model.int8:
        return _trace(tower, example)
    int8.balance(tower)
    graph = _trace(tower, example)
    int8.quantize_encoder(graph)
    return graph


def _trace(tower: torch.nn.Module, example: torch.Tensor) -> onnx.ModelProto:
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(tower, (example,), graph, input_names=["input"], opset_version=20, dynamo=False)  # type: ignore[arg-type]
    return onnx.load_from_string(graph.getvalue())
