from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from glassgap.evaluation.cutoffs import cutoff_by_rule
from glassgap.evaluation.fidelity import fidelities
from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import SCORERS
from glassgap.settings import METRICS, CutoffRule

scored_rows = st.lists(
    st.tuples(st.integers(0, 1), st.sampled_from([0.01, 0.2, 0.21, 0.5, 1.0]), st.integers(1, 3)),
    max_size=25,
).map(lambda rows: [*map(np.array, zip(*rows, (0, 0.3, 1), (1, 0.4, 1), strict=True))])


def example(n_classes):
    random = np.random.default_rng(0)
    probabilities = random.dirichlet(np.ones(n_classes), 30)[random.integers(30, size=200)]
    return (
        random.integers(n_classes, size=200),
        Predictions.at(probabilities, None),
        random.random(200),
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_weighted_scores_match_scikit_learn(n_classes):
    labels, found, weights = example(n_classes)
    two = n_classes == 2
    expected = {
        "f1": partial(
            metrics.f1_score, labels, found.decisions, average="binary" if two else "macro"
        ),
        "accuracy": partial(metrics.accuracy_score, labels, found.decisions),
        "balanced_accuracy": partial(metrics.balanced_accuracy_score, labels, found.decisions),
        "roc_auc": partial(
            metrics.roc_auc_score,
            labels,
            found.probabilities[:, 1] if two else found.probabilities,
            multi_class="ovr",
        ),
    }
    for name in METRICS:
        assert SCORERS[name].score(labels, found, weights) == pytest.approx(
            expected[name](sample_weight=weights)
        )


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("metric", METRICS)
def test_a_rows_influence_is_the_scores_derivative_in_its_weight(metric, n_classes):
    (labels, found, weights), scorer = example(n_classes), SCORERS[metric]
    nudged = [scorer.score(labels, found, weights * (1 + 1e-6 * row)) for row in np.eye(200)]
    slopes = (np.array(nudged) - scorer.score(labels, found, weights)) / 1e-6
    np.testing.assert_allclose(scorer.influence(labels, found, weights), slopes, atol=1e-7)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [("f1", metrics.f1_score), ("roc_auc", metrics.balanced_accuracy_score)],
)
@given(scored_rows)
def test_no_cutoff_scores_better_than_the_chosen_one(metric, reference, rows):
    labels, scores, weights = rows
    best = max(reference(labels, scores >= value, sample_weight=weights) for value in set(scores))
    chosen = SCORERS[metric].cutoff(labels, scores, weights)
    assert reference(labels, scores > chosen, sample_weight=weights) == pytest.approx(best)


@given(scored_rows, st.sampled_from([0.3, 0.9]))
def test_a_sensitivity_is_reached_with_the_fewest_false_alarms(rows, wanted):
    labels, scores, weights = rows

    def rates(flags):
        return [np.average(flags[labels == k], weights=weights[labels == k]) for k in (0, 1)]

    options = [rates(scores >= value) for value in set(scores)]
    alarms, caught = rates(scores > cutoff_by_rule(CutoffRule("sensitivity", wanted), *rows))
    assert caught >= wanted - 1e-9
    assert alarms == pytest.approx(min(a for a, c in options if c >= wanted - 1e-9))


def test_a_model_that_gives_every_row_no_chance_still_gets_a_cutoff():
    assert SCORERS["f1"].cutoff(np.array([0, 1, 0]), np.zeros(3), np.ones(3)) == 0.5


def test_rare_events_cannot_flatter_fidelity():
    risks = np.linspace(0, 0.51, 100)
    teacher = Predictions.at(np.column_stack([1 - risks, risks]), None)
    never = Predictions.at(np.tile([0.98, 0.02], (100, 1)), None)
    assert fidelities(teacher, never, np.ones(100)) == pytest.approx(
        {"agreement": 0.98, "fidelity": 0.5, "rank_fidelity": 0}
    )
