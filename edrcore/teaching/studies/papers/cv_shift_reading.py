"""What the chosen ridge penalties show, in words: for one draw, or for the typical one of several."""

from dataclasses import dataclass

import pandas as pd

from edrcore.teaching.studies.papers.cv_shift_curves import penalty_text

CLOSE = 0.03  # test errors within this share of the lowest one count as equal


@dataclass(frozen=True)
class _Choice:
    penalty: float  # the median
    end: str | None  # "smallest" or "largest", if at least half of the repeats choose that end of the grid
    excess: float  # the mean share by which the test error exceeds its lowest; NaN without test labels

    @classmethod
    def typical(cls, rows: pd.DataFrame, grid: pd.Index) -> "_Choice":
        for end, penalty in (("smallest", grid[0]), ("largest", grid[-1])):
            if rows["penalty"].eq(penalty).mean() >= 0.5:
                return cls(rows["penalty"].median(), end, rows["excess_share"].mean())
        return cls(rows["penalty"].median(), None, rows["excess_share"].mean())

    def __str__(self) -> str:
        remarks = [f"the {self.end} tried"] if self.end else []
        if pd.notna(self.excess):
            remarks.append(f"test error +{self.excess:.0%}")
        return penalty_text(self.penalty) + (f" ({', '.join(remarks)})" if remarks else "")


def read_choices(choices: pd.DataFrame, grid: pd.Index) -> tuple[str, str]:
    """The conclusion, and the numbers behind it. `choices` is one or more `Curves.choices` on the penalties `grid`."""
    found = {name: _Choice.typical(rows, grid) for name, rows in choices.groupby("selector")}
    weights, weighted = ("exact weights", found["true"]) if "true" in found else ("uLSIF’s weights", found["ulsif"])
    plain, remedy, target = found["unweighted"], found["imputed"], found.get("target")
    typically = "typically " * (len(choices) > len(found))
    numbers = f"Plain validation {typically}chooses {plain}, {weights} choose {weighted}, and our remedy {remedy}."
    if target is None:
        return "Without test labels, nothing can tell which choice is right, or whether our remedy fails.", numbers
    conclusion = f"{_on_weights(weights, weighted, plain, target)} {_on_remedy(remedy, weighted)}"
    return conclusion, f"{_on_target(target, typically)} {numbers} Each percentage is above the lowest test error."


def _on_target(target: _Choice, typically: str) -> str:
    if target.end is None:
        return f"By the test labels, the best penalty is {typically}{penalty_text(target.penalty)}."
    return (
        f"The test error is {typically}lowest at the {target.end} penalty tried, so the grid does not show where it "
        "stops falling."
    )


def _on_weights(weights: str, weighted: _Choice, plain: _Choice, target: _Choice) -> str:
    if max(weighted.excess, plain.excess) <= CLOSE:
        return "Validation chooses well here, with or without weights."
    if weighted.excess <= CLOSE:
        return f"Plain validation chooses badly here, and {weights} mend that."
    if weighted.penalty < target.penalty:
        return f"With {weights}, validation chooses too small a penalty, as the paper finds."
    if weighted.penalty > target.penalty:
        return f"With {weights}, validation chooses too large a penalty, which is not what the paper finds."
    return f"With {weights}, validation usually chooses well, but some of its choices are costly."


def _on_remedy(remedy: _Choice, weighted: _Choice) -> str:
    if remedy.excess <= CLOSE:
        return "Our remedy chooses well."
    if remedy.excess > weighted.excess + CLOSE:
        return "Our remedy fails: it does worse than the weights."
    if remedy.excess < weighted.excess - CLOSE:
        return "Our remedy does better than the weights, but it falls short too."
    return "Our remedy fails to improve on the weights."
