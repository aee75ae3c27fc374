"""Fonts in which Latin and Chinese labels both render."""

import logging
import sys
from contextlib import suppress
from pathlib import Path

from matplotlib import font_manager

CHINESE_FONTS = ["Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"]
CHINESE_FONTS += ["Microsoft YaHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Noto Sans SC", "SimHei"]


def font_families() -> list[str]:
    """A value for matplotlib's `font.family`: the Latin font, then a Chinese one from the environment or system."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # a variable font has no "normal" weight
    for font in Path(sys.prefix, "fonts").glob("NotoSansCJKsc*"):
        with suppress(RuntimeError):  # the FreeType of an older Matplotlib cannot read this variable font
            font_manager.fontManager.addfont(font)
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *[name for name in CHINESE_FONTS if name in installed][:1]]
