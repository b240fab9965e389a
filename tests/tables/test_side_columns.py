import json

import numpy as np
import pandas as pd
import pytest

from glassgap.errors import InputError
from tests.tables.tables import loaded, loans, prepared

LOANS = loans(120).assign(w=np.arange(120) % 4, score=np.linspace(0, 1, 120))


def test_rows_without_weight_are_dropped_and_counted():
    table = prepared(LOANS, weight="w", champion="score")
    kept = LOANS[LOANS.w > 0]
    assert table.weights.tolist() == kept.w.tolist()
    assert table.scores.tolist() == kept.score.tolist()
    assert table.labels.tolist() == (kept.default == "yes").tolist()
    assert list(table.features) == ["age", "income", "city"]
    assert table.profile.notices == ("Dropped 30 rows with a weight of zero.",)


@pytest.mark.parametrize(("option", "cell"), [("weight", -1), ("weight", None), ("champion", None)])
def test_weights_and_scores_need_a_value_in_every_row(option, cell):
    with pytest.raises(InputError, match=f"row 3.*--{option}"):
        prepared(LOANS.assign(w=[1, 2, cell, *[1] * 117]), **{option: "w"})


def test_a_champion_column_may_hold_labels():
    table = prepared(LOANS.assign(old=LOANS.default.str.upper()), champion="old", positive="no")
    assert table.scores.tolist() == (LOANS.default == "no").tolist()


def test_a_champion_model_gets_the_usable_rows_with_every_column(tmp_path):
    frame = LOANS.assign(default=[None, *LOANS.default[1:]]).set_axis(range(500, 620))
    assert prepared(frame).raw is None
    pd.testing.assert_frame_equal(prepared(frame, champion=len, drop="w").raw, frame[1:])
    from_file = loaded(tmp_path, frame.to_csv(index=False, sep=";", decimal=","), champion=len).raw
    pd.testing.assert_frame_equal(from_file, frame[1:].reset_index(drop=True))


def test_segments_are_features_only_if_kept_and_amounts_come_in_round_bands():
    frame = LOANS.assign(age=[np.nan, *range(20, 139)])
    table = prepared(frame, segment="age,city,w", keep="city")
    assert list(table.features) == ["income", "city", "score"]
    assert list(table.segments["w"].categories) == ["0", "1", "2", "3"]
    assert table.segments["age"].value_counts().to_dict() == {
        "up to 50": 31,
        "over 50 to 80": 30,
        "over 80 to 100": 20,
        "over 100": 38,
        "(blank)": 1,
    }


def test_options_resolve_alike_however_they_are_typed():
    one = prepared(LOANS, drop="age,w", special="-9,-8", positive="YES")
    other = prepared(LOANS, drop=["W", "age"], special=[-8.0, -9], positive="yes", target="Default")
    assert json.dumps(one.resolved) == json.dumps(other.resolved)
    assert prepared(LOANS).resolved == {"target": "default"}


def test_the_digest_covers_what_results_depend_on():
    changes = [{}, {"weight": "score"}, {"champion": "score"}, {"segment": "score"}]
    changes += [{"time": "score"}, {"columns": {"age": {"direction": "up"}}}, {"positive": "no"}]
    frame = LOANS.assign(score=LOANS.score + 1)
    assert len({prepared(frame, drop="score", **change).digest for change in changes}) == 7
