"""A logistic model of a few rules and linear terms."""

from collections.abc import Sequence

from glassgap.encoding.bins import Bins, refined_rule
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.beam import RuleSearch
from glassgap.learners.additive.newton import row_losses
from glassgap.learners.additive.stepwise import Key, Selection, Stepwise
from glassgap.learners.base import ReadableClassifier
from glassgap.readable import Model, RuleTerm


class ScorecardClassifier(ReadableClassifier):
    """A scorecard of at most ``max_size`` terms, each a rule or a linear term.

    Terms are added one at a time, each scored after projecting out those already in, and then
    replaced in turn while that helps. Rules come from a beam search on binned columns, and their
    thresholds are finally refined on the raw values. Lines that test one column alone are
    exclusive, so a row meets at most one of them.

    Parameters
    ----------
    max_size : int, default=7
        The most terms, the intercept apart.
    max_conditions : int, default=3
        The most conditions in a rule.
    penalty : float, default=1.5
        The log-likelihood that a typical condition has to earn. Larger means a simpler model.
    ridge : float, default=1.0
        The L2 penalty on the weights, with linear terms standardised.

    Attributes
    ----------
    model_ : glassgap.readable.Scorecard

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> ScorecardClassifier(max_size=3).fit(X, y).model_.size
    3
    """

    max_size: int
    honours = frozenset({"direction"})
    label_share = 0.5

    def __init__(
        self,
        *,
        max_size: int = 7,
        max_conditions: int = 3,
        penalty: float = 1.5,
        ridge: float = 1.0,
    ) -> None:
        self.max_size = max_size
        self.max_conditions = max_conditions
        self.penalty = penalty
        self.ridge = ridge

    def _learn(self, train: TrainingSet) -> Model:
        return self._learn_sizes(train, [self.max_size])[0]

    def _learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Search once at ``max_size``, then drop or add terms for the other sizes."""
        if self.max_conditions < 1 or self.penalty < 0 or self.ridge <= 0:
            raise ValueError(
                "Expected max_conditions >= 1, penalty >= 0 and ridge > 0; got "
                f"{self.max_conditions}, {self.penalty} and {self.ridge}."
            )
        rules = RuleSearch(train, self.max_conditions, float(self.ridge), self.penalty)
        search = Stepwise(train, self.ridge, self.penalty, rules)
        path = search.path(self.max_size, sizes)
        return [search.scorecard(_refined(search, rules.bins, path[size]), size) for size in sizes]


def _refined(search: Stepwise, bins: Bins, chosen: Selection) -> Selection:
    """Refine each rule's thresholds with the weights held, merge equal rules, and refit."""
    train = search.train
    design, coefficients = chosen.fit.design.copy(), chosen.fit.coefficients.copy()
    terms: dict[Key, tuple[float, float]] = {}
    kept = [0]
    for row, (key, price_and_sign) in enumerate(chosen.terms.items(), start=1):
        if isinstance(key, tuple):
            design[row] = 0
            without = design.T @ coefficients
            with_rule = row_losses(without + coefficients[row], train.labels)
            saving = train.weights * (row_losses(without, train.labels) - with_rule)
            sides = [bins.side(*side) for side in key]
            key = RuleTerm(refined_rule(train, sides, saving))
            design[row] = key.values(train.cells)
            # Under a ridge, two copies of a rule or of its opposite cost less than one.
            if any(
                (design[k] == design[row]).all() or (design[k] + design[row] == 1).all()
                for k in kept
            ):
                continue
        terms[key] = price_and_sign
        kept.append(row)
    refitted = search.likelihood.fit(design[kept], coefficients[kept])
    return search.with_valid_signs(Selection(terms, refitted))
