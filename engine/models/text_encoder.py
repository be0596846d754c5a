"""Words to an embedding, without torch."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models.devices import allowed_cores
from shotfind.engine.models.model import Model, blamed_on


class TextEncoder:
    def __init__(self, graphs: Path, tokens: int) -> None:
        import sentencepiece

        self._tokens = tokens
        with ThreadPoolExecutor(1) as beside:  # the tokenizer and the model take about as long to load
            tokenizer = beside.submit(sentencepiece.SentencePieceProcessor, str(graphs / "tokenizer.model"))
            import onnxruntime

            options = onnxruntime.SessionOptions()
            # Optimising and repacking would read every weight, which costs more than they save.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
            options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads sleep between texts
            options.intra_op_num_threads = min(allowed_cores(), 4)
            options.log_severity_level = 3
            self._session = onnxruntime.InferenceSession(graphs / "text.onnx", options)
        self._tokenizer = tokenizer.result()
        self._token_table = np.load(graphs / "tokens.npy", mmap_mode="r")

    def __call__(self, text: str) -> NDArray[np.float32]:
        """A unit vector. A text that is too long for the model is read in equal parts, which are averaged."""
        ids = self._tokenizer.encode(text.lower().encode(errors="replace"))
        if len(ids) < self._tokens:
            return self._read(ids)
        parts = np.array_split(ids, math.ceil(len(ids) / (self._tokens - 1)))
        total = np.sum([self._read(part.tolist()) for part in parts], axis=0)
        return np.asarray(total / np.linalg.norm(total))

    def _read(self, words: list[int]) -> NDArray[np.float32]:
        ids = [*words, self._tokenizer.eos_id()]
        ids += [self._tokenizer.pad_id()] * (self._tokens - len(ids))
        (embeddings,) = self._session.run(None, {"input": self._token_table[None, ids].astype(np.float32)})
        return np.asarray(embeddings[0])


@cache
def text_encoder(model: Model) -> TextEncoder:
    assert model.text, f"{model.name} reads no text"
    with blamed_on(graphs := model.graphs()):
        return TextEncoder(graphs, model.text.tokens)
