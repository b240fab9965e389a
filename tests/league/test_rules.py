import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.brcg import BRCGClassifier
from glassgap.learners.league import RuleLoEClassifier
from glassgap.learners.league.growing import Problem
from glassgap.learners.league.rule_set import ranked
from glassgap.learners.league.selection import by_gain, tightest
from glassgap.learners.tree_batch import Bound, covered
from glassgap.readable import Cells, Column, Interval, RuleList, from_json, to_json
from glassgap.readable.conditions import all_hold, merge

pytestmark = pytest.mark.filterwarnings("ignore:No rule for the class")
seeds = st.integers(0, 10_000)
QUICK = {"n_restarts": 2, "n_iter": 1, "n_routing_features": None}


def numbers(seed, rows=200):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    return X, np.digitize(X.sum(axis=1) + rng.normal(0, 0.3, rows), [-0.7, 0.7])


def messy(seed):
    X, y = numbers(seed)
    rng = np.random.default_rng(seed)
    return X.assign(a=X["a"].mask(rng.random(200) < 0.2), c=pd.qcut(X["c"], 5, list("vwxyz"))), y


def random_path(rng, matrix, length):
    features = rng.integers(matrix.shape[1], size=length).tolist()
    sides = rng.choice(["low", "high"], length)
    pairs = zip(features, sides, strict=True)
    return tuple(Bound(j, **{side: rng.choice(matrix[:, j])}) for j, side in pairs)


@given(seeds, st.integers(1, 6))
def test_merging_never_changes_which_rows_a_rule_covers(seed, length):
    X, y = messy(seed)
    train = TrainingSet.of(Cells.from_frame(X), y, (0, 1, 2))
    path = random_path(np.random.default_rng(seed), train.ordered, length)
    merged = merge(train.encoder.ordered[j].condition(low, high) for j, low, high in path)
    expected = covered(path, train.ordered)
    assert np.array_equal(all_hold(merged, train.cells), expected)
    assert np.array_equal(covered(tightest(path), train.ordered), expected)
    assert len({condition.column.name for condition in merged}) == len(merged)


@settings(max_examples=16)
@given(seeds, st.sampled_from([None, 4]), st.sampled_from(["plain", "improved"]))
def test_the_printed_rules_are_the_ones_evaluated(seed, max_size, procedure):
    model = RuleLoEClassifier(max_size=max_size, procedure=procedure, **QUICK).fit(*numbers(seed))
    printed = re.findall(r"^(?:else )?if (.*?): (\d)", str(model), re.MULTILINE)
    default = re.search(r"^else: (\d)", str(model), re.MULTILINE)
    new = numbers(seed + 1, 60)[0] * 2
    told = model.explain(new)
    for row, answer in zip(new.to_dict("records"), told.itertuples(), strict=True):
        shares = [np.mean([eval(test, row) for test in rule.split(" and ")]) for rule, _ in printed]
        full = max(shares) == 1
        expected = printed[np.argmax(shares)][1] if full or default is None else default[1]
        assert answer.prediction == int(expected)
        assert answer.partial == (max_size is None and not full)
        assert answer.reason.startswith("partial match") == answer.partial


def test_the_rule_set_is_ranked_filtered_and_measured():
    X, y = numbers(0, 600)
    model = RuleLoEClassifier(max_size=None, procedure="plain", n_routing_features=None).fit(X, y)
    rules = re.findall(r"if (.*?): (\d)", str(model))
    covers = [X.eval(rule).to_numpy() for rule, _ in rules]
    standings = [
        (np.mean(y[rows] == int(label)), rows.mean())
        for rows, (_, label) in zip(covers, rules, strict=True)
    ]
    assert standings == sorted(standings, reverse=True)
    assert (np.min(standings, axis=0) >= [0.5, 0.01]).all()
    measures = model.measures(X)
    assert not model.ends_readable
    assert measures["size"] == len(rules)
    assert measures["coverage"] == np.any(covers, axis=0).mean() < 1
    assert 0.6 < measures["agreement"] < 1
    assert 0.6 < measures["assignment_accuracy"] < 1


