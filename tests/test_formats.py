import json
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from teacher import desk, grid, rows, write  # noqa: F401

from conceptlink.course.tagging import tag
from conceptlink.errors import InputError
from conceptlink.formats import limits
from conceptlink.formats.banks import Reader
from conceptlink.formats.delimited import escape, unescape
from conceptlink.formats.names import Names
from conceptlink.formats.sheet import Layout
from conceptlink.formats.syllabus import read_known, read_syllabus

pytestmark = pytest.mark.usefixtures("desk")

BANK = [
    ["id", "text", "concepts"],
    ["007", "Is a stack, or a queue,\nlast in first out?", "stack;queue"],
    ["1.10", 'Perché "NA" è più lento?', "NA"],
    ["null", "Write it in C++.", ""],
]
READ = [
    ("007", BANK[1][1], ("stack", "queue")),
    ("1.10", BANK[2][1], ("NA",)),
    ("null", BANK[3][1], None),
]


def read_sheet(path, concepts, layout, encoding=None):
    return Reader(concepts, layout, encoding).read(path)


def read(path, concepts=None, encoding=None, **layout):
    sheet = read_sheet(Path(path), concepts and Names(concepts), Layout(**layout), encoding)
    return [(exercise.id, exercise.text, exercise.given) for exercise in sheet.exercises]


def joined(table, delimiter=",", end="\n"):
    return "".join(delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row) + end for row in table)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (joined(BANK), "utf-8"),
        (joined(BANK, end="\r\n"), "utf-8-sig"),
        (joined(BANK, end="\r"), "utf-8"),
        (joined(BANK, ";", "\r\n"), "cp1252"),
        (joined(BANK, "\t", "\r\n"), "utf-16"),
        (joined(BANK, ", "), "utf-8"),
        ("sep=;\n" + joined(BANK, ";"), "utf-8"),
        ("Text,,\nSpring term, part 1\n\n" + joined(BANK) + ",,\n\n", "utf-8"),
        (joined([[" ID", "Text ", "CONCEPTS"], BANK[1], [], ["", " ", ""], *BANK[2:]]), "utf-8"),
        (joined([["", *row, ""] for row in BANK]), "utf-8"),
        (joined([*BANK[:2], BANK[0], *BANK[2:]]), "utf-8"),
        (joined([*BANK[:3], BANK[3][:2]]), "utf-8"),
        (joined([*BANK, ["Total", "", "3"]]), "utf-8"),
        (f"```csv\n{joined(BANK)}```\n", "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, encoding):
    assert read(write("bank.csv", content, encoding)) == READ


def test_workbooks_and_json_lines_read_like_csv():
    assert read(write("bank.xlsx", [["Spring term"], [], *[[None, *row] for row in BANK]])) == READ
    lines = [
        json.dumps({"id": "007", "text": BANK[1][1], "concepts": ["stack", "queue"]}),
        "",
        '{"ID": 1.10, "Text": ' + json.dumps(BANK[2][1]) + ', "concepts": "NA"}',
        json.dumps({"id": "null", "text": BANK[3][1], "concepts": None}),
    ]
    assert read(write("bank.jsonl", "\r\n".join(lines), "utf-8-sig")) == READ


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["velocità", "però"], "cp1252"),
        (["Größe"], "cp1252"),
        (["Dijkstra’s “trick”"], "cp1252"),
        (["栈", "队列"], "gbk"),
        (["二叉树"], "gbk"),
        (["栈"], "utf-16"),
        (["Reë Säté-Liçrälü"], "utf-8"),
        (["茎辩境滨"], "utf-8"),
    ],
)
def test_short_files_in_excels_encodings(names, encoding):
    path = Path(write("concepts.csv", "\r\n".join(["concept", *names, ""]), encoding))
    assert list(read_syllabus(path).concepts.names) == names


