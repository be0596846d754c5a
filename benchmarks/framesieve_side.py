"""framesieve's part in a comparison. The Python that has framesieve runs this file; the others import it.

One process does all the videos, so framesieve pays for its imports once. It writes its index beside each video.
"""

import json
import subprocess
import sys

BEST = 300  # frames; enough to reach ten different shots


def index(python, videos, fps=1.0):
    subprocess.run([python, __file__, "index", str(fps), *videos], check=True, capture_output=True)


def best_frames(python, videos, texts, fps=1.0):
    """For each text, the best frames of all the videos, as paths and times."""
    command = [python, __file__, "rank", str(fps), *videos]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts), stderr=subprocess.DEVNULL, text=True))


def search_command(python, video, text):
    """Without its second, vision-language model."""
    return [python, "-m", "framesieve.cli", "search", video, text, "--no-refine"]


if __name__ == "__main__":
    import framesieve
    import numpy as np
    from framesieve.encoders import SiglipEncoder

    job, fps, videos = sys.argv[1], float(sys.argv[2]), sys.argv[3:]
    if job == "index":
        for video in videos:
            framesieve.index(video, fps=fps)
    else:
        indexes, encoder = [framesieve.load(video, fps=fps) for video in videos], SiglipEncoder()
        frames = [(one.video, time) for one in indexes for time in one.times.tolist()]
        vectors = (encoder.encode_text([text.lower()])[0].numpy() for text in json.load(sys.stdin))
        scores = (np.concatenate([one.score(vector) for one in indexes]) for vector in vectors)
        json.dump([[frames[number] for number in np.argsort(-row)[:BEST]] for row in scores], sys.stdout)
