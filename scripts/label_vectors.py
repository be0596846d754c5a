"""Write the zero-shot ImageNet classifier of a model that reads text: its vector for each of the 1,000 classes.

python -m scripts.label_vectors MODEL
"""

import shutil
import sys

import numpy as np

from shotfind.engine.models.model import model_named
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.models.wordnet import LABELS, label_names

if __name__ == "__main__":
    model = model_named(sys.argv[1])
    if not model.label_vectors.exists():  # the graphs cannot be exported without some
        np.save(model.label_vectors, np.ones((LABELS, model.width), np.float16))
    encode = text_encoder(model)
    vectors = np.stack([encode(f"a photo of a {name}.") for name in label_names()])
    np.save(model.label_vectors, vectors.astype(np.float16))
    shutil.rmtree(model.graphs())  # they hold the vectors from before
