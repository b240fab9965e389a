"""What scorecards and points tables share: points are added, and the total gives the risk."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .cells import Cells, Floats
from .decimals import spell
from .logit import softmax
from .model import Explanation, Model, decide
from .reasons import Factor, distinct_rows, rank_reasons
from .states import locate
from .wording import aligned, percent, printable

#: Class scores this close are equal but for rounding (0.1 + 0.2 and 0.3), so the first class wins.
TIE = 1e-9
_RISKS_PER_LINE = 12


class Risk(NamedTuple):
    """A total, its probability of the positive class, and whether that class is predicted."""

    total: float
    probability: float
    flagged: bool


@dataclass(frozen=True, kw_only=True)
class Additive(Model):
    """Log-odds are ``intercept + slope * total points``.

    With two classes there is one total, for the positive class. With more, there are points and an
    intercept for every class, and the probabilities are the softmax of the classes' scores.
    """

    intercept: tuple[float, ...]
    slope: float = 1.0

    @abstractmethod
    def totals(self, cells: Cells) -> Floats:
        """Add up the points in printed order, to an array of shape (rows, 1 or classes)."""

    @property
    @abstractmethod
    def factors(self) -> tuple[Factor, ...]:
        """The variables, as possible reasons."""

    @property
    @abstractmethod
    def possible_totals(self) -> Floats:
        """With two classes, the totals that can occur, rising; empty if they are too many."""

    def probabilities(self, cells: Cells) -> Floats:
        return self.probabilities_at(self.totals(cells))

    def probabilities_at(self, totals: Floats) -> Floats:
        """Turn totals of shape (rows, 1 or classes) into probabilities of shape (rows, classes)."""
        scores = np.array(self.intercept) + self.slope * totals
        if len(self.intercept) > 1:
            best = scores.max(axis=1, keepdims=True)
            scores = np.where(best - scores <= TIE, best, scores)
        return softmax(scores)

    def explain(self, cells: Cells) -> Explanation:
        states = [locate(factor.column, factor.states, cells) for factor in self.factors]
        groups = np.arange(len(cells))
        if not any(factor.slope for factor in self.factors):
            # Rows in the same states get the same answer, and a large table repeats them often.
            sizes = [len(factor.states) for factor in self.factors]
            groups, distinct = distinct_rows(states, sizes, len(cells))
            cells, states = cells.take(distinct), [state[distinct] for state in states]
        totals = self.totals(cells)
        probabilities = self.probabilities_at(totals)
        chosen = decide(probabilities, self.cutoff)
        points = totals[:, 0] if totals.shape[1] == 1 else totals[np.arange(len(cells)), chosen]
        reasons, texts = rank_reasons(self.factors, cells, states, chosen)
        probabilities = probabilities.take(groups, axis=0)
        return Explanation(probabilities, reasons[groups], texts, self._tidy(points)[groups])

    def _tidy(self, points: Floats) -> Floats:
        """Give totals as a person would add them up: 0.3, not 0.30000000000000004."""
        return np.where(np.abs(points) < 1e6, np.clip(points, -1e6, 1e6).round(9), points)

    def risks(self, most: int | None = 36) -> tuple[Risk, ...]:
        """Tabulate the risk at totals that can occur; empty beyond two classes.

        Parameters
        ----------
        most : int or None, default 36
            If more totals can occur, those with a risk between 0.1% and 99.9% are thinned evenly.
            Both ends stay, and so do the totals on either side of the cut-off.
        """
        totals = self.possible_totals
        probabilities = self.probabilities_at(totals[:, None])[:, 1] if len(totals) else totals
        flagged = probabilities > self.cutoff
        shown = np.arange(len(totals))
        if most is not None and len(totals) > most:
            turn = np.flatnonzero(np.diff(flagged))
            middle = shown[np.abs(probabilities - 0.5) < 0.499]
            even = np.linspace(0, len(middle) - 1, min(most - 4, len(middle))).round().astype(int)
            shown = np.unique(np.concatenate([shown[[0, -1]], middle[even], turn, turn + 1]))
        columns = self._tidy(totals)[shown], probabilities[shown], flagged[shown]
        return tuple(map(Risk, *(column.tolist() for column in columns), strict=False))

    @property
    def cutoff_points(self) -> float | None:
        """The total nearest to the cut-off that is still flagged; ``None`` if none is known.

        Totals from here up are flagged or, where ``slope`` is negative, from here down.
        """
        flagged = [risk.total for risk in self.risks(None) if risk.flagged]
        return (max if self.slope < 0 else min)(flagged, default=None)

    @property
    def decision_rule(self) -> str:
        if (total := self.cutoff_points) is None:
            return super().decision_rule
        negative, positive = map(printable, self.classes)
        return (
            f"Predict {printable(self.target)} = {positive} (the positive class) at a total of "
            f"{spell(total)} or {'less' if self.slope < 0 else 'more'}, where its probability is "
            f"above the cut-off {spell(self.cutoff)}; else {negative}."
        )

    @property
    def _event(self) -> str:
        return f"{printable(self.target)} = {printable(self.classes[1])}"

    @property
    def formula(self) -> str:
        """One sentence on how points become a probability."""
        sign, slope = "-" if self.slope < 0 else "+", spell(abs(self.slope))
        if len(self.intercept) > 1:
            pairs = zip(self.classes, self.intercept, strict=True)
            bases = ", ".join(f"{printable(label)}: {spell(base)}" for label, base in pairs)
            return (
                f"Each class scores its base ({bases}) {sign} {slope} * its total points; "
                "its probability is its share of exp(score)."
            )
        score = f"{spell(self.intercept[0])} {sign} {slope} * total points"
        return f"P({self._event}) = 1 / (1 + exp(-({score})))"

    def _risk_lines(self) -> Iterator[str]:
        risks = self.risks()
        if len(risks) < 2:
            risks = ()
        width = max((len(spell(risk.total)) for risk in risks), default=0)
        for start in range(0, len(risks), _RISKS_PER_LINE):
            line = risks[start : start + _RISKS_PER_LINE]
            totals = ["total", *(spell(risk.total).rjust(max(width, 5)) for risk in line)]
            yield from aligned([totals, ["risk", *(percent(r.probability) for r in line)]], [0])
            yield ""
        yield self.formula
