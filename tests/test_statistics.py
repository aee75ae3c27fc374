import json
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest

from conceptlink.bank import Bank
from lib.datasets import load_bank
from lib.episodes import sample_episode
from lib.study import bank_plots, bank_statistics, episode_statistics

BANK = Bank.from_tags(
    ["A Stack of plates", "A queue or a stack?", "Serve the first", "A B tree"],
    [["stack"], ["queue"], ["queue", "stack"], ["B-tree"]],
)


def test_a_bank_by_hand():
    record = {"params": {"bank": "course"}, "result": bank_statistics.describe(BANK)}
    assert bank_statistics.co_occurrence(record).to_numpy().tolist() == [[1, 0, 0], [0, 2, 1], [0, 1, 2]]
    assert bank_statistics.commonest_pairs([record], 3).to_numpy().tolist() == [["course", "queue", "stack", 1]]
    assert list(bank_statistics.concept_counts([record])["concept"]) == ["queue", "stack", "B-tree"]
    assert bank_statistics.naming([record]).to_numpy().tolist() == [["course", 60, 14.29]]  # 3 of 5, and 1 of 7
    row = bank_statistics.overview([record]).iloc[0]
    assert list(row[["concepts_an_exercise", "percent_with_several", "rarest", "commonest"]]) == [1.25, 25, 1, 2]


def test_records_hold_no_text():
    stored = json.dumps([bank_statistics.describe(BANK), episode_statistics.describe(BANK, 1, 2)])
    assert not any(text in stored for text in BANK.texts)


def test_spare_rows():
    assert episode_statistics.spare(BANK.labels, 1).tolist() == [True, True, True, False]
    assert not episode_statistics.spare(BANK.labels[2:], 1).any()


def test_episodes_are_those_of_the_linking_runs():
    course = load_bank("course")
    (support, query), (other_support, other_query) = (sample_episode(course, 2, seed) for seed in range(2))
    (run,) = episode_statistics.grid(["course"], [2], 2)
    record = {"params": run.params, "result": episode_statistics.measure(**run.params)}
    row = episode_statistics.overview([record]).iloc[0]
    assert row["support"] == (len(support) + len(other_support)) / 2
    assert row["fewest_queries"] == min(query.labels.sum(axis=0).min(), other_query.labels.sum(axis=0).min())
    shared = len(set(query.texts) & set(other_query.texts))
    assert row["percent_shared"] == pytest.approx(100 * shared / row["query"], abs=0.01)
    shares = episode_statistics.frequencies([record])
    assert np.allclose(shares["in_bank"], 100 * course.labels.mean(axis=0))
    assert np.allclose(shares["in_support"], 100 * np.vstack([support.labels, other_support.labels]).mean(axis=0))


def test_chinese_names_without_a_chinese_font():
    bank = Bank.from_tags(["a", "b"], [["栈", "椭圆"], ["tree"]])
    shared = bank_statistics.co_occurrence({"result": bank_statistics.describe(bank)})
    with plt.rc_context({"font.family": ["DejaVu Sans"]}), warnings.catch_warnings(action="error"):
        figure = bank_plots.draw_co_occurrence(shared)
        figure.canvas.draw()
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["tree", "stack", "concept 3"]
    plt.close(figure)
    with plt.rc_context({"font.family": ["DejaVu Sans", "Noto Sans CJK SC"]}):
        assert bank_plots.tick_labels(bank.concepts) == ["tree", "stack 栈", "椭圆"]
