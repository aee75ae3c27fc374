"""XML from a user, parsed without fetching or expanding anything."""

from lxml import etree

from conceptlink.errors import InputError


def parse_xml(data: bytes, place: str) -> etree._Element:
    """The outermost element."""
    # A picture is one text node, which may be larger than the parser's usual limit.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False, huge_tree=True)
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{place} is not well-formed XML ({error.msg}): export it again") from error
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise InputError(f"{place} declares XML entities, which are never expanded: export it again")
    return root


def text_at(element: etree._Element, path: str) -> str:
    """All the text in the first element at `path`, if there is one."""
    found = element.find(path)
    return "" if found is None else str(found.xpath("string()")).strip()
