"""Moodle XML: its questions as a bank, and the same file with tags added."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Sequence
from pathlib import Path

from lxml import etree

from conceptlink.errors import InputError
from conceptlink.formats import limits
from conceptlink.formats.names import Names, fold, fold_all, tidy
from conceptlink.formats.sheet import Exercise, Sheet
from conceptlink.html import parse, shown

NOT_EXERCISES = {"category", "description"}
WITH_OPTIONS = {"multichoice", "multichoiceset", "oumultiresponse"}
PREDICTED = " conceptlink predicted "
"""Starts the comment that marks a question's tags as ours, so that they are never read back as the teacher's."""


def moodle_tag(concept: str) -> str:
    """The name as Moodle would keep it."""
    return tidy(re.sub("[<>`]", "", concept))[:50].strip()


class Quiz:
    """A Moodle export. Given a list of concepts, it ignores every other tag."""

    def __init__(self, path: Path, concepts: Names | None) -> None:
        # A picture is one text node, which may be larger than the parser's usual limit.
        parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False, huge_tree=True)
        data = limits.read_bytes(path).lstrip(b" \t\r\n")
        try:
            self._root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path} is not well-formed XML ({error.msg}): export it from Moodle again") from error
        declared = self._root.getroottree().docinfo.internalDTD
        if declared is not None and declared.entities():
            raise InputError(f"{path} declares XML entities, which are never expanded: export it from Moodle again")
        if self._root.tag != "quiz":
            raise InputError(f"{path} is not Moodle XML, whose outermost element is <quiz>")
        for name in set(re.findall(rb"<(\w{1,40})></\1>", data)):  # lxml would write these as <text/>
            for element in self._root.iter(name.decode()):
                if element.text is None:
                    element.text = ""
        self._concepts = None if concepts is None else _by_tag(concepts.names)
        self._questions = [entry for entry in self._root.findall("question") if entry.get("type") not in NOT_EXERCISES]
        limits.within(len(self._questions), limits.ROWS, "questions", path)
        if not self._questions:
            raise InputError(f"{path} has no questions, only categories or descriptions")
        self.sheet = self._read(path)

    def _read(self, path: Path) -> Sheet:
        categories, category = {}, ""
        for entry in self._root.findall("question"):
            categories[entry] = category = _text(entry, "category/text") or category
        numbers = Counter(_text(question, "idnumber") for question in self._questions)
        sheet = Sheet(path, [], ["name", "category", "type"])
        for position, question in enumerate(self._questions, 1):
            identifier = _text(question, "idnumber")
            if not identifier or numbers[identifier] > 1:  # Moodle keeps them distinct only within a category
                identifier = str(position)
                while identifier in numbers:
                    identifier += "b"
            concepts = tuple(name for tag in _tags(question) if (name := self._concept(tag)))
            others = [_text(question, "name/text"), categories[question], question.get("type", "")]
            exercise = Exercise(f"{path}, question {position}", identifier, _stem(question), concepts or None, others)
            if marks := _marks(question):
                sheet.ours = True
                exercise.given = None if marks[0].text == _mark(question) else concepts
            sheet.exercises.append(exercise)
        if self._concepts is None and any(exercise.given for exercise in sheet.exercises):
            sheet.notes.append("Every Moodle tag was taken for a concept. To leave some out, give --concepts.")
        return sheet

    def _concept(self, tag: etree._Element) -> str | None:
        name = tidy(_text(tag, "text"))
        if self._concepts is not None:
            return self._concepts.get(fold(moodle_tag(name)))
        return None if re.search("[;；]", name) else name

    def retag(self, position: int, concepts: Sequence[str], predicted: bool, ours: Container[str]) -> None:
        """Make these the concepts of a question, counted from 0. Its other tags stay.

        `ours` holds the names that are or were concepts, which is all there is to go by without a list.
        """
        question = self._questions[position]
        missing = _by_tag(concepts)
        wanted = set(missing)
        marks = _marks(question)
        for mark in marks:
            _remove(mark)
        for tag in _tags(question):
            key = fold(moodle_tag(_text(tag, "text")))
            missing.pop(key, None)
            listed = self._concepts is not None and key in self._concepts
            if key not in wanted and (listed or (key in ours and (marks or self._concepts is None))):
                _remove(tag)
        if missing and question.find("tags") is None:
            _append(question, etree.Element("tags"), depth=2)
        for concept in missing.values():
            tag = etree.Element("tag")
            etree.SubElement(tag, "text").text = moodle_tag(concept)
            _append(question.find("tags"), tag, depth=3)
        if predicted and concepts:
            _append(question, etree.Comment(_mark(question)), depth=2)

    def to_bytes(self) -> bytes:
        return (
            b'<?xml version="1.0" encoding="UTF-8"?>\n'
            + etree.tostring(self._root.getroottree(), encoding="utf-8")
            + b"\n"
        )


def _by_tag(concepts: Sequence[str]) -> dict[str, str]:
    by_tag: dict[str, str] = {}
    for concept in concepts:
        if by_tag.setdefault(fold(moodle_tag(concept)), concept) != concept or not moodle_tag(concept):
            raise InputError(
                f"Moodle cuts a tag to 50 characters and drops <, > and `. That leaves {moodle_tag(concept)!r} "
                f"of {concept!r}, which no longer tells it apart: rename the concept."
            )
    return by_tag


def _text(element: etree._Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else str(found.xpath("string()")).strip()


def _stem(question: etree._Element) -> str:
    """The question and its options, a line each, without markup or feedback."""
    parts = [*question.findall("questiontext"), *question.findall("subquestion")]
    if question.get("type") in WITH_OPTIONS:
        parts += question.findall("answer")
    lines = []
    for part in parts:
        text = _text(part, "text")
        lines.append(tidy(text if part.get("format") == "plain_text" else shown(parse(text))))
    return "\n".join(filter(None, lines))


def _tags(question: etree._Element) -> list[etree._Element]:
    return question.findall("tags/tag")


def _marks(question: etree._Element) -> list[etree._Element]:
    return [comment for comment in question.iterchildren(etree.Comment) if comment.text.startswith(PREDICTED)]


def _mark(question: etree._Element) -> str:
    """A checksum of the tags, so that the mark lapses when the teacher edits them."""
    tags = ";".join(fold_all(_text(tag, "text") for tag in _tags(question)))
    return f"{PREDICTED}{hashlib.sha256(tags.encode()).hexdigest()[:8]} "


def _append(parent: etree._Element, child: etree._Element, depth: int) -> None:
    indent = "\n" + "  " * depth
    if len(parent):
        parent[-1].tail = indent
    else:
        parent.text = indent
    child.tail = indent[:-2]
    parent.append(child)


def _remove(element: etree._Element) -> None:
    if (before := element.getprevious()) is not None:
        before.tail = element.tail
    element.getparent().remove(element)
