"""How many times over a new video is read while it is indexed. It needs strace.

    python benchmarks/bytes_read.py VIDEO...

Every read counts, also one that the page cache answers, so a NAS sees no more than this.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from peer import SHOTFIND


def times_read(video, work, options):
    trace = ["strace", "-ff", "--seccomp-bpf", "-e", "trace=read,pread64", "-s", "0", "-P", video, "-o", work / "trace"]
    index = ["index", video, "--model", "resnet18", "--library", work / "library", *options]
    subprocess.run([*trace, *SHOTFIND, *index], check=True, capture_output=True)
    counts = (re.findall(r"= (\d+)$", log.read_text(), re.MULTILINE) for log in work.glob("trace.*"))
    return sum(int(count) for some in counts for count in some) / video.stat().st_size


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", type=Path, nargs="+")
    arguments, options = parser.parse_known_args()
    for video in arguments.videos:
        with tempfile.TemporaryDirectory() as temporary:
            times = times_read(video.resolve(), Path(temporary), options)
        print(json.dumps({"video": video.name, "mb": round(video.stat().st_size / 1e6, 1), "read": round(times, 2)}))
