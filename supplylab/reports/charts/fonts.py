"""Fallback fonts for characters that Matplotlib's default font lacks."""

import logging
from dataclasses import replace
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def add_fallback_fonts(figure: Figure) -> set[str]:
    """Give the texts of `figure` installed fonts that have their glyphs. Return the characters that no font has."""
    default_font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    unsupported: set[str] = set()
    for text in figure.findobj(Text):
        characters = (char for char in text.get_text() if char.isprintable() and not char.isascii())
        if missing := frozenset(char for char in characters if not default_font.get_char_index(ord(char))):
            families, uncovered = _select_families(missing)
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
            unsupported |= uncovered
    return unsupported


@cache
def _select_families(characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Return font families, greatest coverage first, and the `characters` that none covers."""
    families = []
    while characters:
        coverage = {
            path: {char for char in characters if font.get_char_index(ord(char))}
            for path, font in _load_system_fonts().items()
        }
        path = max(coverage, key=lambda path: len(coverage[path]), default=None)
        if path is None or not coverage[path]:
            break
        families.append(family := _load_system_fonts()[path].family_name)
        _register_family(family)
        characters -= coverage[path]
    return families, characters


@cache
def _load_system_fonts() -> dict[str, FT2Font]:
    """Scan the font directories, since Matplotlib's font cache omits fonts installed after it was built."""
    fonts = {}
    for path in sorted(font_manager.findSystemFonts()):
        try:
            font = FT2Font(path)
        except OSError, RuntimeError:  # not a readable font
            continue
        # A last-resort font maps every character to a placeholder box.
        if font.scalable and "lastresort" not in font.family_name.lower().replace(" ", ""):
            fonts[path] = font
    return fonts


@cache
def _register_family(family: str) -> None:
    """Add `family` to Matplotlib. Register the nearest weight for a missing one, to avoid a warning."""
    manager = font_manager.fontManager
    for path, font in _load_system_fonts().items():
        if font.family_name == family:
            manager.addfont(path)
    entries = [entry for entry in manager.ttflist if entry.name == family]
    for weight in (font_manager.weight_dict["normal"], font_manager.weight_dict["bold"]):
        nearest = min(entries, key=lambda entry: manager.score_weight(weight, entry.weight))
        if nearest.weight != weight:
            manager.ttflist.append(replace(nearest, weight=weight))


@cache
def warn_missing_font() -> None:
    """Log the warning once per process, not once per chart."""
    logging.getLogger(__name__).warning(
        "No installed font has all the characters of the ids and names, so PNG charts show boxes instead. "
        "Install Noto Sans CJK for Chinese, Japanese or Korean (`apt install fonts-noto-cjk`), "
        "or the Noto font of another script (`fonts-noto-core`)."
    )
