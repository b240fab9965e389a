"""Fit one recipe entry, with given parameters, in one fold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.base import constant
from glassgap.readable import Model
from glassgap.study.black_box import FittedBlackBox
from glassgap.study.definition import ends_readable
from glassgap.study.distillation import Teacher, lesson
from glassgap.study.recipe import Entry, Params
from glassgap.study.training import Training

Fitted = Model | FittedBlackBox


@dataclass(frozen=True, eq=False)
class Candidate:
    """An entry on one dataset. A surrogate's teacher in each fold never saw that fold."""

    training: Training
    entry: Entry
    teachers: Mapping[int, Teacher] | None = None

    @property
    def seed(self) -> int:
        return self.training.derived_seed(self.entry.name)

    def fit(self, params: Params, fold: int, cap: int | None) -> Fitted:
        estimator, preparation = self.training.study.build(self.entry, params, self.seed)
        sample = self._sample(fold, cap)
        if ends_readable(estimator):
            return self._finish(estimator.learn(sample), fold, cap)
        if not (np.ptp(sample.labels) and sample.encoder.dense):
            return constant(sample)
        return FittedBlackBox.fit(estimator, sample, **preparation)

    def fit_sizes(self, params: Params, fold: int, sizes: Sequence[int]) -> list[Model]:
        estimator, _ = self.training.study.build(self.entry, params, self.seed)
        cap = self.entry.max_rows
        models = estimator.learn_sizes(self._sample(fold, cap), sizes)
        return [self._finish(model, fold, cap) for model in models]

    def _sample(self, fold: int, cap: int | None) -> TrainingSet:
        real = self.training.sample(fold, cap)
        if self.teachers is None:
            return real
        teacher, rows = self.teachers[fold], self.training.study.recipe.synthetic_rows
        seed = self.training.derived_seed(f"lesson {fold}")
        return real.shared(teacher, lambda: lesson(real, teacher, rows, seed))

    def _finish(self, model: Model, fold: int, cap: int | None) -> Model:
        """Make the probabilities risks: estimate them on the true labels of all the fold's rows."""
        training = self.training
        rows = training.fitting(fold)
        if self.teachers is None:
            recount = training.count(fold, cap) < len(rows.labels)
        else:
            recount = not training.study.follows_paper
        if recount:
            model = model.calibrated(rows.cells, rows.labels, np.ones(len(rows.labels)))
        return replace(model, target=training.target)
