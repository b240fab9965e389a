"""The paper's rule set, which ranks rules by precision and falls back on partial matches."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from glassgap.encoding.features import Feature, encode
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.league.surrogates import most_confident
from glassgap.learners.league.training import League
from glassgap.learners.tree_batch import TreeBatch
from glassgap.readable import Cells, Condition, Rule, RuleList
from glassgap.readable.cells import Integers, Mask
from glassgap.readable.conditions import all_hold, conjunction
from glassgap.readable.evidence import Counter
from glassgap.readable.model import Explanation, decide

MIN_PRECISION = 0.5
MIN_COVERAGE = 0.01


@dataclass(frozen=True, kw_only=True)
class RuleSet(RuleList):
    """Rules in order of rank, each counted on all the training rows that it covers.

    The first rule that holds answers, or else the first with the largest share of true conditions.
    ``default`` counts all training rows, and answers only if there are no rules. The league and its
    surrogates, which read the matrix of ``features``, are kept for :meth:`measures`.
    Partial matches make it no ordinary rule list, so it cannot be saved or exported.
    """

    league: League
    surrogates: TreeBatch
    features: tuple[Feature, ...]

    def match(self, cells: Cells) -> tuple[Integers, Mask]:
        """Return the position of the rule that answers each row, and whether all of it holds."""
        shares = np.zeros((len(self.cases), len(cells)))
        for share, rule in zip(shares, self.rules, strict=False):
            holding = [condition.holds(cells) for condition in rule.conditions]
            share[:] = np.mean(holding, axis=0) if holding else 1
        return shares.argmax(axis=0), shares.max(axis=0) == 1

    def route(self, cells: Cells) -> Integers:
        return self.match(cells)[0]

    def explain(self, cells: Cells) -> Explanation:
        full = super().explain(cells)
        texts = [*full.texts, *(f"partial match: {text}" for text in full.texts)]
        reasons = full.reasons + len(full.texts) * ~self.match(cells)[1]
        return full._replace(reasons=reasons, texts=texts)

    def measures(self, cells: Cells) -> dict[str, float]:
        X = np.ascontiguousarray(encode(self.features, cells))
        regions = self.league.router.assign(X)
        answers = decide(self.league.team.outputs(X, regions))
        return {
            "size": float(self.size),
            "rule_length": self.n_conditions / max(self.size, 1),
            "coverage": float(self.match(cells)[1].mean()),
            "agreement": float(np.mean(decide(self.probabilities(cells)) == answers)),
            "assignment_accuracy": float(np.mean(most_confident(self.surrogates, X) == regions)),
            "routing_features": float(len(self.league.router.features)),
        }

    def _lines(self) -> Iterator[str]:
        for position, rule in enumerate(self.rules):
            head = f"{'else if' if position else 'if'} {conjunction(rule.conditions) or 'true'}"
            precision, coverage = standing(rule, sum(self.default))
            yield (
                f"{head}: {self.outcome(rule.counts, rule.rows)}  "
                f"precision {precision:.1%}, coverage {coverage:.1%}"
            )
        if self.rules:
            yield "else: the first rule with the largest share of true conditions (a partial match)"
        else:
            yield f"always: {self.outcome(self.default, self.default_rows)}"


def standing(rule: Rule, rows: float) -> tuple[float, float]:
    """Return a rule's precision and its coverage of this many rows."""
    return max(rule.counts) / sum(rule.counts), sum(rule.counts) / rows


def ranked(
    candidates: Iterable[tuple[tuple[Condition, ...], int]], train: TrainingSet
) -> list[Rule]:
    """Filter pairs of conditions and class, and order them by precision and then coverage.

    A class that would lose all of its rules keeps its widest one, with a warning.
    """
    cells, labels, weights = train.unmerged
    counter, rows = Counter.of(labels, weights, len(train.classes)), len(labels)
    by_class: dict[int, list[Rule]] = {}
    for conditions, label in dict.fromkeys(candidates):
        rule = Rule(conditions, *counter.count(all_hold(conditions, cells)))
        if rule.rows and decide(np.array([rule.counts]) / sum(rule.counts))[0] == label:
            by_class.setdefault(label, []).append(rule)
    if not by_class:
        warnings.warn("No rule was found, so every row gets the class shares.", stacklevel=2)
    kept = []
    for label, rules in by_class.items():
        least = (MIN_PRECISION, MIN_COVERAGE)
        passed = [rule for rule in rules if np.greater_equal(standing(rule, rows), least).all()]
        if not passed:
            warnings.warn(
                f"No rule for the class {train.classes[label]!r} reaches {MIN_PRECISION:.0%} "
                f"precision and {MIN_COVERAGE:.0%} coverage, so its widest rule is kept.",
                stacklevel=2,
            )
        kept += passed or [max(rules, key=lambda rule: sum(rule.counts))]
    return sorted(kept, key=lambda rule: standing(rule, rows), reverse=True)
