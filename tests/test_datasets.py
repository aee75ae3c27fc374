"""The loaders, on made-up files and, where there is a mirror, on the real ones."""

import hashlib
import json
import os
import re
import sys
from dataclasses import replace

import networkx as nx
import pytest

from conceptlink.errors import InputError
from lib import datasets
from lib.baselines.substring import mentions
from lib.datasets import ds408, exercism, fingerprint, gate, gate_subjects, language, load_bank, tal, tal_routes
from lib.datasets.exercises import assemble, usual_parents


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Write made-up files of a source. One exercise is enough for a concept."""
    for source in (ds408, gate, tal, exercism):
        monkeypatch.setattr(source, "LEAST", 1)

    def write(contents):
        for path, content in contents.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return {f"owner/repo/commit/{path}": tmp_path / path for path in contents}

    return write


def rows(bank):
    return list(zip(bank.texts, bank.tags, strict=True))


def test_repeats_are_merged_before_concepts_are_counted():
    exercises = [
        ("Pop  it.", ["a"]),
        ("Push", ["a", "b"]),
        ("Pop it？", ["b", "c"]),
        ("Pop-it", ["c"]),
        ("Peek", ["d"]),
    ]
    bank = assemble([*exercises, ("?", ["a"])], least=2, edges=[("c", "a"), ("a", "root"), ("a", "root")])
    assert rows(bank) == [("Pop it.", ["a", "b"]), ("Push", ["a", "b"])]
    assert bank.edges == (("a", "root"),)


def test_the_usual_parent_is_the_commonest():
    assert dict(usual_parents([("a", "x"), ("a", "y"), ("a", "y"), ("b", "z"), ("b", "x")])) == {"a": "y", "b": "z"}


def test_ds408(files):
    def link(name):
        return f"[{name}](/study_methods/tags/quiz#x)\n"

    page = (
        "### 选择题\n速对1A\n#### 数据结构\n"
        f"##### 1\n读 a[0]：\n```c\nif (i<n) x=a*b*c;\n```\n{link('栈')}{link('队列')}正确答案：A 见[堆](../heap.md)\n"
        f"#### 操作系统\n##### 2\n进程题\n{link('进程')}"
        f"### 解答题\n#### 计算机网络\n##### 41\n路由题\n{link('图')}解答"
    )
    options = {"A": "x < y", "B": "<svg viewBox='0 0 1 1'>", "C": "<span class=katex><span class=base>", "D": "丁"}
    mock = f'---\nknowledge_points:\n  - "错"\n---\n\n模拟题\n\nA\\. 甲\nB\\. 乙\n\n{link("栈")}\n正确答案：B'
    crawled = {"questions": {"1": {"options": options}}}
    bank = ds408.read(files({"simulate-1-ds-001.md": mock, "2001.json": crawled, "2001/content.md": page}))
    assert rows(bank) == [
        ("读 a[0]： if (i<n) x=a*b*c; A. x < y D. 丁", ["栈", "队列"]),
        ("路由题", ["图"]),
        ("模拟题 A. 甲 B. 乙", ["栈"]),
    ]


def test_gate(files):
    notes = ["gatecse-2023", "isro2016", "normal", "2-marks", "numerical-answers", "out-of-syllabus-now"]
    questions = [
        ("GATE CSE 2023", r"<p>Is $a \lt b$?</p>", ["co-and-architecture", "cache-memory", *notes]),
        ("GATE CSE 2024", "Too late", ["algorithms", "sorting"]),
        ("A doubt", "No year", ["algorithms", "sorting"]),
        ("GATE CSE 2010", "No subject", ["sorting"]),
        ("GATE CSE 2010", "Aptitude", ["probability", "quantitative-aptitude", "dice"]),
        ("GATE CSE 2010", "Only a subject", ["algorithms"]),
    ]
    source = files({"q.json": [dict(zip(["title", "question", "tags"], row, strict=True)) for row in questions]})
    subject = "computer organization and architecture"
    assert rows(gate.read(source)) == [("Is a < b?", ["cache memory"])]
    assert rows(gate_subjects.read(source)) == [("Is a < b?", ["cache memory", subject])]
    assert gate.read(source).edges == gate_subjects.read(source).edges == (("cache memory", subject),)


def test_tal(files):
    def line(problem, *routes):
        options = [[{"aoVal": "A", "content": r"$$\frac{1}{2}$$ "}], [{"aoVal": "B", "content": "$${1,2}$$"}]]
        fields = {"problem": problem, "answer_option_list": options, "knowledge_point_routes": routes}
        return json.dumps({**fields, "answer_analysis": ["解析"], "answer_value": "A"})

    lines = [
        line(
            r"设$$\left { {{a}_{n}} \right }$$有$$x\textless{}1$$", "竞赛->知识点->代数->数列->数列", "竞赛->能力->运算"
        ),
        line("只有能力", "竞赛->能力->运算"),
    ]
    source = files({"problems.jsonl": "\n".join(lines)})
    text = "设{ a_n }有x<1 A. 1/2 B. {1,2}"
    assert rows(tal.read(source)) == [(text, ["数列"])]
    assert tal.read(source).edges == (("数列", "代数"),)
    assert rows(tal_routes.read(source)) == [(text, ["代数", "数列", "知识点"])]
    assert tal_routes.read(source).edges == (("代数", "知识点"), ("数列", "代数"))


def test_exercism(files):
    track = {
        "concept": [{"slug": "count", "concepts": ["for-loops"], "prerequisites": ["numbers", "basics"]}],
        "practice": [
            {"slug": "add", "practices": ["numbers"], "prerequisites": ["for-loops"]},
            {"slug": "old", "practices": ["numbers"], "status": "deprecated"},
        ],
    }
    source = {
        "config.json": {"exercises": track},
        "exercises/concept/count/.docs/introduction.md": "A lesson on for loops",
        "exercises/concept/count/.docs/instructions.md": "# Instructions\n\nCount a `List<int>`.",
        "exercises/practice/add/.docs/instructions.md": "# Instructions\n\n~~~~exercism/note\n_Add_.\n~~~~",
        "exercises/practice/add/.docs/introduction.md": "# Introduction\n\nA story.",
        "exercises/practice/old/.docs/instructions.md": "Old",
    }
    bank = exercism.read(files(source))
    assert rows(bank) == [("Count a List<int>.", ["for loops"]), ("A story. Add.", ["numbers"])]
    assert bank.edges == (("for loops", "numbers"),)


@pytest.mark.parametrize("name", ["gat", "download", "../gate", ""])
def test_an_unknown_bank(name):
    with pytest.raises(InputError, match="there is no bank"):
        load_bank(name)


def test_a_fingerprint_follows_files_and_version_and_fetches_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("CONCEPTLINK_MIRROR", str(tmp_path))
    seen = {fingerprint("gate"), fingerprint("gate_subjects")}
    monkeypatch.setattr(gate, "VERSION", gate.VERSION + 1)
    seen.add(fingerprint("gate"))
    monkeypatch.setattr(gate, "FILES", dict.fromkeys(gate.FILES, "0" * 64))
    seen.add(fingerprint("gate"))
    assert len(seen) == 4


def test_an_own_banks_fingerprint_follows_its_parents(monkeypatch, course):
    seen = set()
    for parents in ({}, {"stack": "array"}, {"stack": "queue"}):
        monkeypatch.setattr(datasets, "own_bank", lambda _, parents=parents: replace(course, parents=parents))
        seen.add(fingerprint("my.csv"))
    assert len(seen) == 3


def test_the_manuals_example_adds_a_bank(tmp_path, monkeypatch, request):
    manual = (request.config.rootpath / "docs" / "extending.md").read_text("utf-8")
    (tmp_path / "my_bank.py").write_text(re.search(r"```python\n(# lib/datasets/my_bank.*?)```", manual, re.S)[1])
    lines = [json.dumps({"text": f"Push {n}", "concepts": ["stack"]}) for n in range(6)]
    (tmp_path / "my_bank.jsonl").write_text("\n".join(lines))
    monkeypatch.setattr(datasets, "__path__", [*datasets.__path__, str(tmp_path)])
    request.addfinalizer(lambda: sys.modules.pop("lib.datasets.my_bank"))
    bank = datasets._published.__wrapped__("my_bank")
    assert (len(bank), bank.concepts, language("my_bank")) == (6, ("stack",), "en")


def test_the_bundled_course():
    course = load_bank("course")
    assert len(course.concepts) == 64 and len(course) >= 450
    assert len(assemble(rows(course), least=6)) == len(course)  # no repeats, and no untagged exercise
    assert course.labels.sum(axis=0).min() >= 6
    assert course.labels.sum(axis=1).mean() == pytest.approx(1.3, abs=0.05)
    assert (mentions(course.texts, course.concepts) & course.labels).any(axis=1).mean() < 0.5
    assert all(course.descriptions[concept].endswith(".") for concept in course.concepts)
    assert all(course.concepts.index(first) < course.concepts.index(then) for then, first in course.edges)


def test_a_shared_bank_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        load_bank("course").labels[0, 0] = True


with_data = pytest.mark.skipif(not os.environ.get("CONCEPTLINK_MIRROR"), reason="needs the public data")


# A bank whose content changes needs a new VERSION, or stored runs would be taken for its own.
@with_data
@pytest.mark.parametrize(
    ("name", "exercises", "concepts", "least", "content"),
    [
        ("ds408", 278, 28, 6, "12ca02fb5349e366"),
        ("gate", 2394, 102, 10, "c11a91fb0b3fcd4a"),
        ("tal", 1197, 78, 10, "2a8b89777cb2103c"),
        ("exercism", 141, 28, 6, "8179ec439eb025c8"),
        ("gate_subjects", 2394, 119, 10, "5c1616c63bf12dfb"),
        ("tal_routes", 1197, 163, 10, "77ac10071c55b2e0"),
        ("arc", 6962, 247, 10, "0f32b11267b56531"),
        ("mathfish", 541, 52, 10, "9b890adeefcf7c8e"),
        ("afu", 1537, 61, 10, "e469c7799d8c0fe1"),
        ("dbe_kt22", 133, 19, 6, "d5a59008c9dfe938"),
        ("baidu_biology", 951, 57, 10, "e97c4e8acc9d6eb3"),
        ("baidu_history", 1620, 114, 10, "6a119a94b865b7cb"),
        ("theoremqa", 723, 27, 10, "d3446127d73ff9a0"),
        ("patente", 3149, 17, 18, "003d1ca10c92d238"),
        ("oab", 1288, 17, 14, "35b9f7e2051bc8d1"),
    ],
)
def test_the_public_banks(name, exercises, concepts, least, content):
    bank = load_bank(name)
    assert bank.labels.shape == (exercises, concepts)
    assert bank.labels.sum(axis=0).min() == least and bank.labels.any(axis=1).all()
    assert nx.is_directed_acyclic_graph(nx.DiGraph(bank.edges))
    leftover = r"正确答案：|知识点：|:CORRECT|study_methods|</(p|span|li)>|```"
    leftover += r"|\\frac" * (name != "theoremqa")  # a few of its formulas lack their dollar signs
    assert not [text for text in bank.texts if re.search(leftover, text)]
    assert hashlib.sha256(repr((bank.texts, bank.concepts, bank.tags, bank.edges)).encode()).hexdigest()[:16] == content


@with_data
@pytest.mark.parametrize(("variant", "plain"), [("gate_subjects", "gate"), ("tal_routes", "tal")])
def test_a_variant_has_the_same_exercises_with_further_tags(variant, plain):
    wider, bank = load_bank(variant), load_bank(plain)
    assert wider.texts == bank.texts
    assert all(set(tags) <= set(more) for tags, more in zip(bank.tags, wider.tags, strict=True))
    assert wider.labels.sum() > 1.5 * bank.labels.sum()
