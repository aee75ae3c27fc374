"""Output folders of format 1, as release 0.2.0 wrote them, open with all their corrections."""

import json
import shutil
from pathlib import Path

import pytest
from teacher import desk, edit, given, keep_rows, rows, through_moodle, write  # noqa: F401

from conceptlink.course.tagging import tag
from conceptlink.formats.folder import Folder

pytestmark = pytest.mark.usefixtures("desk")

# Rows 1 and 2 came tagged. The teacher corrected 1, 3 and 5 and marked 4, and has since corrected 6 in tags.xlsx.
TABLE = {"1": "stack;queue", "2": "recursion", "3": "recursion", "4": "recursion", "5": "", "6": "hash table"}
MOODLE = {"1": "stack", "2": "recursion", "3": "recursion"}


def unpack(name):
    shutil.copytree(Path(__file__).with_name("stored") / "folder_format1" / name, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("first", ["bank.xlsx", "out/tags.csv", "out/tags.xlsx"])
def test_a_folder_of_tables(first):
    unpack("table")
    for bank in (first, "out/tags.csv", "bank.xlsx"):
        result = tag(bank, "out", "concepts.csv" if bank == "bank.xlsx" else None)
        assert given() == given("out/tags.xlsx") == TABLE
        assert result.bank.descriptions == {"stack": "last in first out"}
        assert list(result.table["week"]) == list("1112223")
        assert list(result.table["suggested"][:5]) == ["", "", "stack", "recursion", "stack"]
        assert rows("out/tags.csv")["4"]["checked"] == "ok, AB"
    memory = json.loads(Path("out/.conceptlink.json").read_bytes())
    assert (memory["format"], sorted(memory)) == (2, ["files", "format", "record"])


@pytest.mark.parametrize("first", ["bank.xlsx", "out/tags.csv"])
def test_corrections_that_only_the_memory_has(first):
    unpack("table")
    Path("out/tags.xlsx").unlink()
    keep_rows("out/tags.csv", lambda row: row["source"] == "predicted")
    tag(first, "out", "concepts.csv")
    tag("bank.xlsx", "out", "concepts.csv")
    assert given() == {"1": "queue;stack", "2": "recursion", "3": "recursion", "4": "recursion", "5": ""}


def test_a_map_written_first_leaves_the_corrections_to_migrate():
    unpack("table")
    Folder(Path("out"), ["edges.csv"]).write({"edges.csv": b""})
    tag("bank.xlsx", "out", "concepts.csv")
    assert given() == TABLE


@pytest.mark.parametrize("first", ["quiz.xml", "out/tags.csv", "out/tagged.xml", "export.xml"])
def test_a_folder_of_a_moodle_bank(first):
    unpack("moodle")
    through_moodle()
    for bank in (first, "export.xml", "quiz.xml"):
        assert "no row" not in tag(bank, "out", "concepts.csv").summary()
        assert given() == MOODLE
        assert Path("out/tagged.xml").read_text().count("conceptlink-predicted") == 2
    assert rows("out/tags.csv")["3"]["text"].endswith("A diagram")


def test_a_moodle_file_on_its_own():
    unpack("moodle")
    write("copy.xml", Path("out/tagged.xml").read_text().replace(">stack</text></tag>\n", ">queue</text></tag>\n"))
    tag("copy.xml", "new")
    assert given("new/tags.csv") == MOODLE | {"5": "queue"}
