"""The networks as torch modules. GPUs run these; CPUs run the graphs exported from them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from shotfind.engine.models.networks import Network

# The text tower's vectors for the 1,000 ImageNet classes, from scripts/label_vectors.py.
LABEL_VECTORS = Path(__file__).with_name("siglip2_labels.npy")
SIGLIP_LOGIT_SCALE = 112.67


class ImageTower(nn.Module):
    """uint8 pictures (n, 224, 224, 3) to unit embeddings (n, width) and ImageNet probabilities (n, 1000)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, body: nn.Module, classifier: nn.Module, mean: Any, deviation: Any) -> None:
        super().__init__()
        self.body, self.classifier = body, classifier
        self.register_buffer("mean", 255 * torch.tensor(mean))
        self.register_buffer("deviation", 255 * torch.tensor(deviation))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(((pictures.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)).float()
        with torch.autocast(features.device.type, enabled=False):
            return nn.functional.normalize(features), self.classifier(features).softmax(dim=1)


class TextTower(nn.Module):
    """Token vectors (1, 64, 768) to a unit embedding. The 256,000-row token table stays outside the graph."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.text = _siglip(weights, "eager").text_model

    def token_table(self) -> np.ndarray:
        return np.asarray(self.text.embeddings.token_embedding.weight.detach().half().numpy())

    def forward(self, tokens: Tensor) -> Tensor:
        placed = tokens + self.text.embeddings.position_embedding.weight
        hidden = self.text.encoder(inputs_embeds=placed).last_hidden_state
        return nn.functional.normalize(self.text.head(self.text.final_layer_norm(hidden[:, -1])))


class _SiglipBody(nn.Module):
    def __init__(self, weights: Path, attention: str) -> None:
        super().__init__()
        self.vision = _siglip(weights, attention).vision_model

    def forward(self, pixels: Tensor) -> Tensor:
        return nn.functional.normalize(self.vision(pixel_values=pixels).pooler_output.float())


def image_tower(network: Network, weights: Path, attention: str = "sdpa") -> ImageTower:
    if network.name == "siglip2":
        zero_shot = nn.Linear(network.width, 1000, bias=False)
        labels = nn.functional.normalize(torch.from_numpy(np.load(LABEL_VECTORS)).float())
        zero_shot.weight.data = SIGLIP_LOGIT_SCALE * labels
        return ImageTower(_SiglipBody(weights, attention), zero_shot, 0.5, 0.5).eval()

    import torchvision
    from safetensors.torch import load_file

    resnet = torchvision.models.get_model(network.name)
    resnet.load_state_dict(load_file(weights / "model.safetensors"))
    classifier, resnet.fc = resnet.fc, nn.Identity()
    return ImageTower(resnet, classifier, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)).eval()


def _siglip(weights: Path, attention: str) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.SiglipModel.from_pretrained(weights, attn_implementation=attention).eval()
