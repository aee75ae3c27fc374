"""Plain text from HTML and Markdown."""

import re
from collections.abc import Callable

from lxml import etree
from markdown_it import MarkdownIt

from conceptlink.html import parse, shown

CODE_EDGE = "\ue000"  # a private-use character, so no source holds it
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]


def from_html(html: str, prose: Callable[[str], str] = str) -> str:
    """The text, without pictures. Numbered lists keep their labels, and `prose` rewrites all that is not code."""
    root = parse(html)
    for numbered in root.iter("ol"):
        for number, item in enumerate(numbered.findall("li"), int(numbered.get("start", 1))):
            _wrap(item, f"{_label(number, numbered.get('style', ''))}. ", "")
    for code in root.xpath(".//pre | .//code[not(ancestor::pre)]"):
        _wrap(code, CODE_EDGE, CODE_EDGE)
    parts = shown(root).split(CODE_EDGE)
    parts[::2] = map(prose, parts[::2])
    return "".join(parts)


def from_markdown(markdown: str, emphasis: bool = True) -> str:
    """The text, without pictures or link targets. With `emphasis` off, `*` and `_` are signs and stay."""
    parser = MarkdownIt().enable("table").disable([] if emphasis else "emphasis")
    return from_html(parser.render(markdown))


def one_line(text: str) -> str:
    """The text with single spaces, and without the zero-width ones that formulas leave."""
    return re.sub(r"\s+", " ", text.replace("\u200b", "")).strip()


def _wrap(element: etree._Element, before: str, after: str) -> None:
    element.text = before + (element.text or "")
    element.tail = after + (element.tail or "")


def _label(number: int, style: str) -> str:
    label = str(number)
    if "alpha" in style:
        label = chr(ord("A") + number - 1)
    elif "roman" in style and number <= len(ROMAN):
        label = ROMAN[number - 1]
    return label.lower() if "lower" in style else label
