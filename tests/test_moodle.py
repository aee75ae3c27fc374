import re
import shutil
from pathlib import Path

import pytest
from lxml import etree
from teacher import desk, edit, rows, write  # noqa: F401

from conceptlink.course.tagging import tag
from conceptlink.errors import InputError

pytestmark = pytest.mark.usefixtures("desk")

LONG = "a concept whose name runs on past the fifty characters that Moodle keeps"
QUIZ = f"""<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<!-- question: 0 -->
  <question type="category"><category><text>$course$/top/Lists</text></category></question>
  <question type="description"><questiontext><text>Read about the stack.</text></questiontext></question>
  <question type="essay">
    <name><text>Pop</text></name>
    <questiontext format="html">
      <text><![CDATA[<style>p {{}}</style><p>Pop&nbsp;<!-- x --><b>i</b>t,</p>
        <p>if a &lt; b. <img src="@@PLUGINFILE@@/a.png"></p>]]></text>
      <file name="a.png" path="/" encoding="base64">aGVsbG8=</file>
    </questiontext>
    <tags><tag><text>exam 2024</text></tag><tag><text>Stack</text></tag><tag><text>{LONG[:50]}</text></tag></tags>
  </question>
  <question type="multichoice">
    <name><text>Which</text></name>
    <questiontext format="plain_text"><text>Which is &lt;b&gt; FIFO? 队列</text></questiontext>
    <answer fraction="100"><text>A queue</text><feedback><text>Not a heap.</text></feedback></answer>
    <tags><tag><text>easy</text></tag></tags>
  </question>
  <question type="shortanswer">
    <name><text>Heap</text></name>
    <questiontext format="html"><text>Build a heap.</text></questiontext>
    <idnumber>007</idnumber>
    <answer fraction="100"><text>stack</text></answer>
  </question>
</quiz>
"""


def run(bank="quiz.xml", out="out"):
    if not Path("quiz.xml").exists():
        write("quiz.xml", QUIZ)
    return tag(bank, out, write("concepts.csv", f"concept\nstack\nqueue\nheap\n{LONG}\n"))


def tags(path="out/tagged.xml"):
    named = "tags/tag/text[not(starts-with(., 'conceptlink-'))]/text()"
    return [question.xpath(named) for question in etree.parse(path).findall("question")[2:]]


def without_tags(path):
    tree = etree.parse(path, etree.XMLParser(remove_blank_text=True, strip_cdata=False))
    etree.strip_elements(tree, "tags")
    return re.sub(rb"<!-- conceptlink.*?-->", b"", etree.tostring(tree))


def test_tags_are_added_and_all_else_is_kept():
    table = run().table
    assert table[["id", "text", "concepts", "source"]].to_numpy().tolist() == [
        ["1", "Pop it, if a < b.", f"stack;{LONG}", "given"],
        ["2", "Which is <b> FIFO? 队列\nA queue", "queue", "predicted"],
        ["007", "Heap\nBuild a heap.", "heap", "predicted"],
    ]
    assert set(table["category"]) == {"$course$/top/Lists"}
    assert tags() == [["exam 2024", "Stack", LONG[:50]], ["easy", "queue"], ["heap"]]
    assert without_tags("out/tagged.xml") == without_tags("quiz.xml")


@pytest.mark.parametrize("again", ["quiz.xml", "out/tags.csv", "out/tagged.xml"])
def test_corrections_in_the_spreadsheet_reach_the_moodle_file(again):
    run()
    edit("out/tags.csv", "1", concepts="heap")
    edit("out/tags.csv", "2", concepts="")
    for bank in (again, "quiz.xml", "out/tagged.xml"):
        assert list(run(bank).table["source"]) == ["given", "given", "predicted"]
        assert tags() == [["exam 2024", "heap"], ["easy"], ["heap"]]


def test_our_own_tags_are_not_read_back_as_the_teachers():
    run()
    assert len(run(shutil.copy("out/tagged.xml", "copy.xml"), "elsewhere").tagger.support) == 1
    # Moodle drops comments. The teacher changed one question's tag there.
    exported = re.sub("<!--.*?-->", "", Path("copy.xml").read_text("utf-8")).replace(">heap<", ">stack<")
    assert list(run(write("export.xml", exported)).table["source"]) == ["given", "predicted", "given"]


def test_a_tag_edited_in_the_moodle_file_is_a_correction():
    run()
    write("out/tagged.xml", Path("out/tagged.xml").read_text("utf-8").replace(">heap<", ">stack<"))
    run()
    assert tags()[2] == ["stack"]
    assert rows("out/tags.csv")["007"]["source"] == "given"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE quiz [<!ENTITY e SYSTEM "concepts.csv">]><quiz><question>&e;</question></quiz>', "entities"),
        ('<!DOCTYPE quiz [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><quiz><question>&b;</question></quiz>', "entities"),
        ("<quiz><question>", "not well-formed"),
        ("<html/>", "not Moodle XML"),
        ('<quiz><question type="category"/></quiz>', "no questions"),
    ],
)
def test_bad_xml_is_explained(content, message):
    with pytest.raises(InputError, match=message):
        run(write("bad.xml", content))


def test_other_tags_stay_when_the_concept_list_is_not_at_hand():
    run()
    Path("mail").mkdir()
    for name in ("tags.csv", "tagged.xml"):
        shutil.copy(f"out/{name}", "mail")
    edit("mail/tags.csv", "2", concepts="stack")
    edit("mail/tags.csv", "007", concepts="queue;heap")
    tag("mail/tags.csv", "elsewhere")
    assert tags("elsewhere/tagged.xml") == [["exam 2024", "Stack", LONG[:50]], ["easy", "stack"], ["heap", "queue"]]
