"""Which method to use, in one sentence that admits ties."""

from dataclasses import dataclass

from edrcore.diagnostics.metrics import Metric
from edrcore.studies.compare import Comparison
from edrcore.studies.methods import BASELINE


@dataclass(frozen=True)
class Recommendation:
    method: str
    ties: tuple[str, ...]  # the methods that these data cannot tell from it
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

    error = "estimated error" if comparison.estimated else "error"
    winners = list(ranking.index[ranking["high"] < 0])
    if not winners:
        best, ties = ranking.index[0], tied_with(BASELINE)
        if ranking["difference"][best] < 0:
            why = f"{comparison.label(best)} has {percent(best)} less {error}, but that could be chance"
        else:
            why = f"No other method has less {error}"
        return Recommendation(BASELINE, ties, f"Best choice: no weighting. {why}.")

    choice = "default" if "default" in winners and "default" in tied_with(winners[0]) else winners[0]
    ties = tied_with(choice)
    if not ties:
        rivals = "and it clearly beats every other method"
    elif len(ties) <= 2:
        rivals = f"in a tie with {' and '.join(map(comparison.label, ties))}"
    else:
        rivals = f"in a tie with {len(ties)} other methods"
    gain = f"{percent(choice)} less {error} than no weighting ({percent(choice, 'high')} to {percent(choice, 'low')})"
    return Recommendation(choice, ties, f"Best choice: {comparison.label(choice)}. It has {gain}, {rivals}.")
