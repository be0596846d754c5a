"""Write a model's vectors for the everyday subjects in subjects.txt, so that users need not wait for them.

python -m scripts.subject_vectors MODEL
"""

import sys

from shotfind.engine.archive.vocabulary import shipped_vectors, write_vectors
from shotfind.engine.models.model import model_named

if __name__ == "__main__":
    model = model_named(sys.argv[1])
    path = shipped_vectors(model)
    for older in path.parent.glob(f"{model.name}_subjects_*.npy"):
        older.unlink()
    write_vectors(model, path)
