"""Figures of banks and their episodes."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from conceptlink.bank import Bank
from conceptlink.fonts import CHINESE_FONTS
from lib.study.plots import NEUTRAL, bank_colours, plain_ticks

# The concepts of ds408, model-translated.
ENGLISH = {
    "B树": "B-tree",
    "二叉排序树": "binary search tree",
    "二叉树的遍历": "traversal of a binary tree",
    "二叉树遍历": "binary tree traversal",
    "入栈出栈序列": "push and pop sequences",
    "关键路径": "critical path",
    "哈夫曼树": "Huffman tree",
    "图的概念": "graph basics",
    "图的遍历": "graph traversal",
    "堆的概念": "heap basics",
    "复杂度分析": "complexity analysis",
    "完全二叉树": "complete binary tree",
    "平均查找长度": "average search length",
    "平衡二叉树": "balanced binary tree",
    "归并排序": "merge sort",
    "拓扑排序": "topological sort",
    "排序算法": "sorting algorithms",
    "插入排序": "insertion sort",
    "散列表": "hash table",
    "数组查找": "array search",
    "最小生成树": "minimum spanning tree",
    "栈": "stack",
    "树的概念": "tree basics",
    "特殊矩阵": "special matrices",
    "邻接矩阵": "adjacency matrix",
    "链表": "linked list",
    "队列": "queue",
    "顺序表": "sequential list",
}


def tick_labels(concepts: Sequence[str]) -> list[str]:
    """Names to draw. A Chinese one gets its English too, and is itself left out where no font can show it."""
    if set(plt.rcParams["font.family"]) & set(CHINESE_FONTS):
        return [f"{ENGLISH.get(name, '')} {name}".strip() for name in concepts]
    return [name if name.isascii() else ENGLISH.get(name, f"concept {j + 1}") for j, name in enumerate(concepts)]


def draw_links(bank: Bank) -> Figure:
    """A few exercises on the left, each joined to its concepts on the right."""
    figure, axes = plt.subplots(figsize=(9, 0.85 * len(bank) + 0.4))
    concepts = list(dict.fromkeys(concept for tags in bank.tags for concept in tags))
    height = dict(zip(concepts, np.linspace(0, len(bank) - 1, len(concepts)), strict=True))
    box = {"boxstyle": "round,pad=0.5", "facecolor": "0.96", "edgecolor": NEUTRAL}
    for row, (text, tags) in enumerate(zip(bank.texts, bank.tags, strict=True)):
        wrapped = textwrap.fill(text, 66)
        axes.text(0.6, row, wrapped, ha="right", va="center", multialignment="left", bbox=box, parse_math=False)
        for concept in tags:
            axes.plot([0.61, 0.77], [row, height[concept]], color="C0")
    for concept in concepts:
        axes.text(0.78, height[concept], concept, va="center", bbox={**box, "facecolor": "white", "edgecolor": "C0"})
    axes.set(xlim=(0, 1), ylim=(len(bank) - 0.5, -0.5))
    axes.set_axis_off()
    return figure


def draw_ranks(counts: Mapping[str, Sequence[int]], quoted: Sequence[int]) -> Figure:
    """Each bank's concepts from the commonest to the rarest, beside the paper's."""
    figure, axes = plt.subplots(figsize=(8, 4))
    colours = bank_colours(counts)
    for bank, values in counts.items():
        axes.plot(range(1, len(values) + 1), sorted(values, reverse=True), color=colours[bank], label=bank)
    axes.plot(range(1, len(quoted) + 1), sorted(quoted, reverse=True), "k--", label="the paper's (quoted)")
    axes.set(xlabel="rank of the concept", ylabel="exercises (log scale)", yscale="log")
    plain_ticks(axes)
    axes.legend(ncols=2)
    return figure


def draw_co_occurrence(shared: pd.DataFrame) -> Figure:
    """The lower triangle of `bank_statistics.co_occurrence`, the commonest concept first."""
    order = np.argsort(-np.diag(shared), kind="stable")
    values = shared.to_numpy()[np.ix_(order, order)]
    names = np.array(tick_labels(list(shared.index)))[order]
    side = 2.5 + 0.24 * len(names)
    figure, axes = plt.subplots(figsize=(side + 0.5, side))
    style = {"annot": True, "fmt": "d", "cbar": False, "linewidths": 0.5, "linecolor": "0.92", "ax": axes}
    diagonal = np.eye(len(values), dtype=bool)
    sns.heatmap(values, mask=~diagonal, cmap=["0.88"], **style)
    sns.heatmap(
        values, mask=np.tril(values, -1) == 0, cmap="Blues", vmin=0, xticklabels=names, yticklabels=names, **style
    )
    axes.grid(False)
    return figure


def draw_labels(bank: Bank, rows: Mapping[str, Sequence[int]]) -> Figure:
    """A small bank's labels, once for each stage of a sampler, with the exercises that it holds in colour."""
    figure, panels = plt.subplots(len(rows), figsize=(9, 1.55 * len(rows)), sharex=True, squeeze=False)
    for axes, (stage, chosen) in zip(panels.flat, rows.items(), strict=True):
        held = np.isin(np.arange(len(bank)), chosen)
        exercise, concept = np.nonzero(bank.labels)
        axes.scatter(exercise, concept, marker="s", s=55, color=np.where(held[exercise], "C0", "0.85"))
        counts = bank.labels[held].sum(axis=0)
        axes.set_yticks(range(len(counts)), [f"{name}: {n}" for name, n in zip(bank.concepts, counts, strict=True)])
        axes.set_ylim(len(counts) - 0.4, -0.6)
        axes.set_title(f"{stage} ({held.sum()} exercises)", loc="left")
        axes.grid(False)
    panels[-1, 0].set_xlabel("exercise")
    return figure


def draw_frequencies(frequencies: pd.DataFrame) -> Figure:
    """A panel for each bank of `episode_statistics.frequencies`: a concept's share of support sets and of the bank."""
    banks = frequencies.groupby("bank", sort=False)
    columns = min(4, len(banks))
    rows = -(-len(banks) // columns)
    figure, panels = plt.subplots(rows, columns, figsize=(2.6 * columns + 0.4, 2.7 * rows), squeeze=False)
    for axes, (bank, concepts) in zip(panels.flat, banks, strict=False):
        shares = concepts[["in_bank", "in_support"]].to_numpy()
        span = (shares.min() / 1.3, shares.max() * 1.3)
        axes.plot(span, span, "--", color=NEUTRAL, label="equal shares")
        for (shots, points), marker in zip(concepts.groupby("shots"), cycle("o^sD")):
            axes.scatter(points["in_bank"], points["in_support"], 14, marker=marker, alpha=0.7, label=f"{shots}-shot")
        axes.set(title=bank, xscale="log", yscale="log", xlim=span, ylim=span)
        plain_ticks(axes)
    for axes in panels.flat[len(banks) :]:
        axes.set_axis_off()
    panels[0, 0].legend(loc="lower right", fontsize="small")
    figure.supxlabel("exercises that test the concept, % of the bank", fontsize="medium")
    figure.supylabel("% of the support sets", fontsize="medium")
    return figure