def test_the_encoding_can_be_named():
    path = write("bank.csv", "text\nЧто такое стек и очередь?\n", "cp1251")
    assert read(path, encoding="cp1251")[0][1] == "Что такое стек и очередь?"
    assert "give --encoding" in read_sheet(Path(path), None, Layout()).notes[-1]
    for wrong in ("utf-8", "nonesuch"):
        with pytest.raises(InputError, match="--encoding"):
            read(path, encoding=wrong)


def test_one_column_needs_no_quotes():
    assert read(write("bank.csv", "text\nPush 1, 2; pop.\n")) == [("1", "Push 1, 2; pop.", None)]


def test_options_name_the_columns():
    write("bank.csv", "Title\nNo,Question,Topics,text\na,Pop it,stack,other\n")
    tag("bank.csv", "out", layout=Layout("question", "No", "topics"))
    header, row = grid("out/tags.csv")
    ours = "id text concepts suggested source confidence checked alternatives next stamp"
    assert header == [*ours.split(), "text_original"]
    assert [*row[:9], row[10]] == ["a", "Pop it", "stack", "", "given", "", "", "", "", "other"]
    before = grid("out/tags.csv")
    tag("out/tags.csv", "out", layout=Layout("question", "No", "topics"))
    assert grid("out/tags.csv") == before


def test_concepts_as_columns_of_marks():
    path = write("bank.csv", "text,stack,Queue ,graded,points\na,1,0,1,2\nb,x,TRUE,0,1\nc,0.00,0,1,3\nd,NA,,1,1\n")
    assert [tags for *_, tags in read(path, ["stack", "queue"])] == [("stack",), ("stack", "Queue"), None, None]
    assert read(path, concept_columns=["queue"])[1][2] == ("queue",)
    assert [tags for *_, tags in read(write("q.csv", "text,stack,queue\na,1,0\nb,0,0\n"))] == [("stack",), None]
    with pytest.raises(InputError, match=r"row 2.*'points' holds '2'"):
        read(path, concept_columns=["points"])


def test_spellings_of_a_concept_are_one_concept():
    write("bank.csv", 'text,concepts\na,Stack\nb,stack \nc,stack；B+  tree;\nd,"null, stack"\ne,null;C++;NA\n')
    result = tag("bank.csv", "out")
    assert result.bank.concepts == ("B+ tree", "C++", "NA", "null", "stack")
    assert list(result.table["concepts"]) == ["stack", "stack", "stack;B+ tree", "null;stack", "null;C++;NA"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.csv", "id,text\n1,a\n\n1,b\n", "row 4: the id '1' is also in row 2"),
        ("b.csv", "Quiz\nid,Question\n1,Pop the stack\n", 'no column .text.*--text-column "Question"'),
        ("b.csv", "text,concepts\na,stack\nb,stak\n", "row 3: 'stak'.*Did you mean 'stack'"),
        ("b.csv", "text,concepts\na,stack/queue\n", "row 2.*';'"),
        ("b.csv", "text,Topic\na,stack\n", '--concepts-column "Topic"'),
        ("b.csv", "id,text,concepts\n1,Push a, then pop,\n", "row 2 has 4 cells"),
        ("b.csv", 'id,text\n1,a\n2,"b\n3,c\n', "row 3: a quotation mark"),
        ("b.csv", "text,Text\na,b\n", "2 columns named 'text'"),
        ("b.csv", "id,text\n1,\n", "no text in any row"),
        ("b.csv", "text\n", "no exercises"),
        ("b.csv", "id,concepts,week\na,stack,1\n", "Add a column of questions"),
        ("b.csv", "", "empty"),
        ("b.csv", "text,concepts,source\na,stack,predicted\n", "no column 'suggested'"),
        ("b.jsonl", '{"text": "a"}\n[1]\n', "row 2 is not one JSON object"),
        ("b.jsonl", '{"text": "\\ud800"}\n', "row 1 is not one JSON object"),
        ("b.xlsx", "text\na\n", "not a readable workbook"),
        ("b.xls", "", "Save it as .xlsx"),
    ],
)
def test_a_bad_bank_is_explained_and_nothing_is_written(name, content, message):
    with pytest.raises(InputError, match=message):
        tag(write(name, content), "out", write("concepts.csv", "concept\nstack\nqueue\n"))
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("limit", "value", "name"),
    [
        ("ROWS", 2, "b.csv"),
        ("ROWS", 2, "b.xlsx"),
        ("CELLS", 5, "b.csv"),
        ("CONCEPTS", 2, "b.csv"),
        ("MEGABYTES", 0, "b.csv"),
    ],
)
def test_limits(monkeypatch, limit, value, name):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"past the limit of {value} "):
        tag(write(name, BANK), "out")


