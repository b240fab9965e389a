"""Optuna's search over one entry's space, fold by fold, with hopeless trials stopped early."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from math import prod, sqrt
from typing import Any

import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState

from glassgap.errors import TaskError
from glassgap.readable import Model
from glassgap.readable.cells import Floats
from glassgap.study.fitting import Fitted, Fitter
from glassgap.study.recipe import Dimension, Params
from glassgap.study.validation import fold_merit

#: How many standard errors a trial may trail the best one by, at the start of a round.
PATIENCE = 0.7


@dataclass
class Tuned:
    """The best parameters, every trial, and the best trial's folds where they can be reused."""

    params: Params = field(default_factory=dict)
    trials: list[dict[str, Any]] = field(default_factory=list)
    folds: dict[int, tuple[Fitted, Floats]] = field(default_factory=dict)


class TrailingPruner(optuna.pruners.BasePruner):
    """Stop a trial that trails the best one, on the same folds, by more than it could make up."""

    def __init__(self, folds: int, rows_per_fold: int) -> None:
        self.folds, self.rows_per_fold = folds, rows_per_fold

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        finished = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        done = len(trial.intermediate_values)
        if not finished or done == self.folds:
            return False
        best = max(finished, key=lambda other: other.values[0])
        behind = sum(best.intermediate_values[k] - v for k, v in trial.intermediate_values.items())
        error = np.clip(1 - best.values[0], 0.01, 0.25)
        return bool(behind > PATIENCE * sqrt(error * (self.folds - done) / self.rows_per_fold) / 2)


def tune(fitter: Fitter) -> Tuned:
    """Search on the first round of folds. If every trial fails, raise the first one's error."""
    training, entry = fitter.training, fitter.entry
    search = training.study.search(entry)
    space = {name: _distribution(d) for name, d in search.search.items() if name not in entry.fixed}
    sizes = [len(d.choices or ()) for name, d in search.search.items() if name in space]
    budget = min(entry.trials, prod(sizes) or entry.trials)
    if budget == 1:
        cap, cheaper = entry.max_rows, {}
    else:
        cap = min(filter(None, (entry.search_rows, entry.max_rows)), default=None)
        cheaper = search.while_searching
    folds = range(training.per_round)
    reusable = not cheaper and all(
        training.count(k, cap) == training.count(k, entry.max_rows) for k in folds
    )
    checks = [training.validation_rows(k, None if reusable else cap) for k in folds]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(
            seed=fitter.seed, n_startup_trials=max(len(search.first), 3)
        ),
        pruner=TrailingPruner(len(folds), len(checks[0].labels)),
    )
    for params in search.first:
        study.enqueue_trial({name: value for name, value in params.items() if name in space})
    tuned, best, errors = Tuned(), -np.inf, []
    seen: list[Params] = []
    for _ in range(4 * budget):
        trial = study.ask(space)
        if trial.params in seen:
            study.tell(trial, state=TrialState.FAIL)  # TPE repeats itself on small spaces.
            continue
        seen.append(trial.params)
        started, state, values, kept = time.thread_time(), TrialState.COMPLETE, [], {}
        cause = {}
        try:
            for fold, rows in zip(folds, checks, strict=True):
                model = fitter.fit(trial.params | cheaper, fold, cap)
                answers = model.probabilities(rows.cells)
                kept[fold] = model, answers
                priced = isinstance(model, Model) and entry.role != "unconstrained"
                conditions = model.n_conditions if isinstance(model, Model) and priced else 0
                champion = fitter.champion(fold)
                values.append(fold_merit(training, rows, answers, conditions, champion))
                trial.report(values[-1], fold)
                if trial.should_prune():
                    state = TrialState.PRUNED
                    break
        except Exception as error:  # A setting that cannot be fitted is a result, not the end.
            errors.append(error)
            state, cause = TrialState.FAIL, {"cause": str(TaskError.of(error))}
        value = float(np.mean(values)) if values else None
        study.tell(trial, value if state == TrialState.COMPLETE else None, state=state)
        outcome = {"state": state.name, "merit": value, "folds": len(values), **cause}
        seconds = round(time.thread_time() - started, 3)
        tuned.trials.append({"trial": len(seen), **trial.params, **outcome, "cpu_seconds": seconds})
        if state == TrialState.COMPLETE and value is not None and value > best:
            best, tuned.params, tuned.folds = value, trial.params, kept if reusable else {}
        if len(seen) == budget or best >= 1:
            break
    if best == -np.inf:
        raise errors[0]
    return tuned


def _distribution(dimension: Dimension) -> optuna.distributions.BaseDistribution:
    low, high = dimension.low, dimension.high
    if low is None or high is None:
        return optuna.distributions.CategoricalDistribution(dimension.choices or ())
    if dimension.integer:
        return optuna.distributions.IntDistribution(int(low), int(high), log=dimension.log)
    return optuna.distributions.FloatDistribution(low, high, log=dimension.log)
