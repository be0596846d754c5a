"""Write SigLIP 2's zero-shot ImageNet classifier: its text vector for each of the 1,000 classes.

python -m scripts.label_vectors
"""

import numpy as np

from shotfind.engine.models.networks import NETWORKS
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.models.towers import LABEL_VECTORS
from shotfind.engine.models.wordnet import label_names

if __name__ == "__main__":
    encode = text_encoder(NETWORKS["siglip2"])
    vectors = np.stack([encode(f"a photo of a {name}.") for name in label_names()])
    np.save(LABEL_VECTORS, vectors.astype(np.float16))
