import pytest

from glassgap.learners.boosting import BoostingClassifier


@pytest.mark.parametrize("name", ["num_leaves", "max_bin"])
def test_more_leaves_or_bins_than_prediction_can_number_are_refused(name):
    with pytest.raises(ValueError, match="at most 32,767"):
        BoostingClassifier(**{name: 2**15}).fit([[0], [1]], [0, 1])
