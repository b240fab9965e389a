import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from glassgap import LookaheadTreeClassifier, ScorecardClassifier
from glassgap.encoding.encoder import MAX_NAMED_LEVELS
from glassgap.learners.additive.legibility import without_overlaps
from glassgap.learners.additive.logistic import LogisticClassifier
from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.cart import CartClassifier
from glassgap.readable import Categories, Cells, Column, Interval, RuleTerm, Scorecard, to_json
from tests.learners.every import READABLE, each

ADDITIVE = [ScorecardClassifier(penalty=0.3), LogisticClassifier(), RuleFitClassifier(n_trees=8)]


def lines_met(card, cells):
    """The most lines on a single column that any row meets."""
    single = [t for t in card.terms if isinstance(t, RuleTerm) and len(t.conditions) == 1]
    return max(
        np.max(sum(t.values(cells) for t in single if t.conditions[0].column == column))
        for column in card.columns
    )


@pytest.mark.parametrize("seed", range(3))
def test_exclusive_lines_give_the_same_probabilities(seed):
    random = np.random.default_rng(seed)
    x = Column("x", blanks=True, special=((-9.0, ""),))
    town = Column("town", "category", blanks=True)
    rows = {
        "x": random.choice([np.nan, -9, *range(7)], 400),
        "town": random.choice([*"abcde", ""], 400),
    }
    cells = Cells.from_frame(pd.DataFrame(rows), (x, town))

    def term():
        missing, other = random.random(2) < 0.4
        ends = np.sort(random.choice([-np.inf, 1, 2, 4, np.inf], 2, replace=False))
        test = Interval(x, missing, *ends, frozenset([-9.0] * int(other)))
        if random.random() < 0.4:
            test = Categories(town, missing, frozenset(random.choice([*"abcd"], 2)), other)
        return RuleTerm((test,), (float(random.choice([-2, -1, 1, 2])),))

    for _ in range(40):
        card = Scorecard(
            terms=tuple(term() for _ in range(5)), intercept=(0.1,), slope=0.3, classes=(0, 1)
        )
        plain = without_overlaps(card)
        np.testing.assert_allclose(plain.probabilities(cells), card.probabilities(cells))
        assert lines_met(plain, cells) == 1


@each(ADDITIVE)
@pytest.mark.parametrize("cut", [10, 73, 100])
def test_separable_rows_get_no_line_twice_nor_its_opposite(learner, cut):
    frame = pd.DataFrame({"x": np.arange(200.0), "copy": np.arange(200.0) * 2})
    card = clone(learner).fit(frame, frame["x"] < cut).model_
    cells = Cells.from_frame(frame)
    met = [term.values(cells) > 0 for term in card.terms if isinstance(term, RuleTerm)]
    assert len({(rows ^ rows[0]).tobytes() for rows in met}) == len(met)


@each(ADDITIVE)
def test_steps_along_one_column_are_exclusive_lines(learner):
    random = np.random.default_rng(0)
    step = random.integers(4, size=900)
    grade = pd.Categorical.from_codes(step, ["poor", "fair", "good", "best"], ordered=True)
    frame = pd.DataFrame({"grade": grade})
    card = clone(learner).fit(frame, random.random(900) < np.r_[0.05, 0.3, 0.7, 0.95][step]).model_
    assert card.size == 3
    assert lines_met(card, Cells.from_frame(frame, card.columns)) == 1


@each(ADDITIVE)
@pytest.mark.parametrize("values", [(0, 1), (1, 2), (0.25, 0.75)])
def test_a_column_of_two_values_is_a_rule(learner, values):
    random = np.random.default_rng(0)
    high = random.random(1000) < 0.4
    frame = pd.DataFrame({"male": np.array(values)[high.astype(int)]})
    y = random.random(1000) < np.where(high, 0.8, 0.2)
    fitted = clone(learner).fit(frame, y)
    assert [type(term) for term in fitted.model_.terms] == [RuleTerm]
    rates = np.where(high, y[high].mean(), y[~high].mean())
    np.testing.assert_allclose(fitted.predict_proba(frame)[:, 1], rates, atol=0.02)


@each([CartClassifier(), LookaheadTreeClassifier(), ScorecardClassifier(max_conditions=1)])
def test_a_test_names_few_levels(learner):
    random = np.random.default_rng(0)
    town = random.integers(40, size=3000)
    y = random.random(3000) < np.linspace(0.1, 0.9, 40)[town]
    model = clone(learner).fit(pd.DataFrame({"town": [f"town {t}" for t in town]}), y).model_
    assert 2 <= max(len(test.levels) for test in model.conditions) <= MAX_NAMED_LEVELS


@each(READABLE)
def test_a_level_of_few_rows_is_named_nowhere_however_much_it_weighs(learner):
    random = np.random.default_rng(0)
    who = np.r_[["Ms Rare"] * 9, random.choice(["clerk", "nurse", "cook", "pilot"], 200)]
    y = (who == "Ms Rare") | (who == "cook")
    weights = np.where(who == "Ms Rare", 50, 1)
    fitted = clone(learner).fit(pd.DataFrame({"who": who}), y, weights)
    assert "cook" in to_json(fitted.model_)
    assert "Rare" not in to_json(fitted.model_) + repr(fitted.columns_)
