"""Write a model's vectors for subjects.txt and everyday_sentences.txt, so that users need not wait for them.

python -m scripts.sentence_vectors MODEL
"""

import sys

from shotfind.engine.archive.vocabulary import subject_sentences
from shotfind.engine.models.model import DATA, model_named
from shotfind.engine.models.sentences import everyday_sentences, shipped_path, write_vectors

if __name__ == "__main__":
    model = model_named(sys.argv[1])
    wanted = {shipped_path(model, sentences): sentences for sentences in (subject_sentences(), everyday_sentences())}
    for older in set(DATA.glob(f"{model.name}_sentences_*.npy")) - wanted.keys():
        older.unlink()
    for path, sentences in wanted.items():
        if not path.exists():
            write_vectors(model, sentences, path)