def test_several_sheets_of_exercises_need_a_choice():
    book = openpyxl.Workbook()
    for title in ("Spring", "Autumn"):
        sheet = book.create_sheet(title)
        sheet.append(["text"])
        sheet.append([title])
    book.save("bank.xlsx")
    with pytest.raises(InputError, match=r"'Spring', 'Autumn'.*--sheet"):
        read("bank.xlsx")
    assert read("bank.xlsx", sheet="autumn") == [("1", "Autumn", None)]


def test_a_workbook_keeps_its_numbers_dates_and_padded_ids():
    book = openpyxl.Workbook()
    book.active.append(["id", "text", "concepts", "set on", "difficulty"])
    book.active.append([7, "a stack", "stack", datetime(2024, 2, 1), -0.5])
    book.active["A2"].number_format = "000"
    book.save("bank.xlsx")
    tag("bank.xlsx", "out")
    tag("out/tags.xlsx", "out")
    row = grid("out/tags.csv")[1]
    assert row[:3] + row[-2:] == ["007", "a stack", "stack", "2024-02-01", "-0.5"]
    assert grid("out/tags.xlsx")[1][-2:] == [datetime(2024, 2, 1), -0.5]


def merged(name, table, *ranges):
    book = openpyxl.load_workbook(write(name, table))
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(name)
    return Path(name)


def test_a_merged_cell_belongs_to_each_of_its_rows():
    table = [["Spring"], [], ["text", "concepts", "week"], ["a", "stack", 1], ["b"], ["c"], [], ["d"]]
    sheet = read_sheet(merged("bank.xlsx", table, "A1:C2", "B4:B5", "C4:C8"), None, Layout())
    assert [(row.text, row.given, *row.others) for row in sheet.exercises] == [
        ("a", ("stack",), "1"),
        ("b", ("stack",), "1"),
        ("c", None, "1"),
        ("d", None, "1"),
    ]
    known = merged("known.xlsx", [["concept", "prerequisite"], ["heap", "tree"], [None, "array"]], "A2:A3")
    assert read_known(known, Names(["heap", "tree", "array"])) == [("heap", "tree", 1), ("heap", "array", 1)]


def test_an_exercise_merged_over_its_options_is_not_repeated():
    table = [["id", "text", "concepts", "option"], ["q1", "a", "stack", "A"], [None, None, None, "B"]]
    assert read(merged("bank.xlsx", table, "A2:A3", "B2:B3", "C2:C3")) == [("q1", "a", ("stack",)), ("row-3", "", None)]


