"""Random mixtures of all that happens to a bank and its output folder, against a list of what the teacher said."""

import random
import shutil
from pathlib import Path

import pytest
from teacher import delete_columns, desk, grid, keep_rows, through_moodle, write, write_quiz  # noqa: F401

from conceptlink.course.tagging import tag

pytestmark = pytest.mark.usefixtures("desk")

CONCEPTS = ["stack", "queue", "1.1", "1.10"]
STEMS = ["Pop the stack", "Join the queue", "See 1.10", "What is shown?"]


class Teacher:
    """Has a bank with no ids, whose questions share stems and differ in `name`. Each step ends in a run."""

    def __init__(self, seed, kind):
        self.random, self.kind = random.Random(seed), kind
        self.questions, self.said, self.copies = [], {}, []
        write("concepts.csv", [["concept"], *zip(CONCEPTS)])
        for number in range(8):
            self.add(CONCEPTS[number : number + 1])
        self.bank = self.save_bank()
        self.run(self.bank)

    def add(self, tags):
        name = f"q{len(self.questions)}"
        self.questions.insert(self.random.randint(0, len(self.questions)), (name, self.random.choice(STEMS), tags))
        self.said |= {name: set(tags)} if tags else {}

    def save_bank(self):
        if self.kind == "xml":
            return write_quiz("bank.xml", self.questions)
        body = [[name, stem, ";".join(tags)] for name, stem, tags in self.questions]
        return write(f"bank.{self.kind}", [["name", "text", "concepts"], *body])

    def run(self, file):
        table = tag(file, "out", "concepts.csv").table
        own = table[table["source"] == "given"]
        found = {name: set(cell.split(";")) - {""} for name, cell in zip(own["name"], own["concepts"], strict=True)}
        assert found == self.said
        assert sorted(table["name"]) == sorted(name for name, *_ in self.questions)

    def step(self):
        act = self.random.choice([self.correct] * 3 + [self.insert, self.bring_older_copy, self.delete, self.to_moodle])
        self.run(act() or self.random.choice([self.bank, *map(str, sorted(Path("out").glob("tag*")))]))

    def correct(self):
        path = self.random.choice(sorted(Path("out").glob("tags.*")))
        header, *body = grid(path)
        edited = self.random.sample(body, 2)
        for row in edited:
            name, before = row[header.index("name")], set(row[2].split(";")) - {""}
            action = self.random.choice(["change", "change", "mark", "take back"])
            if action == "change":
                tags = self.random.sample(CONCEPTS, self.random.randint(0, 2))
                row[2] = "".join(f"{name};" for name in tags)
                self.said |= {name: set(tags)} if set(tags) != before else {}
            elif action == "mark":
                row[6], self.said[name] = "x", before
            else:
                row[4] = "predicted"
                self.said.pop(name, None)
        self.random.shuffle(body)
        if path.suffix == ".csv" and self.random.random() < 0.5:
            converted = {"1.10": "1.1"}
            body = [[converted.get(cell, cell) for cell in [*row[:6], row[6] or "FALSCH", *row[7:]]] for row in body]
        write(path, [header, *body])
        names = [row[header.index("name")] for row in edited]
        if self.random.random() < 0.3:
            keep_rows(path, lambda row: row["name"] in names or self.random.random() < 0.5)
        self.keep_copies()

    def keep_copies(self):
        for path in sorted(Path("out").glob("tag*")):
            self.copies.append((shutil.copy(path, f"copy{len(self.copies)}"), path))

    def bring_older_copy(self):
        if self.copies:
            shutil.copy(*self.random.choice(self.copies))

    def insert(self):
        if self.random.random() < 0.5:
            self.correct()
        self.add(self.random.sample(CONCEPTS, self.random.randint(0, 1)))
        self.bank = self.save_bank()
        return self.bank

    def delete(self):
        if self.random.random() < 0.5:
            return delete_columns("out/tags.csv", "suggested", "source", *self.random.choice([[], ["stamp"]]))
        self.random.choice(sorted(Path("out").glob("tag*"))).unlink()
        return self.bank

    def to_moodle(self):
        if self.kind != "xml":
            return None
        self.run(self.bank)  # an older tagged.xml may lack questions
        fresh = [name for name, *_ in self.questions if name not in self.said and name not in self.corrected()]
        chosen = self.random.choice([None, *fresh])

        def change(name, tags):
            if name == chosen:
                self.said[name] = {"queue", "1.1"}
                return [tag for tag in tags if tag not in CONCEPTS] + ["queue", "1.1"]
            return [*tags, "exam2027"]

        return through_moodle(change=change)

    def corrected(self):
        """The questions that have had a decision, which the second letter of their stamp counts."""
        header, *body = grid("out/tags.csv")
        return {row[header.index("name")] for row in body if row[header.index("stamp")][1] != "0"}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "xml"])
@pytest.mark.parametrize("seed", range(3))
def test_each_decision_stays_on_its_exercise_and_no_prediction_becomes_given(seed, kind):
    teacher = Teacher(seed, kind)
    for _ in range(25):
        teacher.step()
    assert teacher.said
