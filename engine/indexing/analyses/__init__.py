"""One file for each thing that shotfind learns about a video. `indexing/loop.py` lists them."""
