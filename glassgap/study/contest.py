"""One dataset and seed: models on the labels, then surrogates of the best black box."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import replace

from glassgap.readable.model import decide
from glassgap.records import CONTEST_ROLES, SMALL_ROLES, Evidence, Predictions, Record, Role
from glassgap.run.workers import TaskError
from glassgap.study import tasks
from glassgap.study.definition import Study
from glassgap.study.recipe import Entry
from glassgap.study.splits import split
from glassgap.study.tasks import Outcome
from glassgap.study.training import divide
from glassgap.tables.table import Table


class Contest:
    """Hands a dataset's tasks to an executor, and chooses the winners by validation."""

    def __init__(self, study: Study, table: Table, seed: int, executor: Executor) -> None:
        self.study, self.table, self.executor = study, table, executor
        self.splits = split(table, study.recipe, seed)
        self.training, self.test = divide(study, table, self.splits, seed)
        self.entries = {entry.name: entry for entry in study.recipe.entries}
        self._records: dict[str, Record] = {}
        self._black_box: Outcome | None = None

    def run(self, finished: Iterable[Record] = ()) -> Iterator[Record]:
        """Yield a new record for each entry that is not among the ``finished`` ones."""
        stored = {record.entry: record for record in finished}
        surrogates = [entry for entry in self.entries.values() if entry.role == "surrogate"]
        others = [entry for entry in self.entries.values() if entry.role != "surrogate"]
        # Possible teachers go first, so that white boxes fill the wait for the slowest of them.
        teachers = [entry for entry in others if entry.role in ("black_box", "unconstrained")]
        pending = self._submit([*teachers, *(e for e in others if e not in teachers)], stored)
        while pending or surrogates:
            if surrogates and not any(entry in teachers for entry in pending.values()):
                pending |= self._submit(surrogates, stored)
                surrogates = []
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                yield self._accept(pending.pop(future), future)

    @property
    def records(self) -> tuple[Record, ...]:
        return tuple(self._records[name] for name in self.entries if name in self._records)

    def best(self, *roles: Role) -> Record | None:
        """Return the validation winner among these roles; a tie goes to the earlier entry."""
        eligible = [r for r in self.records if r.role in roles and r.status == "FINISHED"]
        return max(eligible, key=lambda record: record.metrics["cv_merit"], default=None)

    def winners(self) -> dict[Role, str]:
        return {role: best.entry for role in CONTEST_ROLES if (best := self.best(role))}

    def evidence(self) -> Evidence:
        """Collect the winners' answers on the test rows."""
        answers: dict[Role, Predictions] = {}
        if (black_box := self._teacher()) and black_box.answers:
            answers["black_box"] = black_box.answers
        for role in SMALL_ROLES:
            if record := self.best(role):
                model = record.load()
                probabilities = model.probabilities(self.test.cells)
                answers[role] = Predictions(probabilities, decide(probabilities, model.cutoff))
        groups = None if self.table.groups is None else self.table.groups[self.splits.test]
        return Evidence(self.test.labels, answers, self.splits.kind, groups)

    def properties(self) -> Future[dict[str, float]]:
        return self.executor.submit(tasks.properties, self.training)

    def curve(self, record: Record) -> Future[dict[int, float]]:
        teacher = self._teacher() if record.role == "surrogate" else None
        entry = self.entries[record.entry]
        return self.executor.submit(tasks.size_curve, self.training, entry, record.params, teacher)

    def _submit(
        self, entries: list[Entry], stored: dict[str, Record]
    ) -> dict[Future[Outcome], Entry]:
        pending = {}
        for entry in entries:
            teacher = self._teacher() if entry.role == "surrogate" else None
            record = stored.get(entry.name)
            # A black box that failed before may have won since, which outdates the surrogates.
            if record and record.teacher == (teacher.record.entry if teacher else None):
                self._records[entry.name] = record
                continue
            future: Future[Outcome] = Future()
            if reason := self.study.cannot_learn(entry, len(self.table.classes)):
                future.set_result(Outcome(replace(_failed(entry, reason), status="SKIPPED")))
            elif entry.role == "surrogate" and teacher is None:
                future.set_exception(TaskError("no black box finished, so there is no teacher"))
            else:
                future = self.executor.submit(
                    tasks.run_entry, self.training, entry, self.test, teacher
                )
            pending[future] = entry
        return pending

    def _accept(self, entry: Entry, future: Future[Outcome]) -> Record:
        try:
            outcome = future.result()
        except TaskError as error:
            outcome = Outcome(_failed(entry, str(error)))
        self._records[entry.name] = outcome.record
        if outcome.record is self.best("black_box"):
            self._black_box = outcome
        return outcome.record

    def _teacher(self) -> Outcome | None:
        """Return the winning black box, refitted from its parameters if it came from the store."""
        best = self.best("black_box")
        if best and (self._black_box is None or self._black_box.record.entry != best.entry):
            arguments = (self.training, self.entries[best.entry], self.test, None, best.params)
            self._black_box = self.executor.submit(tasks.run_entry, *arguments).result()
        return self._black_box


def _failed(entry: Entry, cause: str) -> Record:
    role: Role = "other" if entry.role == "unconstrained" else entry.role
    return Record(entry.name, entry.model, role, "FAILED", note=cause)
