"""What the terminal and the result files say beside the report's own sentences."""

from edrcore.assess.estimates import LEVEL
from edrcore.assess.wording import assumption
from edrcore.results import Results

PURPOSE_OF_WEIGHTS = (
    "The weights serve prediction. They match the training rows to the test rows along the projection alone, and do "
    "not balance every column, as a survey or an estimate of an effect needs."
)


def row_columns(results: Results) -> str:
    """How to read the columns that follow the advised model's prediction."""
    support = 'Where "in support" is false, a prediction is extrapolated in the "column at fault".'
    if "low" not in results.advised:
        return support
    return f'{basis_of_rows(results)}, the real value lies between "low" and "high" for {coverage(results)}. {support}'


def basis_of_rows(results: Results) -> str:
    """What the rows' intervals and probabilities rest on, as the opening of a sentence."""
    labels = results.labels
    return assumption(results.report.assessment) if labels is None else f"Going by your {len(labels):,} labels"


def coverage(results: Results) -> str:
    is_doubtful = results.labels is None and not results.report.assessment.errors.estimate.can_rank
    return f"about {LEVEL:.0%} of the rows" + ", though with these data it may be far fewer" * is_doubtful
