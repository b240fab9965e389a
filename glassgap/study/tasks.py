"""What a worker does for selection. Each task takes and returns plain data, and needs no store."""

import pickle
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from glassgap.evaluation.predictors import Classifier, ModelPredictor, Predictions, Predictor
from glassgap.readable import Model, to_json
from glassgap.readable.cells import Floats
from glassgap.records import SMALL_ROLES, Record, Role
from glassgap.study.champion import ChampionScores
from glassgap.study.ensemble import Mixture, greedy_weights
from glassgap.study.fitting import Fitted, Fitter, Teachers
from glassgap.study.recipe import Entry, Params
from glassgap.study.shared_fits import SharedFits
from glassgap.study.training import FINAL, Plan, Training
from glassgap.study.tuning import Tuned, tune
from glassgap.study.validation import Validation, fidelity, merit, validate
from glassgap.study.worker_state import single_task
lazy from glassgap.study.properties import dataset_properties

#: An unconstrained tree, rule list or linear model above this size is a black box.
BLACK_BOX_SIZE = 50
CURVE_SIZES = range(1, 16)


@dataclass(frozen=True, eq=False)
class FittedEntry:
    """An entry in every selection of a plan. All but the records stays in memory only.

    Attributes
    ----------
    out_of_fold : list of list of Predictions
        By selection and fold.
    packed : bytes
        The predictors by selection and fold, pickled, so that they are cheap to pass on. Only a
        black box keeps those of the validation folds, which teach.
    """

    records: list[Record]
    out_of_fold: list[list[Predictions]]
    packed: bytes

    def predictors(self) -> list[dict[int, Predictor]]:
        return pickle.loads(self.packed)


class _Result(NamedTuple):
    record: Record
    validation: Validation
    predictors: dict[int, Predictor]


def fit_entry(
    plan: Plan,
    entry: Entry,
    teachers: Sequence[FittedEntry] = (),
    params: Sequence[Params] | None = None,
) -> FittedEntry:
    """Tune, validate and fit an entry in each selection; a surrogate has a teacher in each.

    Given ``params``, nothing is tuned: that rebuilds a stored entry exactly.
    """
    shared = SharedFits[Fitted]([plan.row_sets(index) for index in range(len(plan.splits))])
    unpacked = {teacher: teacher.predictors() for teacher in set(teachers)}

    def fit(index: int, training: Training) -> _Result:
        own = (
            _teachers(training, teachers[index], unpacked[teachers[index]], index)
            if teachers
            else None
        )
        shared.begin(index)
        fitter = Fitter(training, entry, own, shared)
        return _fit(fitter, tune(fitter) if params is None else Tuned(params[index]))

    return _in_each_selection(plan, fit)


def fit_ensemble(plan: Plan, entry: Entry, members: Sequence[FittedEntry]) -> FittedEntry:
    """Mix black boxes, with weights from each selection's own out-of-fold probabilities."""
    unpacked = [member.predictors() for member in members]

    def fit(index: int, training: Training) -> _Result:
        rows, _ = training.out_of_fold()
        by_member = [[p.probabilities for p in member.out_of_fold[index]] for member in members]
        weights = greedy_weights([np.vstack(each) for each in by_member], rows.labels, rows.weights)
        by_fold = zip(*by_member, strict=True)
        validation = validate(training, [np.average(p, axis=0, weights=weights) for p in by_fold])
        used = np.flatnonzero(weights)
        predictors: dict[int, Predictor] = {}
        for fold, cutoff in validation.cutoffs.items():
            models = tuple(unpacked[m][index][fold].model for m in used)  # type: ignore[attr-defined]
            predictors[fold] = ModelPredictor(Mixture(models, tuple(weights[used])), cutoff)
        params = {m.records[index].entry: float(w) for m, w in zip(members, weights, strict=True)}
        metrics = _validation_metrics(training, validation)
        record = Record(entry.name, entry.model, "black_box", params=params, metrics=metrics)
        return _Result(record, validation, predictors)

    return _in_each_selection(plan, fit)


def fit_champion(plan: Plan, entry: Entry) -> FittedEntry:
    """Validate the user's own scores on the same folds, and give them a cut-off."""

    def fit(_: int, training: Training) -> _Result:
        champion, folds = ChampionScores.fit(training.rows), range(len(training.folds))
        found = [champion.predictions(training.validation_rows(k)).probabilities for k in folds]
        validation = validate(training, found)
        metrics = _validation_metrics(training, validation)
        record = Record(entry.name, entry.model, "black_box", metrics=metrics, note=champion.note)
        predictors = {fold: champion.at(cutoff) for fold, cutoff in validation.cutoffs.items()}
        return _Result(record, validation, {**predictors})

    return _in_each_selection(plan, fit)


