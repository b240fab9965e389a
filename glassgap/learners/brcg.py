"""Boolean rules by column generation (Dash, Günlük and Wei 2018), on SciPy's HiGHS."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, linprog, milp
from sklearn.utils import Tags

from glassgap.encoding.bins import Bins, Side, refined_rule
from glassgap.encoding.training_set import TrainingSet
from glassgap.errors import InputError
from glassgap.learners.base import ReadableClassifier, counted
from glassgap.readable import Model, Rule, RuleList
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.conditions import all_hold

#: A conjunction, as sorted positions among the candidate tests.
Clause = tuple[int, ...]
SHORTLIST = 16
MAX_NODES = 200


class BRCGClassifier(ReadableClassifier):
    """At most ``max_size`` rules for one of two classes, chosen together by integer programming.

    It minimises the paper's Hamming loss: rows of the class that no rule covers, plus each other
    row once per rule that covers it. Unlike the paper, it penalises complexity rather than bounding
    it, and finds new rules by beam search rather than by a second integer program. So the result
    carries no proof of optimality.

    Parameters
    ----------
    max_size : int or None, default=7
        The most rules, the default one apart.
    rules_for : {"rarer", "commoner"}, default="rarer"
        The class that gets the rules; the other is the default.
    penalty : float, default=0.001
        The share of rows that each rule, and each test in it, must be worth.
    max_tests : int, default=4
        In one rule.
    n_bins : int, default=10
        Rules are searched for on this many quantile bins. Their thresholds are then refined on the
        raw values.
    beam_width : int, default=8
        Rules kept at each step of the search for new ones.
    max_rounds : int, default=15
        Of column generation.

    Examples
    --------
    >>> print(BRCGClassifier().fit([[1], [2], [3], [4], [5]], [0, 0, 0, 1, 1]).model_.size)
    1
    """

    def __init__(
        self,
        *,
        max_size: int | None = 7,
        rules_for: str = "rarer",
        penalty: float = 0.001,
        max_tests: int = 4,
        n_bins: int = 10,
        beam_width: int = 8,
        max_rounds: int = 15,
    ) -> None:
        self.max_size = max_size
        self.rules_for = rules_for
        self.penalty = penalty
        self.max_tests = max_tests
        self.n_bins = n_bins
        self.beam_width = beam_width
        self.max_rounds = max_rounds

    def _learn(self, train: TrainingSet) -> Model:
        if len(train.classes) > 2:
            raise InputError(f"BRCG learns two classes only, not {len(train.classes)}.")
        if self.rules_for not in ("rarer", "commoner"):
            raise InputError(f'rules_for is "rarer" or "commoner", not {self.rules_for!r}.')
        by_size = np.argsort(np.bincount(train.labels, train.weights), kind="stable")
        wanted = train.labels == by_size[int(self.rules_for == "commoner")]
        tests = [
            Side(j, low, high, edges)
            for j, edges in enumerate(Bins.of(train, self.n_bins).edges)
            for edge in edges[1:-1]
            for low, high in ((-np.inf, edge), (edge, np.inf))
        ]
        holds = np.empty((len(tests), len(train)), dtype=np.float32)
        for row, (j, low, high, _) in zip(holds, tests, strict=True):
            row[:] = (train.feature(j) > low) & (train.feature(j) <= high)
        price = self.penalty * train.weights.sum()
        program = _Program(holds, wanted, train.weights, price, self.max_size or len(train))
        clauses: list[Clause] = []
        for _ in range(self.max_rounds if tests else 0):
            found = program.improving(clauses, self.beam_width, self.max_tests)
            if not found:
                break
            clauses += found
        chosen = program.best(clauses)
        covers, rules = program.covers(chosen), []
        for i, clause in enumerate(chosen):
            # A wanted row gains from this rule only if no other covers it.
            alone = covers.sum(axis=0) == covers[i]
            saving = train.weights * np.where(wanted, alone, -1)
            rules.append(Rule(refined_rule(train, [tests[t] for t in clause], saving)))
            covers[i] = all_hold(rules[-1].conditions, train.cells)
        return counted(RuleList(rules=tuple(rules), classes=train.classes), train)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@dataclass(frozen=True, eq=False)
class _Program:
    """The master problem. ``holds`` marks with 1, for each test, the rows that pass it."""

    holds: Any
    wanted: Mask
    weights: Floats
    price: float
    max_size: int

    def improving(self, clauses: list[Clause], width: int, max_tests: int) -> list[Clause]:
        """Search for new clauses whose reduced cost in the relaxed problem is negative."""
        _, row_costs, fixed = self._relax(clauses)
        beam: list[Clause] = [()]
        found: dict[Clause, float] = {}
        for length in range(1, max_tests + 1):
            covered = (self.covers(beam) * row_costs).astype(np.float32)
            costs = covered @ self.holds.T + fixed + self.price * (1 + length)
            # Equal costs nearly always mean equal rows, which would fill the beam with copies.
            values, first = np.unique(costs, return_index=True)
            grown: dict[Clause, float] = {}
            for value, position in zip(values.tolist(), first.tolist(), strict=True):
                parent, test = divmod(position, len(self.holds))
                if test not in beam[parent]:
                    grown[tuple(sorted((*beam[parent], test)))] = value
                if len(grown) == width:
                    break
            found |= grown
            if not (beam := list(grown)):
                break
        least = -1e-6 * self.weights.sum()
        new = [clause for clause, cost in found.items() if cost < least and clause not in clauses]
        return sorted(new, key=found.__getitem__)[:width]

    def best(self, clauses: list[Clause]) -> list[Clause]:
        """Solve the integer problem over these clauses, and put the most precise first."""
        if not clauses:
            return []
        # Over all clauses HiGHS can take a minute, so it gets those that the relaxation uses most.
        used = self._relax(clauses)[0]
        shortlist = np.argsort(-used, kind="stable")[: max(SHORTLIST, (used > 0.5).sum())]
        clauses = [clauses[i] for i in shortlist]
        costs, matrix, limits, _ = self._master(clauses)
        solution = milp(
            costs,
            constraints=LinearConstraint(matrix, ub=limits),
            integrality=np.arange(len(costs)) < len(clauses),
            # A limit on nodes, unlike one on seconds, gives the same answer on every machine.
            options={"node_limit": MAX_NODES, "mip_rel_gap": 0.01},
        )
        chosen = [clause for clause, x in zip(clauses, solution.x, strict=False) if x > 0.5]
        covers = self.covers(chosen) * self.weights
        precision = covers[:, self.wanted].sum(axis=1) / covers.sum(axis=1)
        return [chosen[i] for i in np.argsort(-precision, kind="stable")]

    def _relax(self, clauses: list[Clause]) -> tuple[Floats, Floats, float]:
        """Return the clauses' weights, and what each row and the limit add to a reduced cost."""
        costs, matrix, limits, group = self._master(clauses)
        solution = linprog(costs, A_ub=matrix, b_ub=limits, method="highs-ds")
        marginals = solution.ineqlin.marginals
        row_costs = self.weights.copy()
        row_costs[self.wanted] *= (marginals[:-1] / costs[len(clauses) :])[group]
        return solution.x[: len(clauses)], row_costs, -marginals[-1]

    def _master(self, clauses: list[Clause]) -> tuple[Floats, Any, Floats, Integers]:
        """State the problem as ``matrix @ x <= limits``; ``x`` is the clauses, then the misses.

        Wanted rows that the same clauses cover share one constraint; each row's is returned last.
        """
        covers = self.covers(clauses)
        patterns = np.packbits(covers[:, self.wanted], axis=0).T
        _, first, group = np.unique(patterns, axis=0, return_index=True, return_inverse=True)
        sizes = np.array([1 + len(clause) for clause in clauses])
        clause_costs = covers @ (self.weights * ~self.wanted) + self.price * sizes
        costs = np.r_[clause_costs, np.bincount(group, self.weights[self.wanted])]
        covering = sparse.csr_array(covers[:, self.wanted][:, first].T.astype(float))
        matrix = sparse.block_array(
            [[-covering, -sparse.eye_array(len(first))], [np.ones((1, len(clauses))), None]]
        )
        return costs, matrix, np.r_[-np.ones(len(first)), self.max_size], group

    def covers(self, clauses: list[Clause]) -> Mask:
        covers = [self.holds[list(clause)].all(axis=0) for clause in clauses]
        return np.array(covers, dtype=bool).reshape(len(clauses), len(self.wanted))