@pytest.mark.parametrize("name", ["bank.csv", "bank.xlsx"])
def test_text_never_becomes_a_formula_and_survives_being_read_back(name):
    texts = ["=1+1", "+x", "-x", "@x", "'=x", "'quoted'", " =x", "#N/A"]
    write(name, [["id", "text", "concepts", "=note"], *[[f"-a{i}", t, "@property", t] for i, t in enumerate(texts)]])
    tag(name, "out")
    for again in sorted(Path("out").glob("tags.*")) * 2:
        table = tag(again, "out").table
        assert list(table["text"]) == list(table["=note"]) == texts
    for path in Path("out").glob("*.csv"):
        assert not [cell for row in grid(path) for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    if name.endswith(".xlsx"):
        sheet = openpyxl.load_workbook("out/tags.xlsx").active
        assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
        assert [cell.value for cell in sheet["B"][1:]] == texts


@given(st.text("'=+-@ \t1.a"))
@settings(derandomize=True, deadline=None)
def test_unescape_inverts_escape(cell):
    assert unescape(escape(cell)) == cell


def test_rows_order_and_columns_are_intact():
    header = ["source", "text", "id", "confidence", "concepts", "source_original", "note", "note"]
    write(
        "bank.csv",
        [header, ["book", " a queue\x0b", "b", "high", "", "x", "1", "2"], ["", "", "", "", "queue", "", "", "3"]],
    )
    tag("bank.csv", "out")
    titles, first, second = grid("out/tags.csv")
    assert titles[10:] == ["source_original_original", "confidence_original", "source_original", "note", "note"]
    assert first[:5] + first[10:] == ["b", " a queue\x0b", "queue", "queue", "predicted", "book", "high", "x", "1", "2"]
    assert second[:5] == ["row-3", "", "queue", "", "given"]


def test_the_q_matrix_leaves_out_and_reports_rows_with_no_concept():
    write("bank.csv", "id,text,concepts\n007,x,queue;stack\nblank, ,\nc,a queue,\n")
    summary = tag("bank.csv", "out", write("concepts.csv", "concept\nstack\nheap\nqueue\n")).summary()
    assert grid("out/q_matrix.csv") == [["id", "stack", "heap", "queue"], ["007", "1", "0", "1"], ["c", "0", "0", "1"]]
    assert grid("out/item.csv") == [["item_id", "knowledge_code"], ["1", "[1, 3]"], ["3", "[3]"]]
    assert rows("out/item_ids.csv")["3"]["id"] == "c"
    assert rows("out/knowledge_codes.csv")["3"]["concept"] == "queue"
    assert rows("out/tags.csv")["blank"]["concepts"] == ""
    assert "left out of q_matrix.csv and item.csv: blank." in summary
    assert "columns dropped): heap." in summary


@pytest.mark.parametrize(
    "orders", [["2", "10"], ["Week 2", "week 10"], ["1.2.9", "1.2.10"], ["1,5", "2"], ["2024-09-30", "2024-10-01"]]
)
def test_orders_sort_as_a_teacher_means_them(orders):
    positions = read_syllabus(Path(write("c.csv", [["concept", "order"], *zip("ab", orders, strict=True)]))).positions()
    assert positions["a"] < positions["b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Topic\nStack\nQueue\n", "no column 'concept'"),
        ("Sachgebiet\nstack\nqueue\n", "no column 'concept'"),
        ("stack,last in first out\nqueue,first in first out\n", "no column 'concept'"),
        ("concept,parent\na,b\nb,c\nc,A\n", "row 2: the parents form a cycle"),
        ("concept,parent\na,a\n", "cycle"),
        ("concept,parent\na,b;c\n", "one at most"),
        ("concept\nStack\nstack \n", "row 3.*also in row 2"),
        ("concept,description\n,lost\n", "row 2 has no concept"),
        ("concept,order\na,first\n", "row 2: the order 'first'"),
        ("concept,order\na,1.2\nb,1.10\n", "row 3.*section.*decimal"),
    ],
)
def test_a_bad_concept_list_is_explained(content, message):
    with pytest.raises(InputError, match=message):
        read_syllabus(Path(write("c.csv", content))).positions()


def test_known_pairs():
    def known(content):
        return read_known(Path(write("k.csv", "Concept,Prerequisite,Label\n" + content)), Names(["a", "b", "NA"]))

    assert known("A,b;na,\nb,NA,0\na,b,1\nNA,,\n") == [("a", "b", 1), ("a", "NA", 1), ("b", "NA", 0)]
    faults = {"a,c,1": "row 2: 'c'", "a,a,1": "its own", "a,b,2": "1 or 0", "a,b,1\na,b,0": "opposite"}
    for content, message in faults.items():
        with pytest.raises(InputError, match=message):
            known(content)
