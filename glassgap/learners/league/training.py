"""The training loop of the League of Experts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from glassgap.errors import InputError
from glassgap.learners.league import reduction
from glassgap.learners.league.anchors import Init, Pull, Router, moves, start
from glassgap.learners.league.growing import Problem
from glassgap.learners.league.teams import Team
from glassgap.readable.cells import Floats, Integers

RoutingCount = int | Literal["auto"] | None
#: The weight of the newest importances in the running average that picks the routing features.
SMOOTHING = 0.3


@dataclass(frozen=True, eq=False)
class League:
    """A state of training, with exactly the experts that earned its ``score``."""

    router: Router
    team: Team
    score: float


@dataclass(frozen=True)
class Plan:
    """How to train; ``LeagueOfExpertsClassifier`` describes the fields."""

    n_experts: int
    n_iter: int
    step: float
    init: Init
    pull: Pull
    n_routing_features: RoutingCount
    dsel_fraction: float = 0.0
    validation_fraction: float = 0.0

    def __post_init__(self) -> None:
        require("n_experts", self.n_experts, 1)
        require("n_iter", self.n_iter, 0)
        require("init", self.init, get_args(Init))
        require("pull", self.pull, get_args(Pull))
        if self.n_routing_features not in (None, "auto"):
            require("n_routing_features", self.n_routing_features, 1)
        for name in ("dsel_fraction", "validation_fraction"):
            if not 0 <= (fraction := getattr(self, name)) < 1:
                raise InputError(f"{name} must be at least 0 and below 1, not {fraction!r}.")


def require(name: str, value: object, allowed: int | tuple[str, ...]) -> None:
    """Refuse a parameter that is not a large enough integer, or not one of some words."""
    if isinstance(allowed, tuple):
        if value not in allowed:
            raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    elif not isinstance(value, int | np.integer) or value < allowed:
        raise InputError(f"{name} must be an integer of at least {allowed}, not {value!r}.")


class Trainer:
    """The splits and routing features that all restarts share.

    ``recruit`` fits one expert to each of the sets of rows that it is given.
    """

    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        recruit: Callable[[Sequence[Integers]], Team],
        rng: np.random.RandomState,
    ) -> None:
        self.problem, self.plan, self.recruit, self.rng = problem, plan, recruit, rng
        rest, self.validation = self._hold_out(np.arange(len(problem.y)), plan.validation_fraction)
        self.train, dsel = self._hold_out(rest, plan.dsel_fraction)
        self.dsel = dsel if len(dsel) else self.train
        self.pulling = problem.take(self.dsel)
        self.count, self.prior = problem.X.shape[1], np.ones(problem.X.shape[1])
        if (asked := plan.n_routing_features) is not None:
            self.prior = reduction.target_importances(self.pulling, rng)
            self.count = reduction.automatic_count(self.prior) if asked == "auto" else asked

    def best(self, n_runs: int) -> League:
        """Return the best state of some runs from fresh starts; of equals, the earliest."""
        states = (league for _ in range(n_runs) for league in self.states())
        return max(states, key=lambda league: league.score)

    def states(self) -> Iterator[League]:
        """Yield the start and the state after each iteration, without their idle experts."""
        plan, X, importances = self.plan, self.problem.X, self.prior
        features = reduction.strongest(importances, self.count)
        router = start(plan.init, self.pulling, plan.n_experts, features, self.rng)
        for t in range(plan.n_iter + 1):
            distances = router.distances(X)
            nearest = distances.argmin(axis=0)[self.train]
            members = [self.train[nearest == k] for k in range(plan.n_experts)]
            # An expert with no rows learns from random ones, so that it can come back.
            size = max(2, len(self.train) // plan.n_experts)
            row_sets = [
                rows if len(rows) else self.rng.choice(self.train, size) for rows in members
            ]
            team = self.recruit(row_sets)
            kept = np.flatnonzero([len(rows) for rows in members])
            regions = kept[distances[kept].argmin(axis=0)]
            losses = self._losses(team.decisions(X))
            own = losses[regions, np.arange(len(X))]
            scored = [rows for rows in (self.train, self.validation) if len(rows)]
            loss = np.mean([self._mean(own, rows) for rows in scored])
            lean = replace(router, anchors=router.anchors[kept])
            yield League(lean, team.take(kept), -float(loss))
            if t == plan.n_iter:
                return
            if self.count < X.shape[1]:
                newest = reduction.league_importances(
                    self.pulling, regions[self.dsel], team, self.rng
                )
                importances = SMOOTHING * newest + (1 - SMOOTHING) * importances
            pull = plan.pull
            if pull == "mixed":
                pull = "global" if 2 * t < plan.n_iter else "local"
            move = moves(
                pull, self.pulling, router.anchors, distances[:, self.dsel], losses[:, self.dsel]
            )
            anchors = router.anchors + plan.step * (1 - t / plan.n_iter) * move
            router = Router(anchors, router.scale, reduction.strongest(importances, self.count))

    def _losses(self, decisions: NDArray[Any]) -> Floats:
        y = self.problem.y
        return (decisions != y).astype(float) if self.problem.n_classes else (decisions - y) ** 2

    def _mean(self, values: Floats, rows: Integers) -> float:
        return float(np.average(values[rows], weights=self.problem.weights[rows]))

    def _hold_out(self, rows: Integers, fraction: float) -> tuple[Integers, Integers]:
        """Take evenly from the rows in order of target, which stratifies classes of any size."""
        if not fraction:
            return rows, rows[:0]
        rows = rows[np.lexsort((self.rng.random(len(rows)), self.problem.y[rows]))]
        held = np.diff(np.floor(np.arange(len(rows) + 1) * fraction)) > 0
        return np.sort(rows[~held]), np.sort(rows[held])
