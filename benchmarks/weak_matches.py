"""How often "weak match" is said of things that the films lack, and wrongly of things that they show.

    python benchmarks/weak_matches.py FILMS LIBRARY

Both lists are model-labelled, from contact sheets. Their odd lines chose the threshold; the others are reported.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from shotfind.engine import Filters, Library, Query, Step


def held_out(name):
    return Path(__file__).with_name(name).read_text().splitlines()[1::2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("films")
    parser.add_argument("library", type=Library)
    arguments = parser.parse_args()
    present = [json.loads(line)["text"] for line in held_out("present_things.jsonl")]
    for kind, texts in (("absent", held_out("absent_things.txt")), ("present", present)):
        queries = (Query((Step(text),), filters=Filters(inside=(arguments.films,))) for text in texts)
        flagged = np.mean([arguments.library.search(query, 1).weak for query in queries])
        print(json.dumps({kind: {"queries": len(texts), "flagged": round(flagged, 3)}}))
