"""Text as cached bitmaps. No character has a special meaning."""

from bisect import bisect_right
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from lmdiag_steps.plots import style

_LONGEST = 400  # characters; more than any figure has room for


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    # matplotlib's own copy of DejaVu is the same on every machine. Importing matplotlib to ask for it takes 0.1 s.
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    path = Path(spec.origin).parent / "mpl-data/fonts/ttf" / f"DejaVuSans{'-Bold' if bold else ''}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text[:_LONGEST])


@lru_cache(4096)
def width(text: str, size: int = style.FONT, bold: bool = False) -> int:
    return round(_font(size, bold).getlength(_one_line(text))) + 1


@lru_cache(2048)
def bitmap(text: str, size: int = style.FONT, bold: bool = False) -> NDArray[np.uint8]:
    """How much of each pixel the text covers, out of 255."""
    font = _font(size, bold)
    image = Image.new("L", (width(text, size, bold), sum(font.getmetrics())))
    ImageDraw.Draw(image).text((0, 0), _one_line(text), 255, font)
    return np.asarray(image)


@lru_cache(256)
def halo(text: str, size: int) -> NDArray[np.uint8]:
    """The text a pixel thicker, to lay under it in white where it crosses marks."""
    thicker = np.asarray(Image.fromarray(bitmap(text, size)).filter(ImageFilter.MaxFilter(3)))
    return thicker.clip(max=85) * np.uint8(3)


def shorten(text: str, room: float, size: int = style.FONT, bold: bool = False) -> str:
    """Cut from the middle, since long names tend to differ at their ends, where units stand too."""
    if width(text, size, bold) <= room:
        return text

    def keeping(count: int) -> str:
        return text[: count - count * 2 // 5].rstrip() + "…" + text[len(text) - count * 2 // 5 :].lstrip()

    fitting = bisect_right(range(min(len(text), _LONGEST)), room, key=lambda count: width(keeping(count), size, bold))
    return keeping(max(fitting - 1, 0))


def wrap(text: str, room: float, size: int = style.FONT, bold: bool = False) -> list[str]:
    if text and width(text, size, bold) <= room:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and width(f"{lines[-1]} {word}", size, bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(shorten(word, room, size, bold))
    return lines


def two_lines(text: str, room: float) -> list[str]:
    """One line or none, where that is enough."""
    lines = wrap(text[:_LONGEST], room)
    return lines if len(lines) <= 2 else [lines[0], shorten(" ".join(lines[1:]), room)]


def number(value: float, digits: int = 3) -> str:
    """A short form, with a real minus sign."""
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if exponent and 0 <= int(exponent) < 7:
        mantissa, exponent = f"{float(f'{mantissa}e{exponent}'):.0f}", ""
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")
