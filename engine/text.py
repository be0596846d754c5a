"""Text that users write or pipe in: query files, batches and lists of hits."""

import json
import re

from shotfind.engine.errors import ShotfindError


def text_lines(data: bytes) -> list[str]:
    """From UTF-8, UTF-16 or UTF-32, with any system's line ends.

    A code page is not guessed, since a few words are too few to tell it by.
    """
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        number = data[: error.start].count(b"\n") + 1
        raise ShotfindError(f"line {number} is not UTF-8 text: save it as UTF-8") from error
    # Files that were joined may each begin with a byte order mark.
    return [line.lstrip("\ufeff") for line in re.split(r"\r\n?|\n", text)]
