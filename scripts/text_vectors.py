"""Write the vectors that ship for a model that reads text: of ImageNet's labels, subjects and everyday sentences.

python -m scripts.text_vectors MODEL
"""

import shutil
import sys

import numpy as np

from shotfind.engine.archive.vocabulary import subject_sentences
from shotfind.engine.models.model import DATA, model_named
from shotfind.engine.models.sentences import everyday_sentences, shipped_path, write_vectors
from shotfind.engine.models.wordnet import LABELS, label_names

if __name__ == "__main__":
    model = model_named(sys.argv[1])
    if not model.label_vectors.exists():
        # The labels are part of the picture's graph, which is exported along with the text's: first with stand-ins.
        np.save(model.label_vectors, np.ones((LABELS, model.width), np.float16))
        write_vectors(model, [f"a photo of a {name}." for name in label_names()], model.label_vectors)
        shutil.rmtree(model.graphs())
    wanted = {shipped_path(model, sentences): sentences for sentences in (subject_sentences(), everyday_sentences())}
    for older in set(DATA.glob(f"{model.name}_sentences_*.npy")) - wanted.keys():
        older.unlink()
    for path, sentences in wanted.items():
        if not path.exists():
            write_vectors(model, sentences, path)
