"""kitty's graphics protocol, shown through Unicode placeholders: text that Textual and tmux can lay out.

https://sw.kovidgoyal.net/kitty/graphics-protocol/#unicode-placeholders
"""

import io
from base64 import b64encode

from PIL import Image
from rich.segment import Segment

from shotfind.tui.terminal import palette, tmux
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics.cells import Line
from shotfind.tui.terminal.internals import PlaceholderStyle

PLACEHOLDER = "\U0010eeee"
CHUNK = 4096  # base64 characters in one escape sequence, the protocol's limit

# The start of the protocol's table of combining marks, in which the nth mark stands for the number n.
_MARK_RANGES = """
    305 30d-30e 310 312 33d-33f 346 34a-34c 350-352 357 35b 363-36f 483-487 592-595 597-599 59c-5a1 5a8-5a9
    5ab-5ac 5af 5c4 610-617 657-65b 65d-65e 6d6-6dc 6df-6e2 6e4 6e7-6e8 6eb-6ec 730 732-733 735-736 73a 73d
    73f-741 743 745 747 749-74a 7eb-7f1 7f3 816-819 81b-823 825-827 829-82d
"""
MARKS = [chr(code) for span in _MARK_RANGES.split() for code in range(int(span[:3], 16), int(span[-3:], 16) + 1)]
IDS = (len(MARKS) - 1) * (len(palette.COLORS) - palette.FIRST)


def image_id(serial: int) -> int:
    """The low byte is a palette colour and the high byte a mark, so that ids survive 256 colours."""
    low, high = divmod(serial % IDS, len(MARKS) - 1)
    return (high + 1) << 24 | palette.FIRST + low


def placeholders(style: PlaceholderStyle, columns: int, rows: int) -> list[Line]:
    """Each cell names its row and column, so a part can be covered. Past the table of marks, kitty infers them."""
    named = [column + MARKS[style.image >> 24] for column in MARKS[:columns]]
    rest = PLACEHOLDER * (columns - len(named))
    return [[Segment("".join(PLACEHOLDER + row + cell for cell in named) + rest, style)] for row in MARKS[:rows]]


def upload(image: int, picture: Image.Image, columns: int, rows: int, terminal: Terminal) -> str:
    """Sends the picture, inside the sequence since the terminal may be on another machine."""
    data = b64encode(_png(picture, columns, rows, terminal)).decode()
    keys = f"a=T,U=1,f=100,i={image},c={columns},r={rows},"
    return "".join(
        _command(f"{'' if at else keys}m={int(at + CHUNK < len(data))}", data[at : at + CHUNK], terminal)
        for at in range(0, len(data), CHUNK)
    )


def delete(image: int, terminal: Terminal) -> str:
    return _command(f"a=d,d=I,i={image}", "", terminal)


def _command(keys: str, payload: str, terminal: Terminal) -> str:
    sequence = f"\x1b_G{keys},q=2;{payload}\x1b\\"  # q=2: no answer, which the app would read as keys
    return tmux.wrap(sequence) if terminal.tmux else sequence


def _png(picture: Image.Image, columns: int, rows: int, terminal: Terminal) -> bytes:
    """In the cells' aspect, with no more pixels than the cells or the picture have."""
    width, height = columns * terminal.cell_size[0], rows * terminal.cell_size[1]
    scale = min(1, max(picture.width / width, picture.height / height))
    picture = picture.resize((round(width * scale) or 1, round(height * scale) or 1), Image.Resampling.HAMMING)
    if terminal.slow_link:  # a third of the bytes
        picture = palette.adapted(picture, 128)
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=6 if terminal.slow_link else 1)
    return file.getvalue()
