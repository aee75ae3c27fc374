"""What the PTMLTC paper published, and judging a claim against our runs."""

import pandas as pd

from lib.study.tables import save_table

COLUMNS = ["method", "shots", "micro_f1", "micro_sd", "macro_f1", "macro_sd"]

QUOTED_METHODS = pd.DataFrame(
    [
        ("textcnn", 1, 6.60, 1.23, 5.70, 0.89),
        ("tagbert", 1, 9.83, 0.77, 6.05, 2.16),
        ("bertfgm", 1, 6.65, 2.47, 2.11, 2.13),
        ("ptmltc", 1, 53.86, 3.16, 49.04, 3.42),
        ("textcnn", 5, 29.49, 0.62, 29.84, 2.67),
        ("tagbert", 5, 47.06, 0.18, 41.50, 6.90),
        ("bertfgm", 5, 34.72, 0.99, 26.66, 3.12),
        ("ptmltc", 5, 62.37, 0.43, 58.84, 0.84),
    ],
    columns=COLUMNS,
)
"""Tables 2 and 3: the paper's own data set, with chinese-roberta-wwm-ext."""

QUOTED_ABLATIONS = pd.DataFrame(
    [
        ("bert-base-chinese", 1, 50.74, 1.53, 46.11, 2.68),
        ("bert-base-chinese", 5, 58.56, 1.50, 54.28, 1.47),
        ("chinese-roberta-wwm-ext", 1, 53.86, 3.16, 49.04, 3.42),
        ("chinese-roberta-wwm-ext", 5, 62.37, 0.43, 58.84, 0.84),
        ("it belongs to", 1, 53.86, 2.74, 49.04, 3.12),
        ("it belongs to", 5, 62.37, 1.05, 58.84, 0.89),
        ("the concept is", 1, 50.98, 2.92, 51.35, 2.15),
        ("the concept is", 5, 58.44, 0.77, 54.28, 1.15),
        ("the concept belongs to", 1, 52.76, 3.13, 46.83, 2.47),
        ("the concept belongs to", 5, 60.99, 0.37, 53.85, 0.62),
    ],
    columns=COLUMNS,
)
"""Tables 4 and 5. Table 5 heads every column "Micro F1"; its first row shows that micro and macro alternate."""


def verdict(differences: pd.DataFrame) -> str:
    """Judge the claim that every one of these `paired` differences is positive."""
    if differences.empty:
        return "could not be tested"
    if (differences["low"] > 0).all():
        return "held"
    if (differences["high"] <= 0).any():
        return "did not hold"
    if differences["low"].isna().any():
        return "not settled: one episode, which " + (
            "agrees" if (differences["difference"] > 0).all() else "does not agree"
        )
    return "not settled: " + ("the means agree" if (differences["difference"] > 0).all() else "the means do not agree")


def span(values: pd.Series, digits: int = 1) -> str:
    """The range of some figures, for a sentence."""
    low, high = f"{values.min():z.{digits}f}", f"{values.max():z.{digits}f}"
    return "not measured" if values.empty else low if low == high else f"{low} to {high}"


def by_cell(table: pd.DataFrame, column: str = "difference", digits: int = 1) -> str:
    """A column's figures for each bank and number of shots, for a sentence."""
    if table.empty:
        return "no bank"
    return "; ".join(
        f"{bank}: " + ", ".join(f"{span(cell[column], digits)} at {k}-shot" for k, cell in rows.groupby("shots"))
        for bank, rows in table.groupby("bank", sort=False)
    )


def held(met: bool) -> str:
    """The verdict on a claim that needs no interval."""
    return "held" if met else "did not hold"


def claims(name: str, rows: list[tuple[str, str, str]]) -> str:
    """Save rows of (claim, verdict, evidence) as the table `claims_NAME`, and return them as Markdown."""
    save_table(pd.DataFrame(rows, columns=["claim", "verdict", "evidence"]), f"claims_{name}")
    lines = [f"| {claim} | **{finding}** | {evidence} |" for claim, finding, evidence in rows]
    return "\n".join(["| Claim | Verdict | Evidence |", "| --- | --- | --- |", *lines])
