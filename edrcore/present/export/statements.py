"""What the terminal and the result files say beside the report's own sentences."""

from collections.abc import Iterable

from edrcore.analysis import Score
from edrcore.answer import Answer
from edrcore.assess.wording import ASSUMING
from edrcore.evaluation.estimates import LEVEL
from edrcore.evaluation.metrics import LABELS
from edrcore.tables.datasets.sources import Source, reading_notes
from edrcore.tables.names import number
from edrcore.tables.problem import Note

PURPOSE_OF_WEIGHTS = (
    "The weights serve prediction. They match the training rows to the test rows along the projection alone, and do "
    "not balance every column, as a survey or an estimate of an effect needs."
)


def all_notes(answer: Answer, source: Source, others: Iterable[Note] = ()) -> tuple[Note, ...]:
    """From reading the files and from every model, each once, without those that the report gives as reasons."""
    of_models = (note for model in answer.models.values() for note in model.notes_)
    notes = dict.fromkeys((*reading_notes(source), *answer.analysis.notes, *of_models, *others))
    return tuple(note for note in notes if note.text not in answer.report.reasons)


def real_score(answer: Answer) -> Score | None:
    return answer.analysis.score(answer.report.metric)


def real_error(answer: Answer) -> str:
    if (score := real_score(answer)) is None:
        return ""
    errors = f"{number(score.final)} reweighted, against {number(score.unweighted)} unweighted"
    return f"{LABELS[score.metric]} on the {score.n_rows:,} labelled test rows: {errors}."


def row_columns(answer: Answer) -> str:
    """How to read the columns that follow the advised model's prediction."""
    support = (
        'Where "in support" is false, a prediction rests on values that training cannot vouch for, in the '
        '"column at fault".'
    )
    if "low" not in answer.advised:
        return support
    return f'{basis_of_rows(answer)}, the real value lies between "low" and "high" for {coverage(answer)}. {support}'


def basis_of_rows(answer: Answer) -> str:
    """What the rows' intervals and probabilities rest on, as the opening of a sentence."""
    return ASSUMING if answer.labels is None else f"Going by your {len(answer.labels):,} labels"


def coverage(answer: Answer) -> str:
    is_doubtful = answer.labels is None and not answer.report.evidence.evaluation.can_rank
    return f"about {LEVEL:.0%} of the rows" + ", though with these data it may be far fewer" * is_doubtful
