"""The command behind run_all.sh, and what is committed."""

import os
import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from scipy import stats

from lib.study import __main__ as command
from lib.study.claims import verdict
from lib.study.folders import ROOT
from lib.study.runner.notebooks import Notebook, read_profile
from lib.study.schedule import missing
from lib.study.store import Store
from lib.study.tables import on_shared_episodes, paired, summarise

NOTEBOOKS = Notebook.all()


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A checkout with one small notebook. Gives a function that runs the command and returns its code and messages."""
    cells = [
        new_code_cell("divisor = 1", metadata={"tags": ["parameters"]}),
        new_code_cell("1 / divisor"),
    ]
    (tmp_path / "notebooks" / "profiles").mkdir(parents=True)
    (tmp_path / "notebooks" / "profiles" / "cpu.yaml").write_text("divisor: 1")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), tmp_path / "notebooks" / "01_divide.ipynb")
    monkeypatch.setattr("lib.study.runner.notebooks.FOLDER", tmp_path / "notebooks")
    monkeypatch.setattr(command, "ROOT", tmp_path)
    monkeypatch.setattr(command, "say", (said := []).append)
    monkeypatch.setitem(os.environ, "CONCEPTLINK_OUT", "")  # so that it is put back
    return lambda *arguments: (command.main(arguments), "\n".join(said))


def test_an_override_leaves_the_committed_notebook_alone(study, tmp_path):
    before = (tmp_path / "notebooks" / "01_divide.ipynb").read_bytes()
    assert study("1", "-p", "divisor", "4")[0] == 0
    assert (tmp_path / "notebooks" / "01_divide.ipynb").read_bytes() == before
    executed = nbformat.read(tmp_path / "out" / "cpu-custom" / "notebooks" / "01_divide.ipynb", 4)
    assert executed.cells[-1].outputs[0].data["text/plain"] == "0.25"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "divisor", "0"], "01_divide failed in cell 3: ZeroDivisionError"),
        (["-p", "divisors", "2"], "parameter 'divisors'"),
        (["7"], "no notebook 07"),
        (["--profile", "gpu"], "profile 'gpu'"),
    ],
)
def test_a_failure_is_named(study, arguments, cause):
    code, said = study(*arguments)
    assert code == 1
    assert cause in said


def test_the_committed_records_are_those_that_the_notebooks_ask_for():
    runs = [run for notebook in NOTEBOOKS for run in notebook.runs({})]
    store = Store(ROOT / "results" / "runs")
    assert not missing(runs, store)
    assert {path.name.partition(".")[0] for path in store.folder.glob("*/*")} == {run.key for run in runs}


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.name)
def test_a_committed_notebook_is_executed_and_clean(notebook):
    cells = [cell for cell in nbformat.read(notebook.path, 4).cells if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert all(cell.execution_count for cell in cells)
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in cells) == 1
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    shown = " ".join(output.get("text", "") + output.get("data", {}).get("text/plain", "") for output in outputs)
    assert not re.search(r"(?<![\w.])/(home|root|tmp|Users|work)/", shown)
    assert notebook.changes(read_profile("cpu"), {}) == {}


def test_the_paper_profile_is_the_whole_protocol():
    profile = read_profile("paper")
    runs = [run for notebook in NOTEBOOKS[2:6] for run in notebook.runs(notebook.changes(profile, {}))]
    full = pd.DataFrame({**run.params, **run.params["settings"]} for run in runs if not run.params["ways"])
    assert set(full["max_tokens"]) == {512}
    assert set(full.groupby(["bank", "method", "shots"])["episode"].nunique()) == {10}
    assert set(full.query("bank == 'ds408'")["model"]) == {
        "hfl/chinese-roberta-wwm-ext",
        "google-bert/bert-base-chinese",
    }


def rows(method, values):
    cell = {"bank": "b", "method": method, "shots": 1, "rule": "paper"}
    return pd.DataFrame({**cell, "episode": range(len(values)), "micro_f1": values, "macro_f1": values})


def test_methods_are_compared_on_shared_episodes():
    first, second = [61.0, 58.5, 66.0, 63.0, 10.0], [55.0, 57.0, 58.0, 60.5]
    difference = paired(rows("a", first), rows("b", second))
    interval = stats.ttest_rel(first[:4], second).confidence_interval()
    assert difference.loc[0, ["episodes", "low", "high"]].tolist() == pytest.approx([4, *interval], abs=0.006)
    summary = summarise(on_shared_episodes(pd.concat([rows("a", first), rows("b", second)])))
    expected = [4, np.mean(first[:4]), np.std(first[:4], ddof=1)]
    assert summary.loc[0, ["episodes", "micro_f1", "micro_sd"]].tolist() == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(
    ("first", "finding"),
    [
        ([60, 61, 62], "held"),
        ([40, 41, 42], "did not hold"),
        ([45, 52, 60], "not settled: the means agree"),
        ([40], "not settled: the means do not agree"),
        ([], "could not be tested"),
    ],
)
def test_a_verdict_needs_its_interval(first, finding):
    assert verdict(paired(rows("a", np.array(first, dtype=float)), rows("b", [50.0] * 3))) == finding