def size_curve(
    plan: Plan, entry: Entry, params: Params, teacher: FittedEntry | None
) -> dict[int, float]:
    """Validate an entry of the first selection at every size, with its parameters as tuned."""
    with single_task():
        training, study = plan.training(0), plan.study
        teachers = _teachers(training, teacher, teacher.predictors(), 0) if teacher else None
        fitter = Fitter(training, entry, teachers)
        sizes = sorted({*CURVE_SIZES, study.size_limit(entry) or 1})
        by_fold = []
        for fold in range(len(training.folds)):
            cells = training.validation_rows(fold).cells
            by_fold.append([m.probabilities(cells) for m in fitter.fit_sizes(params, fold, sizes)])
        return {
            size: validate(training, probabilities).scores[study.scorer.name]
            for size, probabilities in zip(sizes, zip(*by_fold, strict=True), strict=True)
        }


def properties(plan: Plan) -> dict[str, float]:
    """Describe the first selection's rows with pymfe."""
    with single_task():
        training = plan.training(0)
        train = training.training_set(FINAL, None)
        return dataset_properties(train.dense, train.labels, training.derived_seed("properties"))


def _in_each_selection(plan: Plan, fit: Callable[[int, Training], _Result]) -> FittedEntry:
    with single_task():
        started = time.thread_time()
        results = [fit(index, training) for index, training in enumerate(plan.trainings())]
        packed = pickle.dumps([result.predictors for result in results])
        first, *others = (result.record for result in results)
        cost = {"cpu_seconds": time.thread_time() - started}
        records = [replace(first, metrics=first.metrics | cost), *others]
        return FittedEntry(records, [result.validation.predictions for result in results], packed)


def _teachers(
    training: Training,
    teacher: FittedEntry,
    predictors: list[dict[int, Predictor]],
    index: int,
) -> Teachers:
    record = teacher.records[index]
    key = (training.key(FINAL, None), record.entry, repr(record.params))
    return Teachers(record.entry, key, predictors[index])


def _fit(fitter: Fitter, tuned: Tuned) -> _Result:
    training, entry = fitter.training, fitter.entry
    folds: list[Fitted] = []
    out_of_fold: list[Floats] = []
    for fold in range(len(training.folds)):
        if fold not in tuned.folds:
            fit = fitter.fit(tuned.params, fold, entry.max_rows)
            tuned.folds[fold] = fit, fit.probabilities(training.validation_rows(fold).cells)
        folds.append(tuned.folds[fold][0])
        out_of_fold.append(tuned.folds[fold][1])
    folds, out_of_fold = fitter.calibrated(folds, out_of_fold)
    validation = validate(training, out_of_fold)
    model, cutoff = fitter.refit(tuned.params, folds), validation.cutoffs[FINAL]
    if isinstance(model, Model) and cutoff is not None:
        model = replace(model, cutoff=cutoff)
    role = _role(entry, model)
    small = model if isinstance(model, Model) and role in SMALL_ROLES else None
    metrics = _validation_metrics(training, validation, small.n_conditions if small else 0)
    if small and fitter.champion(FINAL):
        metrics |= _fidelity_metrics(fitter, validation, small.n_conditions)
    if isinstance(model, Model):
        metrics |= {"size": float(model.size), "conditions": float(model.n_conditions)}
    seen, rows = training.count(FINAL, entry.max_rows), len(training.rows)
    used = Counter(c.name for fit in folds if small and isinstance(fit, Model) for c in fit.columns)
    record = Record(
        entry.name,
        entry.model,
        role,
        params=tuned.params,
        metrics=metrics | {"rows_seen": float(seen)},
        trials=tuned.trials,
        readable=to_json(small) if small else None,
        teacher=fitter.teachers.entry if fitter.teachers else None,
        note=f"fitted to a sample of {seen:,} of the {rows:,} training rows" * (seen < rows),
        variables={name: count / len(folds) for name, count in used.most_common()},
    )
    kept = {FINAL: model} | (dict(enumerate(folds)) if role == "black_box" else {})
    predictors = {fold: ModelPredictor(fit, validation.cutoffs[fold]) for fold, fit in kept.items()}
    return _Result(record, validation, {**predictors})


def _validation_metrics(
    training: Training, validation: Validation, conditions: int = 0
) -> dict[str, float]:
    scores, cutoff = validation.scores, validation.cutoffs[FINAL]
    score = scores[training.study.scorer.name]
    return {
        "cv_score": score,
        "cv_merit": merit(training, score, scores["roc_auc"], conditions),
        **{f"cv_{name}": value for name, value in scores.items()},
        **({} if cutoff is None else {"cutoff": cutoff}),
    }


def _fidelity_metrics(fitter: Fitter, validation: Validation, conditions: int) -> dict[str, float]:
    """Rest the merit of a champion's surrogate on its fidelity."""
    training = fitter.training
    by_fold = [
        fidelity(training.study.scorer, champion, training.validation_rows(fold), found)
        for fold, found in enumerate(validation.predictions)
        if (champion := fitter.champion(fold))
    ]
    mean = float(np.mean(by_fold))
    return {"cv_fidelity": mean, "cv_merit": merit(training, mean, 1, conditions)}


def _role(entry: Entry, model: Classifier) -> Role:
    if entry.role != "unconstrained":
        return entry.role
    return "black_box" if isinstance(model, Model) and model.size > BLACK_BOX_SIZE else "other"