def test_a_rare_class_keeps_a_rule_with_a_warning():
    cells = Cells.from_frame(pd.DataFrame({"a": np.arange(300.0)}))
    train = TrainingSet.of(cells, (np.arange(300) > 297).astype(int), ("common", "rare"))
    candidates = [((Interval(Column("a"), low=low),), 1) for low in (298, 297, 100)]
    with pytest.warns(UserWarning, match="'rare'"):
        assert [rule.counts for rule in ranked(candidates, train)] == [(0, 2)]


def impurity(problem, paths):
    case = np.argmax([*(covered(path, problem.X) for path in paths), problem.y >= 0], axis=0)
    counts = pd.crosstab(case, problem.y, problem.weights, aggfunc="sum").fillna(0).to_numpy()
    return counts.sum() - ((counts**2).sum(axis=1) / counts.sum(axis=1)).sum()


@settings(max_examples=8)
@given(seeds)
def test_no_candidate_at_any_position_improves_on_a_finished_list(seed):
    rng, (X, y) = np.random.default_rng(seed), numbers(seed, 80)
    problem = Problem(X.to_numpy(), y, rng.uniform(0.5, 2, 80), 3)
    paths = [random_path(rng, problem.X, 1) for _ in range(6)]
    chosen = by_gain(problem, paths, max_size=6, cost=2)
    reached = impurity(problem, chosen)
    assert reached + 2 * len(chosen) <= impurity(problem, [])
    for path in paths:
        for i in range(len(chosen) + 1):
            assert impurity(problem, [*chosen[:i], path, *chosen[i:]]) + 2 > reached - 0.01


@pytest.mark.parametrize("procedure", ["plain", "improved"])
def test_a_limit_gives_an_ordinary_rule_list_on_raw_columns(procedure):
    X, y = messy(0)
    # The fourth class has no rows, as may happen to a surrogate.
    train = TrainingSet.of(Cells.from_frame(X), y, tuple("pqrs"), np.linspace(0.1, 2, 200))
    model = RuleLoEClassifier(max_size=5, procedure=procedure).learn(train)
    assert type(model) is RuleList
    assert 1 < model.size <= 5
    assert from_json(to_json(model)) == model
    assert (
        np.mean(model.probabilities(train.cells).argmax(axis=1) == y) > np.bincount(y).max() / 200
    )


@pytest.mark.parametrize("learner", [RuleLoEClassifier(), BRCGClassifier()])
def test_a_planted_formula_is_learnt(learner):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 6)), columns=list("abcdef"))
    y = X.eval("(a & b) | (c & d & e)")
    assert learner.fit(X, y).score(X, y) == 1
    assert learner.model_.size <= 3


@pytest.mark.parametrize(("rules_for", "label"), [("rarer", 1), ("commoner", 0)])
def test_brcg_writes_rules_for_the_class_asked(rules_for, label):
    X = np.random.default_rng(0).integers(0, 2, (200, 4))
    model = BRCGClassifier(rules_for=rules_for).fit(X, X[:, 0] & X[:, 1]).model_
    assert [np.argmax(rule.counts) for rule in model.rules] == [label] * (2 - label)


@pytest.mark.parametrize("seed", range(4))
def test_brcg_finds_the_best_pair_of_short_rules_by_hamming_loss(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2, (150, 4)).astype(bool)
    y = ((X[:, 0] & X[:, 1]) | (~X[:, 0] & X[:, 2])) ^ (rng.random(150) < 0.1)
    rarer = y == (y.mean() < 0.5)

    def loss(covers):
        return (rarer & ~np.any(covers, axis=0)).sum() + np.sum(covers & ~rarer)

    tests = [*X.T, *~X.T]
    clauses = [*tests, *(a & b for a, b in combinations(tests, 2))]
    fitted = BRCGClassifier(max_size=2, max_tests=2, penalty=1e-5).fit(X, y)
    cells = Cells.from_frame(pd.DataFrame(X).add_prefix("x"))
    ours = loss([all_hold(rule.conditions, cells) for rule in fitted.model_.rules])
    assert ours == min(map(loss, combinations(clauses, 2)))
