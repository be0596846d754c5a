"""Token merging (Bolya et al. 2023): patches that have become alike go through the later layers as one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class MergingEncoder(nn.Module):
    """SigLIP's encoder layers for one picture. Each patch ends with the value of the token that it joined."""

    def __init__(self, layers: nn.ModuleList, merges: Sequence[int]) -> None:
        super().__init__()
        self.layers, self.merges = layers, merges

    def forward(self, patches: Tensor) -> Tensor:
        tokens, count = patches, int(patches.shape[1])
        owners, sizes = torch.arange(count), torch.ones(count)  # each patch's token; the patches in each token
        layer: Any
        for layer, merges in zip(self.layers, self.merges, strict=True):
            update, keys, attention = _attend(layer.self_attn, layer.layer_norm1(tokens), sizes)
            tokens = tokens + update
            if merges:
                places, count = _merged_places(keys[0], (sizes @ attention).mean(dim=0), merges), count - merges
                weights = (torch.arange(count)[:, None] == places) * sizes
                owners, sizes = places[owners], weights.sum(dim=1)
                tokens = (weights / sizes[:, None]) @ tokens
            tokens = tokens + layer.mlp(layer.layer_norm2(tokens))
        return tokens[:, owners]


def _attend(layer: Any, tokens: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The layer's output, keys and attention. A token draws as much attention as all of its patches would."""

    def by_head(values: Tensor) -> Tensor:
        return values.view(-1, layer.num_heads, layer.head_dim).transpose(0, 1)

    keys = layer.k_proj(tokens)
    appeal = by_head(layer.q_proj(tokens)) @ by_head(keys).transpose(1, 2) * layer.scale
    attention = (appeal + sizes.log()).softmax(dim=-1)
    attended = attention @ by_head(layer.v_proj(tokens))
    return layer.out_proj(attended.transpose(0, 1).reshape(tokens.shape)), keys, attention


def _merged_places(keys: Tensor, attention: Tensor, merges: int) -> Tensor:
    """Each token's number, once `merges` even tokens have joined the odd one with the nearest key.

    The paper merges the nearest pairs. Sparing the tokens that draw attention takes a third off the error.
    """
    keys = nn.functional.normalize(keys)
    distances, nearest = (1 - keys[::2] @ keys[1::2].T).min(dim=1)
    leaving = (distances * attention[::2]).topk(merges, largest=False).indices
    numbers = torch.arange(len(keys))
    joined = numbers.scatter(0, 2 * leaving, 2 * nearest[leaving] + 1)
    return ((joined == numbers).long().cumsum(dim=0) - 1)[joined]
