"""The text that a browser would show."""

from lxml import etree

BLOCKS = {"p", "div", "br", "hr", "li", "td", "th", "pre", "img", "blockquote", "h1", "h2", "h3", "h4", "h5"}


def parse(html: str) -> etree._Element:
    """Any markup at all, as people paste it in, without scripts, styles and drawings."""
    page = etree.HTML(f"<body>{html}".encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    etree.strip_elements(page, "script", "style", "svg", with_tail=False)
    return page


def shown(page: etree._Element) -> str:
    """The text, with a space around each block and ^ before a superscript."""
    parts = []
    for event, element in etree.iterwalk(page, events=("start", "end", "comment", "pi")):
        gap = " " if element.tag in BLOCKS else "^" if (element.tag, event) == ("sup", "start") else ""
        parts += [gap, (element.text if event == "start" else element.tail) or ""]
    return "".join(parts)
