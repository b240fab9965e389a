import weakref

from glassgap.study.fitting import Fitter
from glassgap.study.shared_fits import SharedFits
from tests.made_up import loans
from tests.support import contest, write_recipe


class Fit:
    pass


def test_a_fit_lives_until_the_last_selection_with_its_rows():
    shared = SharedFits([{b"first only", b"both"}, {b"both"}, {b"third"}])
    alone, both = (weakref.ref(shared.get(rows, 1, Fit)) for rows in (b"first only", b"both"))
    assert alone() is None
    shared.begin(1)
    assert shared.get(b"both", 1, Fit) is both()
    assert shared.get(b"both", 2, Fit) is not both()
    shared.begin(2)
    assert both() is None


def test_cross_fitting_fits_each_set_of_rows_once(tmp_path, monkeypatch):
    fitted, fit = [], Fitter._fit

    def counted(self, params, fold, cap):
        fitted.append(self.training.row_set(fold))
        return fit(self, params, fold, cap)

    monkeypatch.setattr(Fitter, "_fit", counted)
    entries = [{"model": "tree", "role": "white_box", "trials": 1}]
    contest(loans(), write_recipe(tmp_path, entries, folds=4))
    # All rows, all but one of four folds, and all but two.
    assert len(fitted) == len(set(fitted)) == 1 + 4 + 6
