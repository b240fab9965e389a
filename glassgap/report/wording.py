"""Numbers and names as they appear in sentences."""

from collections.abc import Iterable

from glassgap.evaluation.scorers import SCORERS
from glassgap.stats.scores import Scores

_MOST_NAMES = 15


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def names(items: Iterable[str]) -> str:
    """Join names with commas, counting the rest of a long list."""
    items = list(items)
    if len(items) > _MOST_NAMES:
        items[_MOST_NAMES - 1 :] = [f"{len(items) - _MOST_NAMES + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def words(identifier: str) -> str:
    return identifier.replace("_", " ")


def p_is(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value > 0 else "p < 1e-300"


def left_out(items: Iterable[str], reason: str) -> list[str]:
    """A note that names what was left out, or no note if nothing was."""
    listed = names(items)
    return [f"Left out {reason}: {listed}."] if listed else []


def reading(scores: Scores) -> str:
    """Say which view the numbers were computed under."""
    metric, tuned = SCORERS[scores.metric].title, SCORERS[scores.results.metric].title
    parts = [f"Scores are {metric} on test rows, which no model was fitted to."]
    if scores.view.winners == "test":
        parts.append(
            "The best model of each role, its winner, is chosen by those same scores, as in the "
            "paper. This is optimistic, most of all for the role with the most models."
        )
    else:
        parts.append(_how_winners_are_chosen(scores))
    if metric != tuned:
        parts.append(f"The models were tuned for {tuned}.")
    if scores.view.families_once:
        parts.append("Each family of duplicate datasets counts once.")
    if (scores.datasets["seeds"] > 1).any():
        parts.append("Seeds are averaged within each dataset before any test.")
    return " ".join(parts)


def merit_meaning(scores: Scores) -> str:
    if not (scores.runs["cv_merit"] - scores.runs["cv_score"]).abs().max() > 0:
        return "In this study it equals the validation score."
    ranking = SCORERS[scores.results.metric].goal != "ranking"
    return (
        f"It is the validation score less a small charge for {'a low ROC AUC and for ' * ranking}"
        "each condition of a small model, which settles near-ties."
    )


def fidelity_meaning(scores: Scores) -> str:
    sentence = "Fidelity is the share of test rows on which a surrogate agrees with its black box"
    # Release 0.1.0 stored the plain share, which is now called agreement, as the fidelity.
    balanced = scores.runs.loc[scores.runs["role"] == "surrogate", "agreement"].notna().any()
    return (
        sentence + ", averaged over the classes that the black box predicts" * bool(balanced) + "."
    )


def _how_winners_are_chosen(scores: Scores) -> str:
    parts = [
        "The best model of each role, its winner, is chosen on the training rows by cv_merit.",
        merit_meaning(scores),
    ]
    if scores.runs["model"].eq("points_table").any():
        parts.append("A points table wins unless a model of another shape is clearly better.")
    if scores.cross_fitted:
        parts.append(
            f"On {count(len(scores.cross_fitted), 'dataset')} that choice is made anew without "
            "each part of the rows that judges it. A role's score is that of those winners, and "
            "the winner that is named is the one chosen on all rows."
        )
    return " ".join(parts)
