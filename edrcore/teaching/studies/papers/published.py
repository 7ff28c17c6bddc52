"""The figures that the papers' authors give, with ours beside them and in words."""

import pandas as pd

from edrcore.teaching.studies.engine.methods import BASELINE, label
from edrcore.teaching.studies.engine.study import StudyResults
from edrcore.teaching.studies.papers.cv_shift import SPREADS
from edrcore.teaching.studies.papers.penalties import SELECTORS
from edrcore.teaching.studies.papers.wang_rudin import EXAMPLE_SIZES
from edrcore.teaching.studies.sweeps import SYMBOLS, Swept

# Wang & Rudin's Tables 1 and 2: the mean absolute error and its standard deviation, at each of `EXAMPLE_SIZES`.
_TABLES = {
    (1, "jp"): ((0.16, 0.08), (0.13, 0.04), (0.13, 0.03), (0.14, 0.03)),
    (1, BASELINE): ((0.26, 0.04), (0.26, 0.03), (0.26, 0.02), (0.25, 0.02)),
    (1, "ulsif"): ((0.26, 0.04), (0.26, 0.02), (0.25, 0.02), (0.25, 0.02)),
    (1, "sir"): ((0.26, 0.03), (0.26, 0.03), (0.26, 0.03), (0.26, 0.02)),
    (1, "rp"): ((0.26, 0.04), (0.26, 0.03), (0.25, 0.02), (0.25, 0.02)),
    (2, "jp"): ((0.26, 0.10), (0.20, 0.11), (0.23, 0.11), (0.22, 0.13)),
}
ERRORS = pd.DataFrame(
    [
        (example, method, n, *cell)
        for (example, method), row in _TABLES.items()
        for n, cell in zip(EXAMPLE_SIZES, row, strict=True)
    ],
    columns=["example", "method", "n", "loss", "loss_sd"],
)
# Their section 4.2: the mean loadings of JP(1) on X1 and X2, at N = 200.
LOADINGS = {1: (0.01, 0.99), 2: (0.49, 0.53)}
# Kouw & Loog's saved runs: the mean chosen penalty at each of `SPREADS`.
PENALTIES = {
    "target": (0, 0.3, 9.4, 99, 212, 319),
    "true": (12, 0.3, 10, 50, 70, 84),
    "nearest": (8.6, 4.8, 9.4, 33, 55, 70),
    "gaussian": (0.7, 2.1, 12, 32, 53, 54),
}


def read_examples(results: StudyResults) -> str:
    """Each reading completes a sentence that opens with the number of repeats."""
    rows = results.table.query("metric == 'absolute' and n == n.max()").set_index(["example", "method"])["loss"]
    found = (f"{rows[at, 'jp']:.2f} in Example {at}, against {rows[at, BASELINE]:.2f} unweighted" for at in (1, 2))
    return f"with {results.table['n'].max()} rows, JP(1)'s error is {', and '.join(found)}."


def read_against_unweighted(swept: Swept, results: StudyResults) -> str:
    rows = results.table[results.table["metric"] == results.table["metric"].iloc[0]].query("method == 'jp'")
    sides = {"better": rows[swept][rows["high"] < 0], "worse": rows[swept][rows["low"] > 0]}
    found = [f"{side} at {SYMBOLS[swept]} = {', '.join(map(str, at))}" for side, at in sides.items() if len(at)]
    changes = rows["difference"] / (rows["loss"] - rows["difference"])
    clear = f"is clearly {', and '.join(found)}" if found else f"is not clearly different at any {SYMBOLS[swept]}"
    return f"JP changes the unweighted model's error by {changes.min():+.0%} to {changes.max():+.0%}. It {clear}."


def read_penalties(results: StudyResults) -> str:
    chosen = results.table.query("target_sd == target_sd.max()").set_index("selector")["mean_lambda"]
    return (
        f"the best penalty at the widest spread averages {chosen['target']:.0f}. Plain validation chooses "
        f"{chosen['unweighted']:.0f}, exact weights {chosen['true']:.0f}, and our remedy {chosen['imputed']:.0f}."
    )


def errors_beside(table: pd.DataFrame) -> pd.DataFrame:
    """From the `examples` study: a row for each example and method, and two columns for each N."""

    def cells(errors: pd.DataFrame, digits: int) -> dict[tuple[int, str, int], str]:
        rows = errors[["example", "method", "n", "loss", "loss_sd"]].itertuples(index=False)
        return {
            (example, method, n): f"{loss:.{digits}f}" + (f" ({sd:.2f})" if pd.notna(sd) else "")
            for example, method, n, loss, sd in rows
        }

    sources = {"paper": cells(ERRORS, 2), "ours": cells(table[table["metric"] == "absolute"], 3)}
    return pd.DataFrame(
        {"Example": example, "Method": label(method, 1)}
        | {
            f"N = {n}, {name}": source.get((example, method, n), "")
            for n in table["n"].unique()
            for name, source in sources.items()
        }
        for example, method in dict.fromkeys(key[:2] for key in sources["ours"])
    )


def loadings_beside(table: pd.DataFrame) -> pd.DataFrame:
    ours = table[(table["metric"] == "absolute") & (table["n"] == 200) & table["method"].isin(["jp", "recipe"])]
    rows = [(example, "As published", *pair) for example, pair in LOADINGS.items()]
    for example, method, x1, x2 in ours[["example", "method", "loading_x1", "loading_x2"]].itertuples(index=False):
        starts = "random" if method == "recipe" else "screened"
        rows.append((example, f"Ours, from {starts} starts", round(x1, 2), round(x2, 2)))
    return pd.DataFrame(rows, columns=["Example", "Source", "X1", "X2"]).sort_values("Example", kind="stable")


def penalties_beside(table: pd.DataFrame) -> pd.DataFrame:
    """From the `cv-shift` study: for each selector, the authors' row if they have one, and then ours."""
    ours = table.pivot_table("mean_lambda", "selector", "target_sd")[list(SPREADS)].round(1)
    rows: list[tuple] = []
    for selector, name in SELECTORS.items():
        if selector in PENALTIES:
            rows.append((name, "authors", *PENALTIES[selector]))
        rows.append((name, "ours", *ours.loc[selector]))
    return pd.DataFrame(rows, columns=["Selector", "Source", *(f"sd {spread:g}" for spread in SPREADS)])
