"""Fit one recipe entry, with given parameters, in one fold."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.base import BaseEstimator

from glassgap.encoding.training_set import TrainingSet
from glassgap.evaluation.predictors import Classifier, Predictor
from glassgap.learners.calibration import calibrate
from glassgap.readable import Model, PointsTable
from glassgap.readable.cells import Floats
from glassgap.records import SMALL_ROLES
from glassgap.study.black_box import FittedBlackBox
from glassgap.study.champion import ChampionScores
from glassgap.study.definition import ends_readable
from glassgap.study.distillation import distillation_set
from glassgap.study.ensemble import bagged, refit_rounds
from glassgap.study.platt import PlattScaling
from glassgap.study.recipe import Entry, Params
from glassgap.study.shared_fits import SharedFits
from glassgap.study.training import FINAL, Training
from glassgap.study.worker_state import TRAINING_SETS

Fitted = Model | FittedBlackBox


@dataclass(frozen=True, eq=False)
class Teachers:
    """A black box as fitted in each fold, which it never saw, and in ``FINAL``.

    ``key`` tells it from every other teacher of the same rows.
    """

    entry: str
    key: Hashable
    by_fold: Mapping[int, Predictor]


@dataclass(frozen=True, eq=False)
class Fitter:
    """An entry in one selection."""

    training: Training
    entry: Entry
    teachers: Teachers | None = None
    shared: SharedFits[Fitted] | None = field(default=None, repr=False)

    @property
    def seed(self) -> int:
        return self.training.derived_seed(self.entry.name)

    def champion(self, fold: int) -> Predictor | None:
        """Return the teacher if it is the user's own model, which its surrogates explain."""
        teacher = self.teachers.by_fold[fold] if self.teachers else None
        return teacher if isinstance(teacher, ChampionScores) else None

    def fit(self, params: Params, fold: int, cap: int | None) -> Fitted:
        """Fit to a validation fold's training rows. Boosting stops by its validation rows."""
        model = self._shared_fit(params, fold, cap)
        if isinstance(model, Model):
            return model
        rows = self.training.validation_rows(fold, cap)
        return model.stopped(rows.cells, rows.labels, rows.weights)

    def calibrated(
        self, folds: list[Fitted], out_of_fold: list[Floats]
    ) -> tuple[list[Fitted], list[Floats]]:
        """Rescale a black box's fits and out-of-fold probabilities, where these call for it."""
        training = self.training
        members = [member for member in folds if isinstance(member, FittedBlackBox)]
        due = training.study.recipe.calibrate_black_boxes and self.entry.role == "black_box"
        if not (due and members):
            return folds, out_of_fold
        rows, _ = training.out_of_fold(training.per_round)
        first_round = np.vstack(out_of_fold[: training.per_round])
        if not (scaling := PlattScaling.fit(first_round, rows.labels, rows.weights)):
            return folds, out_of_fold
        return [replace(m, calibration=scaling) for m in members], list(map(scaling, out_of_fold))

    def refit(self, params: Params, folds: Sequence[Fitted]) -> Classifier:
        """Fit to all the rows. A black box is then bagged with its fits in the ``folds``."""
        training, cap = self.training, self.entry.max_rows
        model = self._shared_fit(params, FINAL, cap)
        if isinstance(model, Model):
            return model
        members = [member for member in folds if isinstance(member, FittedBlackBox)]
        shares = [training.count(k, cap) / training.count(FINAL, cap) for k in range(len(members))]
        refit = model.at(refit_rounds([member.rounds for member in members], shares))
        refit = replace(refit, calibration=members[0].calibration)
        if not (training.study.recipe.bag_folds and self.entry.role == "black_box"):
            return refit
        return bagged(refit, members[: training.per_round], shares)

    def fit_sizes(self, params: Params, fold: int, sizes: Sequence[int]) -> list[Model]:
        estimator, _ = self._build(params)
        cap = self.entry.max_rows
        models = estimator.learn_sizes(self._training_set(fold, cap), sizes)
        return [self._finish(model, fold, cap) for model in models]

    def _build(self, params: Params) -> tuple[BaseEstimator, Params]:
        return self.training.study.build(self.entry, params, self.seed, len(self.training.classes))

    def _shared_fit(self, params: Params, fold: int, cap: int | None) -> Fitted:
        if self.shared is None or self.teachers:
            return self._fit(params, fold, cap)
        settings = (repr(sorted(params.items())), self.training.count(fold, cap))
        rows = self.training.row_set(fold)
        return self.shared.get(rows, settings, lambda: self._fit(params, fold, cap))

    def _fit(self, params: Params, fold: int, cap: int | None) -> Fitted:
        estimator, preparation = self._build(params)
        train = self._training_set(fold, cap)
        if ends_readable(estimator):
            return self._finish(estimator.learn(train), fold, cap)
        return FittedBlackBox.fit(estimator, train, **preparation)

    def _training_set(self, fold: int, cap: int | None) -> TrainingSet:
        training, teachers = self.training, self.teachers
        constrained = self.entry.constrained and self.entry.role in SMALL_ROLES
        if teachers is None:
            return training.training_set(fold, cap, constrained=constrained)

        def distil() -> TrainingSet:
            real = training.training_set(fold, cap, constrained=constrained)
            rows, seed = (
                training.train_rows(fold, cap),
                training.derived_seed(f"distillation {fold}"),
            )
            return distillation_set(real, rows, teachers.by_fold[fold], training.study, seed)

        key = (teachers.key, fold, training.key(fold, cap), constrained)
        return TRAINING_SETS.get(key, distil)

    def _finish(self, model: Model, fold: int, cap: int | None) -> Model:
        """Calibrate on the true labels of all the fold's rows, and apply the credit scale."""
        training, study = self.training, self.training.study
        if self.teachers:
            recount = study.recipe.calibrate_surrogates
        else:
            recount = training.count(fold, cap) < len(training.available(fold))
        if recount:
            rows = training.all_rows(fold)
            model = calibrate(model, rows.cells, rows.labels, rows.weights)
        if study.settings.scale and isinstance(model, PointsTable):
            model = model.scaled(*study.settings.scale)
        return replace(model, target=training.target)
