"""What the PTMLTC paper published, and judging a claim against our runs."""

from pathlib import Path

import pandas as pd

from lib.study.tables import save_table

_QUOTED = pd.read_csv(Path(__file__).with_name("ptmltc_quoted.csv"), index_col="tables")
QUOTED_METHODS = _QUOTED.loc["2 and 3"].reset_index(drop=True)
"""On the paper's own data set, with chinese-roberta-wwm-ext."""
QUOTED_ABLATIONS = _QUOTED.loc["4 and 5"].reset_index(drop=True)
"""Table 5 heads every column "Micro F1"; its first row shows that micro and macro alternate."""


def verdict(differences: pd.DataFrame) -> str:
    """Judge the claim that every one of these `paired` differences is positive."""
    if differences.empty:
        return "could not be tested"
    if (differences["low"] > 0).all():
        return "held"
    if (differences["high"] <= 0).any():
        return "did not hold"
    agree = (differences["difference"] > 0).all()
    if differences["low"].isna().any():
        return "not settled: one episode, which " + ("agrees" if agree else "does not agree")
    return "not settled: the means " + ("agree" if agree else "do not agree")


def span(values: pd.Series, digits: int = 1) -> str:
    """The range of some figures, for a sentence."""
    low, high = f"{values.min():z.{digits}f}", f"{values.max():z.{digits}f}"
    return "not measured" if values.empty else low if low == high else f"{low} to {high}"


def by_cell(table: pd.DataFrame, column: str = "difference", digits: int = 1) -> str:
    """A column's figures for each bank and number of shots, for a sentence."""
    cells = (
        f"{bank}: " + ", ".join(f"{span(cell[column], digits)} at {k}-shot" for k, cell in rows.groupby("shots"))
        for bank, rows in table.groupby("bank", sort=False)
    )
    return "; ".join(cells) or "no bank"


def held(met: bool) -> str:
    """The verdict on a claim that needs no interval."""
    return "held" if met else "did not hold"


def claims(name: str, rows: list[tuple[str, str, str]]) -> str:
    """Save rows of (claim, verdict, evidence) as the table `claims_NAME`, and return them as Markdown."""
    save_table(pd.DataFrame(rows, columns=["claim", "verdict", "evidence"]), f"claims_{name}")
    lines = [f"| {claim} | **{finding}** | {evidence} |" for claim, finding, evidence in rows]
    return "\n".join(["| Claim | Verdict | Evidence |", "| --- | --- | --- |", *lines])
