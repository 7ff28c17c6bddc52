"""Which method to use, in one sentence that admits ties."""

from dataclasses import dataclass

from edrcore.data.names import counted
from edrcore.data.problem import Note
from edrcore.evaluation.metrics import Metric
from edrcore.studies.compare import Comparison
from edrcore.studies.engine.methods import BASELINE

MAX_FAR_SHARE = 1 / 3


@dataclass(frozen=True)
class Recommendation:
    method: str
    ties: tuple[str, ...]  # the methods that these data cannot tell from it, and that are as safe a choice
    sentence: str  # holds no text of the user's


def recommend(comparison: Comparison, metric: Metric) -> Recommendation | None:
    """The best of the methods that clearly beat no weighting, or our default if it is one of them and ties with it.

    None until there are intervals to go by.
    """
    ranking, board = comparison.ranking(metric), comparison.boards[metric]
    if BASELINE not in ranking.index or ranking["high"].isna().all():
        return None

    def tied_with(method: str) -> tuple[str, ...]:
        gaps = {other: board.difference(other, method) for other in ranking.index if other != method}
        return tuple(other for other, gap in gaps.items() if gap.low <= 0 <= gap.high)

    def percent(method: str, column: str = "difference") -> str:
        share = abs(ranking[column][method] / ranking["loss"][BASELINE])
        return f"{share:.1%}" if share < 0.1 else f"{share:.0%}"

    def name(method: str) -> str:
        label = comparison.label(method)
        return label if label.startswith("IW") else label[0].lower() + label[1:]

    error = "estimated error" if comparison.estimated else "error"
    winners = list(ranking.index[ranking["high"] < 0])
    if not winners:
        ties = tied_with(BASELINE)
        tie = f" ({counted(len(ties), 'ties', 'tie')} with it)" if ties else ""
        return Recommendation(
            BASELINE, ties, f"Best choice: no weighting, since no method clearly has less {error}{tie}."
        )

    choice = "default" if "default" in winners and "default" in tied_with(winners[0]) else winners[0]
    # An erratic method cannot be told from anything. It counts as a tie only if it clearly helps too.
    ties = tuple(method for method in tied_with(choice) if method in winners)
    rivals = " and ".join(map(name, ties)) if len(ties) <= 2 else f"{len(ties)} other methods"
    gain = f"{percent(choice)} less {error} than no weighting ({percent(choice, 'high')} to {percent(choice, 'low')})"
    return Recommendation(
        choice, ties, f"Best choice: {name(choice)}, with {gain}{f', tied with {rivals}' * bool(ties)}."
    )


def caveat(comparison: Comparison) -> Note | None:
    """How far to trust a comparison that had no test labels."""
    if not comparison.estimated:
        return None
    if comparison.far_share <= MAX_FAR_SHARE:
        return Note(
            "No test labels were used. The estimate assumes that the same rule links the features to the target."
        )
    return Note(
        f"This estimate may well be wrong: it uses no test labels, and {comparison.far_share:.0%} of the test rows are "
        "unlike any training row. Labelling even a few dozen test rows would be a better guide.",
        warning=True,
    )
