"""What a worker does. Each task takes plain data, returns plain data and needs no store."""

from __future__ import annotations

import pickle
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from glassgap.readable import Model, Partition, RuleList, to_json
from glassgap.readable.model import decide
from glassgap.records import SMALL_ROLES, Predictions, Record, Role
from glassgap.study.distillation import Teacher
from glassgap.study.fitting import Candidate, Fitted
from glassgap.study.recipe import Entry, Params
from glassgap.study.training import FINAL, Rows, Training
from glassgap.study.tuning import Tuned, tune
from glassgap.study.validation import all_scores, merit, validate

#: An unconstrained tree, rule list or linear model above this size is a black box.
BLACK_BOX_SIZE = 50
CURVE_SIZES = range(1, 16)
#: A worker keeps the folds of a few datasets, as long as their tables have this few cells in all.
KEPT_CELLS = 1_000_000
KEPT_DATASETS = 4

_kept: dict[tuple[str, str, int], Training] = {}
# wittgenstein and pymfe use the global random generators, so a process runs one task at a time.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, eq=False)
class Outcome:
    """A record, with what the driver needs in memory only.

    ``teachers`` is a black box as fitted in every fold, pickled so that only workers open it.
    """

    record: Record
    answers: Predictions | None = None
    teachers: bytes | None = None


def run_entry(
    training: Training,
    entry: Entry,
    test: Rows,
    teacher: Outcome | None = None,
    params: Params | None = None,
) -> Outcome:
    """Tune, validate and fit an entry, and only then score it on the test rows.

    Given ``params``, nothing is tuned: that rebuilds a stored black box exactly.
    """
    with _working_on(training) as training:
        started = time.thread_time()
        candidate = Candidate(training, entry, _teachers(training, teacher))
        tuned = tune(candidate) if params is None else Tuned(params)
        fitted: dict[int, Fitted] = {}
        out_of_fold = []
        for fold in range(len(training.folds)):
            if fold not in tuned.folds:
                model = candidate.fit(tuned.params, fold, entry.max_rows)
                tuned.folds[fold] = model, model.probabilities(training.checking(fold).cells)
            fitted[fold] = tuned.folds[fold][0]
            out_of_fold.append(tuned.folds[fold][1])
        validation = validate(training, out_of_fold)
        model = fitted[FINAL] = candidate.fit(tuned.params, FINAL, entry.max_rows)
        cutoff = validation.cutoffs[FINAL]
        if isinstance(model, Model) and cutoff is not None:
            model = replace(model, cutoff=cutoff)

        role = _role(entry, model)
        small = model if isinstance(model, Model) and role in SMALL_ROLES else None
        score = validation.scores[training.study.metric]
        conditions = small.n_conditions if small else 0
        measures = {
            "cv_score": score,
            "cv_merit": merit(training, score, validation.scores["roc_auc"], conditions),
            **{f"cv_{name}": value for name, value in validation.scores.items()},
            **({} if cutoff is None else {"cutoff": cutoff}),
            "rows_seen": training.count(FINAL, entry.max_rows),
        }

        probabilities = model.probabilities(test.cells)
        answers = Predictions(probabilities, decide(probabilities, cutoff))
        tested = all_scores(test.labels, probabilities, answers.decisions)
        measures |= {f"test_{name}": value for name, value in tested.items()}
        measures |= _shape(model, test) if isinstance(model, Model) else model.measures(test.cells)
        if teacher and teacher.answers:
            measures["fidelity"] = np.mean(answers.decisions == teacher.answers.decisions)

        teachers = {fold: Teacher(m, validation.cutoffs[fold]) for fold, m in fitted.items()}
        pickled = pickle.dumps(teachers) if role == "black_box" else None
        measures["cpu_seconds"] = time.thread_time() - started
        seen, rows = training.count(FINAL, entry.max_rows), len(training.rows.labels)
        record = Record(
            entry.name,
            entry.model,
            role,
            params=tuned.params,
            metrics={name: float(value) for name, value in measures.items()},
            trials=tuned.trials,
            readable=to_json(small) if small else None,
            teacher=teacher.record.entry if teacher else None,
            note=f"fitted to a sample of {seen:,} of the {rows:,} training rows" * (seen < rows),
        )
        return Outcome(record, answers, pickled)


def size_curve(
    training: Training, entry: Entry, params: Params, teacher: Outcome | None
) -> dict[int, float]:
    """Validate an entry at every size, with its other parameters as they were tuned."""
    with _working_on(training) as training:
        candidate = Candidate(training, entry, _teachers(training, teacher))
        sizes = sorted({*CURVE_SIZES, training.study.size_limit(entry) or 1})
        by_fold = []
        for fold in range(len(training.folds)):
            cells = training.checking(fold).cells
            by_fold.append(
                [m.probabilities(cells) for m in candidate.fit_sizes(params, fold, sizes)]
            )
        return {
            size: validate(training, answers).scores[training.study.metric]
            for size, answers in zip(sizes, zip(*by_fold, strict=True), strict=True)
        }


def properties(training: Training) -> dict[str, float]:
    """Describe the training rows with pymfe."""
    from glassgap.study.properties import dataset_properties  # Slow to import; one worker needs it.

    with _working_on(training) as training:
        sample = training.sample(FINAL, None)
        return dataset_properties(sample.dense, sample.labels, training.derived_seed("properties"))


@contextmanager
def _working_on(training: Training) -> Iterator[Training]:
    """Run a task on one thread, with whatever earlier tasks have computed for this dataset."""
    with _one_at_a_time, _thread_pools().limit(limits=1), warnings.catch_warnings():
        # Trials are meant to include settings that do not converge.
        warnings.simplefilter("ignore")
        key = (training.study.id, training.digest, training.seed)
        _kept[key] = _kept.pop(key, training)
        while len(_kept) > 1 and (
            len(_kept) > KEPT_DATASETS
            or sum(kept.rows.cells.values.size for kept in _kept.values()) > KEPT_CELLS
        ):
            del _kept[next(iter(_kept))]
        yield _kept[key]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _teachers(training: Training, teacher: Outcome | None) -> Mapping[int, Teacher] | None:
    if teacher is None or teacher.teachers is None:
        return None
    if teacher.record.entry not in training.cache:
        if training.rows.cells.values.size > KEPT_CELLS:
            training.cache.clear()  # Surrogates use little of what the other models have left.
        training.cache[teacher.record.entry] = pickle.loads(teacher.teachers)
    return training.cache[teacher.record.entry]


def _role(entry: Entry, model: Fitted) -> Role:
    if entry.role != "unconstrained":
        return entry.role
    return "black_box" if isinstance(model, Model) and model.size > BLACK_BOX_SIZE else "other"


def _shape(model: Model, test: Rows) -> dict[str, float]:
    shape: dict[str, float] = {"size": model.size, "conditions": model.n_conditions}
    if isinstance(model, Partition) and model.size:
        rules = model.cases[: model.size]
        shape["rule_length"] = sum(len(rule.conditions) for rule in rules) / len(rules)
        covered = model.route(test.cells) < model.size if isinstance(model, RuleList) else 1
        shape["coverage"] = float(np.mean(covered))
    return shape
