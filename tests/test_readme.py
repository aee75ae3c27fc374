"""The README and the docs say what the tables say."""

import json
import re

import pandas as pd
import pytest

from lib.study.folders import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
TABLES = ROOT / "results" / "tables"


def benchmark(name):
    return json.loads((ROOT / "benchmarks" / "results" / f"{name}.json").read_bytes())["rows"]


def test_tagging_figures():
    table = pd.read_csv(TABLES / "linking.csv").query("bank == 'ds408'").set_index(["method", "rule", "shots"])
    for name, method, rule in [
        ("TagBert, a plain classifier, once tuned", "tagbert_tuned", "support"),
        ("PTMLTC, at the paper's thresholds", "ptmltc", "paper"),
        ("`fast`, the default", "fast", "support"),
        ("`best`", "best", "support"),
    ]:
        one, five = table.loc[method, rule, 1], table.loc[method, rule, 5]
        assert f"| {name} | {one.episodes:.0f} | {one.micro_f1:.1f} | {five.micro_f1:.1f} |" in README
    ablations = pd.read_csv(TABLES / "table5_templates.csv")["episodes"].max()
    gate = pd.read_csv(TABLES / "ptmltc.csv").query("bank == 'gate'")["episodes"].max()
    assert f"ablations have {ablations} episodes here, and the bank of its size (`gate`) {gate}," in README


def test_the_taggers_figures_on_every_bank():
    page = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    for bank, rows in pd.read_csv(TABLES / "linking.csv").query("rule == 'support'").groupby("bank"):
        line = next(line for line in page.splitlines() if line.startswith(f"| `{bank}`"))
        seen, unseen = (rows[rows["method"] == method] for method in ("fast", "fast_left_out"))
        assert " | ".join(f"{row.micro_f1:.1f} / {row.macro_f1:.1f}" for row in seen.itertuples()) in line
        assert " and ".join(f"{f1:.1f}" for f1 in unseen["micro_f1"]) in line


def test_prerequisite_figures():
    means = pd.read_csv(TABLES / "prelearn.csv").groupby(["method", "scenario"])["accuracy"].mean()
    for name, method in [("B4DS Model 1, reproduced", "model1"), ("conceptlink", "conceptlink")]:
        assert f"| {name} | {means[method, 'in']:.3f} | {means[method, 'cross']:.3f} |" in README


def test_findings():
    verdicts = pd.concat(map(pd.read_csv, TABLES.glob("*claims*.csv"))).set_index("claim")["verdict"]
    findings = re.findall(r"^\| (?:PTMLTC|B4DS) \| (.+) \| (.+) \|$", README, flags=re.MULTILINE)
    assert len(findings) > 10
    for claim, finding in findings:
        assert verdicts[claim].startswith(finding.partition(",")[0]), claim


def test_speed_ratios():
    tagging = {row["method"]: row for row in benchmark("tagging") if row["shots"] == 1}
    _, single, mixed = (row["speed_up"] for row in benchmark("training"))
    for phrase in [
        f"in {tagging['fast']['seconds']} s from one example a concept, {tagging['ptmltc']['times_fast']} times",
        f"{single} times as fast as the plain transformers recipe in float32, and {mixed} times in bfloat16",
        f"{benchmark('prerequisites')[0]['times_as_fast_as_model1']} times as fast as B4DS Model 1",
    ]:
        assert phrase in README


@pytest.mark.parametrize("path", sorted((ROOT / "benchmarks" / "results").glob("*.json")), ids=lambda path: path.stem)
def test_the_benchmarks_page_has_each_time(path):
    page = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    section = page.partition(f"benchmarks.{path.stem}`")[2].partition("\n## ")[0]
    for row in benchmark(path.stem):
        assert f"| {row.get('seconds', row.get('seconds_so_far'))} |" in section


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
