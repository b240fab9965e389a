"""Numbers and names as they appear in sentences."""

from __future__ import annotations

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
    parts = [f"Scores are {metric} on the test rows."]
    if scores.view.winners == "test":
        parts.append(
            "Winners are chosen by those same scores, as in the paper. This is optimistic, most "
            "of all for the role with the most models."
        )
    else:
        parts.append(f"Winners are chosen by validation {tuned} on the training rows.")
    if metric != tuned:
        parts.append(f"The models were tuned for {tuned}.")
    if scores.view.families_once:
        parts.append("Each family of duplicate datasets counts once.")
    if (scores.datasets["seeds"] > 1).any():
        parts.append("Seeds are averaged within each dataset before any test.")
    return " ".join(parts)
