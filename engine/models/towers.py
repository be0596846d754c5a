"""The models as torch modules. GPUs run these; CPUs run the graphs exported from them."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from shotfind.engine import zones
from shotfind.engine.models.model import Model
from shotfind.engine.models.token_merging import MergingEncoder

_ZONE_SHARPNESS = 0.35  # of the attention within a zone, which would otherwise rest on a few patches


class ImageTower(nn.Module):
    """uint8 pictures (n, side, side, 3) to the three parts of `Encoded`. The body gives the frame, then its zones."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, body: nn.Module, classifier: nn.Module, mean: Any, deviation: Any) -> None:
        super().__init__()
        self.body, self.classifier = body, classifier
        self.register_buffer("mean", 255 * torch.tensor(mean))
        self.register_buffer("deviation", 255 * torch.tensor(deviation))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.body(((pictures.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)).float()
        with torch.autocast(features.device.type, enabled=False):
            units = nn.functional.normalize(features, dim=-1)
            return units[:, 0], self.classifier(features[:, 0]).softmax(dim=1), units[:, 1:]


class TextTower(nn.Module):
    """Token vectors (1, tokens, width) to a unit embedding. The large token table stays outside the graph."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.text = _siglip(weights, "eager").text_model
        # Only the last token's output is used, so the last layer spares itself the others.
        self.text.encoder.layers[-1].mlp.register_forward_pre_hook(lambda _, inputs: inputs[0][:, -1:])

    def token_table(self) -> np.ndarray:
        return np.asarray(self.text.embeddings.token_embedding.weight.detach().half().numpy())

    def forward(self, tokens: Tensor) -> Tensor:
        hidden = self.text.encoder(tokens + self.text.embeddings.position_embedding.weight).last_hidden_state
        return nn.functional.normalize(self.text.head(self.text.final_layer_norm(hidden[:, -1])))


class _SiglipBody(nn.Module):
    """SigLIP pools its patches with one attention layer. A zone is that layer again, shown only the zone's patches."""

    mask: Tensor
    sharpness: Tensor

    def __init__(self, vision: Any, merges: Sequence[int] = ()) -> None:
        super().__init__()
        self.vision, self.merges = vision, merges
        self.encoder = MergingEncoder(vision.encoder.layers, merges) if merges else vision.encoder
        self.register_buffer("mask", _frame_and_zones(vision.config.image_size // vision.config.patch_size).log())
        self.register_buffer("sharpness", torch.tensor([1.0] + [_ZONE_SHARPNESS] * len(zones.ZONES))[:, None])

    def forward(self, pixels: Tensor) -> Tensor:
        head, encoded = self.vision.head, self.encoder(self.vision.embeddings(pixels))
        patches = self.vision.post_layernorm(encoded if self.merges else encoded.last_hidden_state)
        attention = head.attention
        # With only one query, it is cheaper to project that and the pooled patches than every patch.
        to_query, to_keys, to_values = attention.in_proj_weight.view(3, attention.num_heads, attention.head_dim, -1)
        query_bias, _, value_bias = attention.in_proj_bias.view(3, attention.num_heads, 1, -1)
        query = (head.probe @ to_query.transpose(1, 2) + query_bias) @ to_keys * attention.head_dim**-0.5
        appeal = query @ patches[:, None].transpose(2, 3)  # (n, heads, 1, patches)
        attended = (appeal * self.sharpness + self.mask).softmax(dim=-1) @ patches[:, None]
        pooled = attention.out_proj((attended @ to_values.transpose(1, 2) + value_bias).transpose(1, 2).flatten(2))
        return nn.functional.normalize((pooled + head.mlp(head.layernorm(pooled))).float(), dim=-1)


class _ResnetBody(nn.Module):
    """A zone is the mean of its part of the last feature map."""

    shares: Tensor

    def __init__(self, resnet: nn.Module, picture_side: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(*list(resnet.children())[:-2])
        self.register_buffer("shares", nn.functional.normalize(_frame_and_zones(math.ceil(picture_side / 32)), p=1))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.shares @ torch.flatten(self.convolutions(pixels), 2).transpose(1, 2)


def _frame_and_zones(side: int) -> Tensor:
    return torch.cat([torch.ones(1, side * side), torch.from_numpy(zones.coverage(side))])


def precision(device: str) -> torch.autocast:
    """A context in which `device` computes in the quickest type that its hardware has.

    bfloat16 came with compute capability 8. T4, V100 and RTX 20 cards have 7: they emulate it slowly, though torch
    reports it as supported, and are quick at float16. Older cards, Apple's GPUs and CPUs stay with float32.
    """
    kind = torch.device(device).type
    capability = torch.cuda.get_device_capability(device)[0] if kind == "cuda" else 0
    return torch.autocast(kind, torch.float16 if capability == 7 else torch.bfloat16, enabled=capability >= 7)


def image_tower(model: Model, weights: Path, attention: str = "sdpa", merging: bool = False) -> ImageTower:
    """A tower that merges tokens takes one picture at a time."""
    if model.loader == "resnet":
        return _resnet_tower(model, weights).eval()
    return _siglip_tower(model, weights, attention, model.merges if merging else ()).eval()


def _siglip_tower(model: Model, weights: Path, attention: str, merges: Sequence[int]) -> ImageTower:
    siglip = _siglip(weights, attention)
    labels = nn.functional.normalize(torch.from_numpy(np.load(model.label_vectors)).float())
    zero_shot = nn.Linear(model.width, len(labels), bias=False)
    zero_shot.weight.data = siglip.logit_scale.detach().exp() * labels
    return ImageTower(_SiglipBody(siglip.vision_model, merges), zero_shot, 0.5, 0.5)


def _resnet_tower(model: Model, weights: Path) -> ImageTower:
    import torchvision
    from safetensors.torch import load_file

    resnet = torchvision.models.get_model(json.loads((weights / "config.json").read_bytes())["architecture"])
    resnet.load_state_dict(load_file(weights / "model.safetensors"))
    return ImageTower(_ResnetBody(resnet, model.picture_side), resnet.fc, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


def _siglip(weights: Path, attention: str) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.SiglipModel.from_pretrained(weights, attn_implementation=attention).eval()
