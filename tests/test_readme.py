"""The README and the docs say what the tables say."""

import json
import re

import pandas as pd
import pytest

from lib.study.folders import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
TABLES = ROOT / "results" / "tables"


def table(name):
    return pd.read_csv(TABLES / f"{name}.csv")


def benchmark(name):
    return json.loads((ROOT / "benchmarks" / "results" / f"{name}.json").read_bytes())["rows"]


def row(*cells):
    return "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


@pytest.mark.parametrize(
    ("name", "source", "method", "rule"),
    [
        ("a substring match of the names", "linking", "substring", "support"),
        ("TextCNN, fitted", "baselines", "textcnn", "support"),
        ("TagBert, fitted", "baselines", "tagbert", "support"),
        ("BertFGM, fitted", "baselines", "bertfgm", "support"),
        ("TagBert, with a recipe of ours", "linking", "tagbert_tuned", "support"),
        ("PTMLTC, at the paper's thresholds", "linking", "ptmltc", "paper"),
        ("`logistic`, with the names as examples", "linking", "logistic", "support"),
        ("`fast`, the default", "linking", "fast", "support"),
    ],
)
def test_the_papers_methods_on_ds408(name, source, method, rule):
    rows = table(source).query("bank == 'ds408' and method == @method and rule == @rule").set_index("shots")
    none = rows["micro_f1"].get(0, "")
    assert row(name, rows.loc[1, "episodes"], none, rows.loc[1, "micro_f1"], rows.loc[5, "micro_f1"]) in README


def test_banks_with_several_concepts_an_exercise():
    rows = table("multi_label").query("rule == 'support'").sort_values(["shots", "method"])
    assert f"means of {rows['episodes'].min()} episodes, at 1" in README
    for bank, cells in rows.groupby("bank"):
        assert row(f"`{bank}`", *cells["micro_f1"]) in README


def test_our_taggers_on_the_reporting_banks():
    few = table("tagger_few_shots").query("method in ['fast', 'logistic']").drop(columns="episodes")
    few["shots"] = few["shots"].map({0: "none", 1: "1 a concept", 5: "5 a concept"})
    random = table("tagger_random_rows").query("size in ['60 rows', '80%']")
    assert (len(few), len(random)) == (5, 6)
    for tagged, method, *figures in [*few.itertuples(index=False), *random.itertuples(index=False)]:
        assert row(tagged, f"`{method}`", *figures) in README


def test_checking_and_confidence():
    whole, off = table("checking_order").set_index(["tagged", "order"])["mean"], table("confidence")["off_by"]
    figures = whole[60, "next"], whole[60, "random"], whole[120, "random"]
    assert "F1 of {:.1f}, against {:.1f} from 60 random rows and {:.1f} from 120".format(*figures) in README
    assert f"{off.mean():.1f} points of the truth on average over {len(off)} banks, and {off.max():.1f} on" in README


def test_prerequisite_figures():
    means = table("prelearn").groupby(["method", "scenario"])["accuracy"].mean()
    for name, method in [("B4DS Model 1, reproduced", "model1"), ("conceptlink", "conceptlink")]:
        assert f"| {name} | {means[method, 'in']:.3f} | {means[method, 'cross']:.3f} |" in README
    f1 = table("maps").groupby(["method", "input"])["f1"].mean()
    for name, method in [("conceptlink", "conceptlink"), ("the two most similar earlier concepts", "similar")]:
        assert f"| {name} | {f1[method, 'order']:.2f} | {f1[method, 'no order']:.2f} |" in README


def test_findings():
    verdicts = pd.concat(map(pd.read_csv, TABLES.glob("*claims*.csv"))).set_index("claim")["verdict"]
    findings = re.findall(r"^\| (?:PTMLTC|B4DS) \| (.+) \| ((?:held|did not|not s|could not).*) \|$", README, re.M)
    assert len(findings) > 10
    for claim, finding in findings:
        assert verdicts[claim].startswith(re.split("[,.]", finding)[0]), claim


def test_speed_ratios():
    small, large = (run for run in benchmark("command") if run["program"] == "conceptlink tag")
    for phrase in [
        *(f"{run['exercises']:,} exercises in {run['seconds']:.1f} s" for run in (small, large)),
        f"{small['times_as_fast']} and {large['times_as_fast']} times as fast",
        f"{benchmark('prerequisites')[0]['times_as_fast_as_model1']} times as fast as B4DS Model 1",
    ]:
        assert phrase in README


@pytest.mark.parametrize("path", sorted((ROOT / "benchmarks" / "results").glob("*.json")), ids=lambda path: path.stem)
def test_the_benchmarks_page_has_each_time(path):
    page = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    section = page.partition(f"benchmarks.{path.stem}`")[2].partition("\n## ")[0]
    for run in benchmark(path.stem):
        assert f"| {run['seconds']} |" in section


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
