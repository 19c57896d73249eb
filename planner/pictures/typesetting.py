"""The width of text in an SVG, which is written with no browser at hand to measure it.

Printable ASCII has the widths of Liberation Sans, which are also Arial's. Other characters get a typical width. Each
line is then drawn with `textLength`, so the viewer measures it in its own font and fits it to the width given here.
"""

import unicodedata
from typing import NamedTuple

from jugplan.pictures.bidi import BEGIN_ISOLATE, END_ISOLATE

# In hundredths of the font size.
_REGULAR = {
    19: "'", 22: "ijl", 26: "|", 28: " !,./:;I[\\]ft", 33: "()-`r{}", 35: '"', 39: "*", 47: "^", 50: "Jcksvxyz",
    56: "#$0123456789?L_abdeghnopqu", 58: "+<=>~", 61: "FTZ", 67: "&ABEKPSVXY", 72: "CDHNRUw", 78: "GOQ", 83: "Mm",
    89: "%", 94: "W", 102: "@",
}  # fmt: skip
_BOLD = {
    24: "'", 28: " ,./I\\ijl|", 33: "!()-:;[]`ft", 39: "*r{}", 47: '"', 50: "z", 56: "#$0123456789J_aceksvxy",
    58: "+<=>^~", 61: "?FLTZbdghnopqu", 67: "EPSVXY", 72: "&ABCDHKNRU", 78: "GOQw", 83: "M", 89: "%m", 94: "W", 98: "@",
}  # fmt: skip
_WIDTHS = {
    bold: {letter: width for width, letters in table.items() for letter in letters}
    for bold, table in [(False, _REGULAR), (True, _BOLD)]
}


class Font(NamedTuple):
    size: int
    bold: bool = False

    @property
    def line_height(self) -> int:
        return round(1.4 * self.size)

    def width(self, text: str) -> float:
        known = _WIDTHS[self.bold]
        return self.size * sum(known.get(letter) or _typical_width(letter) for letter in text) / 100

    def wrapped(self, text: str, room: float) -> list[str]:
        """`text` as lines that fit `room`. A word is broken only if it is longer than a line."""
        lines = [""]
        for word in text.split():
            if lines[-1] and self.width(f"{lines[-1]} {word}") > room:
                lines.append("")
            for letter in f" {word}" if lines[-1] else word:
                if self.width(lines[-1] + letter) > room:
                    lines.append("")
                lines[-1] += letter
        # Each line is drawn separately, so an isolate that is left open must begin again on the next.
        for row in range(len(lines) - 1):
            if lines[row].count(BEGIN_ISOLATE) > lines[row].count(END_ISOLATE):
                lines[row] += END_ISOLATE
                lines[row + 1] = BEGIN_ISOLATE + lines[row + 1]
        return lines


def _typical_width(letter: str) -> int:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):  # Accents and invisible controls.
        return 0
    return 100 if unicodedata.east_asian_width(letter) in ("W", "F") else 58
