"""Build the vocabulary of visual words: `python scripts/sift_vocabulary.py`.

The photos ship with scikit-image, and each is CC0 or in the public domain. A new vocabulary makes the
texture descriptors of existing libraries meaningless.
"""

from collections.abc import Iterator

import faiss
import numpy as np
from numpy.typing import NDArray
from skimage import color, data

from shotfind.engine.descriptors import sift

SCENES = ["astronaut", "camera", "chelsea", "coffee", "rocket"]
TEXTURES = ["brick", "clock", "grass", "gravel", "hubble_deep_field", "text"]
AXES = 32  # a quarter of the arithmetic of matching all 128
SEED = 0


def crops(name: str, count: int, random: np.random.Generator) -> Iterator[NDArray[np.uint8]]:
    """Parts of a photo at several scales, half of them mirrored."""
    photo = getattr(data, name)()
    photo = color.gray2rgb(photo) if photo.ndim == 2 else photo
    for index in range(count):
        size = (np.array(photo.shape[:2]) * random.uniform(0.3, 1)).astype(int)
        top, left = random.integers(photo.shape[:2] - size + 1)
        part = photo[top : top + size[0], left : left + size[1]]
        yield np.ascontiguousarray(part[:, ::-1] if index % 2 else part)


def main() -> None:
    random = np.random.default_rng(SEED)
    counts = dict.fromkeys(SCENES, 24) | dict.fromkeys(TEXTURES, 4)
    parts = [part for name, count in counts.items() for part in crops(name, count, random)]
    patches = np.concatenate([sift.dense_sift(part) for part in parts])
    projection = np.linalg.eigh(np.cov(patches.T)).eigenvectors[:, -AXES:].astype(np.float32)
    kmeans = faiss.Kmeans(AXES, sift.SHAPE[0], niter=20, seed=SEED)
    kmeans.train(patches @ projection)
    np.savez(sift.VOCABULARY, projection=projection.astype("<f2"), words=kmeans.centroids.astype("<f2"))
    print(f"{sift.SHAPE[0]} words from {len(patches):,} patches: {sift.VOCABULARY}")


if __name__ == "__main__":
    main()
