"""Optuna's search over one entry's space, fold by fold, with hopeless trials stopped early."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from math import prod, sqrt
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from glassgap.errors import TaskError
from glassgap.readable import Model
from glassgap.readable.cells import Floats
from glassgap.study.fitting import Fitted, Fitter
from glassgap.study.recipe import Dimension, Params
from glassgap.study.validation import fold_merit

#: Trials before TPE has enough to model. Until then the sampler draws at random, and so proposes
#: the same in every outer fold, which lets the folds share their fits.
STARTUP_TRIALS = 5
#: The search ends when the sampler has repeated itself this often in a row.
MAX_REPEATS = 100

Folds = dict[int, tuple[Fitted, Floats]]


@dataclass
class Tuned:
    """The best parameters, every trial, and the best trial's folds where they can be reused."""

    params: Params = field(default_factory=dict)
    trials: list[dict[str, Any]] = field(default_factory=list)
    folds: Folds = field(default_factory=dict)


class TrailingPruner(optuna.pruners.BasePruner):
    """Stop a trial that trails the best one, on the same folds, by more than it could make up.

    Optuna's median pruner waits for several finished trials, which small budgets never have.

    Parameters
    ----------
    patience : float
        Sets how far a trial may trail, in standard errors of the folds that it has yet to run.
    """

    def __init__(self, folds: int, rows_per_fold: int, patience: float) -> None:
        self.folds, self.rows_per_fold, self.patience = folds, rows_per_fold, patience

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        finished = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        done = len(trial.intermediate_values)
        if not finished or done == self.folds:
            return False
        best = max(finished, key=lambda other: other.values[0])
        behind = sum(best.intermediate_values[k] - v for k, v in trial.intermediate_values.items())
        error = np.clip(1 - best.values[0], 0.01, 0.25)
        noise = sqrt(error * (self.folds - done) / self.rows_per_fold) / 2
        return bool(behind > self.patience * noise)


def tune(fitter: Fitter) -> Tuned:
    """Search on the first round of folds. If every trial fails, raise the first one's error."""
    search, tuned, best, errors = _Search(fitter), Tuned(), -np.inf, []
    for trial in islice(search.proposals(), search.budget):
        started, state, cause = time.thread_time(), TrialState.COMPLETE, {}
        merits: list[float] = []
        folds: Folds = {}
        try:
            for fold in range(fitter.training.per_round):
                merit, folds[fold] = search.validate(trial.params, fold)
                merits.append(merit)
                trial.report(merit, fold)
                if trial.should_prune():
                    state = TrialState.PRUNED
                    break
        except Exception as error:  # A setting that cannot be fitted is a result, not the end.
            errors.append(error)
            state, cause = TrialState.FAIL, {"cause": str(TaskError.of(error))}
        value = float(np.mean(merits)) if merits else None
        search.study.tell(trial, value if state == TrialState.COMPLETE else None, state=state)
        tuned.trials.append(
            {
                "trial": len(tuned.trials) + 1,
                **trial.params,
                "sampled": bool(search.space) and trial.number >= search.n_first,
                "state": state.name,
                "merit": value,
                "folds": len(merits),
                **cause,
                "cpu_seconds": round(time.thread_time() - started, 3),
            }
        )
        if state == TrialState.COMPLETE and value is not None and value > best:
            best, tuned.params, tuned.folds = value, trial.params, folds if search.reusable else {}
        if best >= 1:
            break
    if best == -np.inf:
        raise errors[0]
    return tuned


class _Search:
    """One entry's space and budget, and how a trial is fitted.

    Attributes
    ----------
    reusable : bool
        Whether a trial's fits are those that the entry would get anyway.
    """

    def __init__(self, fitter: Fitter) -> None:
        self.fitter, training, entry = fitter, fitter.training, fitter.entry
        search = training.study.search(entry)
        free = {name: d for name, d in search.search.items() if name not in entry.fixed}
        self.space = {name: _distribution(dimension) for name, dimension in free.items()}
        settings = prod(len(dimension.choices or ()) for dimension in free.values())
        self.budget = min(entry.trials, settings or entry.trials)
        self.cap, self.cheaper = entry.max_rows, {}
        if self.budget > 1:
            self.cap = min(filter(None, (entry.search_rows, entry.max_rows)), default=None)
            self.cheaper = search.while_searching
        self.reusable = not self.cheaper and all(
            training.count(fold, self.cap) == training.count(fold, entry.max_rows)
            for fold in range(training.per_round)
        )
        self.validation_cap = None if self.reusable else self.cap
        self.n_first = len(search.first)

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        startup = max(self.n_first, STARTUP_TRIALS)
        rows_per_fold = len(training.validation_rows(0, self.validation_cap))
        self.study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=fitter.seed, n_startup_trials=startup),
            pruner=TrailingPruner(
                training.per_round, rows_per_fold, training.study.recipe.patience
            ),
        )
        for params in search.first:
            self.study.enqueue_trial({name: params[name] for name in params if name in free})

    def proposals(self) -> Iterator[optuna.Trial]:
        """Yield the first settings and then the sampler's, each of them once."""
        seen: list[Params] = []
        repeats = 0
        tpe, random = self.study.sampler, optuna.samplers.RandomSampler(self.fitter.seed)
        while repeats < MAX_REPEATS:
            # On a small space TPE keeps proposing its favourite.
            self.study.sampler = random if repeats else tpe
            trial = self.study.ask(self.space)
            repeats = repeats + 1 if trial.params in seen else 0
            if repeats:
                self.study.tell(trial, state=TrialState.FAIL)
            else:
                seen.append(trial.params)
                yield trial

    def validate(self, params: Params, fold: int) -> tuple[float, tuple[Fitted, Floats]]:
        """Return a setting's merit in one fold, with the fit and its probabilities."""
        fitter, training = self.fitter, self.fitter.training
        rows = training.validation_rows(fold, self.validation_cap)
        model = fitter.fit(params | self.cheaper, fold, self.cap)
        probabilities = model.probabilities(rows.cells)
        priced = fitter.entry.role != "unconstrained"
        conditions = model.n_conditions if isinstance(model, Model) and priced else 0
        merit = fold_merit(training, rows, probabilities, conditions, fitter.champion(fold))
        return merit, (model, probabilities)


def _distribution(dimension: Dimension) -> BaseDistribution:
    low, high = dimension.low, dimension.high
    if low is None or high is None:
        return optuna.distributions.CategoricalDistribution(dimension.choices or ())
    if dimension.integer:
        return optuna.distributions.IntDistribution(int(low), int(high), log=dimension.log)
    return optuna.distributions.FloatDistribution(low, high, log=dimension.log)
