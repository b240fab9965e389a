"""Select models: black and white boxes on the labels, then the best black box's surrogates."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, replace
from functools import partial

from glassgap.errors import TaskError
from glassgap.evaluation.predictors import Predictions
from glassgap.records import SMALL_ROLES, Choice, Record, Role
from glassgap.study import tasks
from glassgap.study.constraints import needs_points_table
from glassgap.study.recipe import Entry
from glassgap.study.tasks import FittedEntry
from glassgap.study.training import Plan
from glassgap.study.winners import by_merit, choose_small, is_points_table


@dataclass(frozen=True)
class Selection:
    """What validation chose on one set of training rows.

    Attributes
    ----------
    winners : dict
        The entry of each role that has a finished one.
    preferred : role or None
        The role whose winner is the recommended model.
    challenger : str or None
        Beside a champion, our own best black box.
    """

    winners: dict[Role, str]
    preferred: Role | None
    choice: Choice
    challenger: str | None

    @property
    def subjects(self) -> dict[str, str]:
        """The entries to be judged, by what an evaluation calls them."""
        others = {
            "recommended": self.preferred and self.winners[self.preferred],
            "challenger": self.challenger,
        }
        return {name: entry for name, entry in (*self.winners.items(), *others.items()) if entry}


class Selector:
    """Hands a plan's tasks to an executor, and chooses the winners of each of its selections.

    Parameters
    ----------
    stored : iterable of Record
        Entries that an earlier run finished. They are refitted, without tuning, only if needed.

    Attributes
    ----------
    records : dict
        Each entry's record in every selection, as far as it has finished or failed.
    """

    def __init__(self, plan: Plan, executor: Executor, stored: Iterable[Record] = ()) -> None:
        self.plan, self.executor, self.study = plan, executor, plan.study
        entries = self.study.entries(plan.rows.cells.columns, champion=plan.rows.scores is not None)
        self.entries = {entry.name: entry for entry in entries}
        self.records: dict[str, list[Record]] = {}
        self._stored = {record.entry: [record, *record.outer] for record in stored}
        self._fitted: dict[str, FittedEntry] = {}
        self._new: set[str] = set()
        self._selections: list[Selection] = []

    def run(self) -> Iterator[str]:
        """Fit every entry that is not stored, and yield its name when it ends."""
        waiting = sorted(self.entries.values(), key=self._stage)
        pending: dict[Future[FittedEntry], Entry] = {}
        while waiting or pending:
            for entry in list(waiting):
                unfinished = (e for e in (*waiting, *pending.values()) if e is not entry)
                if not any(self._depends(entry, other) for other in unfinished):
                    waiting.remove(entry)
                    if future := self._start(entry):
                        pending[future] = entry
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                yield self._accept(pending.pop(future), future)

    def select(self) -> list[Selection]:
        """Finish every entry, and return each selection's winners."""
        if len(self.records) < len(self.entries):
            list(self.run())
        self._selections = self._selections or [*map(self._selection, range(len(self.plan.splits)))]
        return self._selections

    def fitted(self, name: str) -> FittedEntry:
        """Return a finished entry's models, refitted from its parameters if it was stored."""
        if name not in self._fitted:
            params = [record.params for record in self.records[name]]
            self._fitted[name] = self._submit(self.entries[name], params).result()
        return self._fitted[name]

    def size_curve(self, name: str) -> Future[dict[int, float]]:
        record = self.records[name][0]
        teacher = self.fitted(record.teacher) if record.teacher else None
        arguments = (self.plan, self.entries[name], record.params, teacher)
        return self.executor.submit(tasks.size_curve, *arguments)

    def _stage(self, entry: Entry) -> int:
        """Put possible teachers first, so that white boxes fill the wait for the slowest."""
        if entry.role in ("black_box", "unconstrained"):
            return int(self.study.is_ensemble(entry))
        return 3 if entry.role == "surrogate" else 2

    def _depends(self, entry: Entry, other: Entry) -> bool:
        if entry.role != "surrogate":
            return self.study.is_ensemble(entry) and self._is_member(other)
        if self.plan.rows.scores is not None:
            return self.study.is_champion(other)
        return other.role in ("black_box", "unconstrained")

    def _is_member(self, entry: Entry) -> bool:
        own = not (self.study.is_ensemble(entry) or self.study.is_champion(entry))
        return own and entry.role == "black_box"

    def _inputs(self, entry: Entry) -> list[str]:
        """Name an ensemble's members, or a surrogate's teacher in each selection."""
        if entry.role == "surrogate":
            teachers = map(self._black_box, range(len(self.plan.splits)))
            return [teacher for teacher in teachers if teacher]
        finished = (record.entry for record in self._finished(0, "black_box"))
        members = [name for name in finished if self._is_member(self.entries[name])]
        return members if self.study.is_ensemble(entry) else []

    def _start(self, entry: Entry) -> Future[FittedEntry] | None:
        inputs, stored = self._inputs(entry), self._stored.get(entry.name, [])
        # A black box that failed before may have finished since, which outdates what builds on it.
        if self.study.is_ensemble(entry):
            current = bool(stored) and list(stored[0].params) == inputs
        else:
            current = bool(stored) and [r.teacher for r in stored if r.teacher] == inputs
        if current and not self._new.intersection(inputs):
            self.records[entry.name] = stored
            return None
        future: Future[FittedEntry] = Future()
        columns, n_classes = self.plan.rows.cells.columns, len(self.plan.classes)
        if reason := self.study.exclusion_reason(entry, columns, n_classes):
            future.set_exception(_SkippedError(reason))
        elif not inputs and (entry.role == "surrogate" or self.study.is_ensemble(entry)):
            future.set_exception(TaskError("no black box finished, so there is none to build on"))
        else:
            return self._submit(entry)
        return future

    def _submit(self, entry: Entry, params: list[dict] | None = None) -> Future[FittedEntry]:
        inputs = [self.fitted(name) for name in self._inputs(entry)]
        if self.study.is_champion(entry):
            return self.executor.submit(tasks.fit_champion, self.plan, entry)
        if self.study.is_ensemble(entry):
            return self.executor.submit(tasks.fit_ensemble, self.plan, entry, inputs)
        return self.executor.submit(tasks.fit_entry, self.plan, entry, inputs, params)

    def _accept(self, entry: Entry, future: Future[FittedEntry]) -> str:
        try:
            self._fitted[entry.name] = future.result()
            self.records[entry.name] = self._fitted[entry.name].records
            self._new.add(entry.name)
        except TaskError as error:
            self.fail(entry.name, error)
        return entry.name

    def fail(self, name: str, error: TaskError) -> None:
        """Take an entry out of every selection, with the cause."""
        entry = self.entries[name]
        role: Role = "other" if entry.role == "unconstrained" else entry.role
        record = Record(name, entry.model, role, "FAILED", note=str(error))
        if isinstance(error, _SkippedError):
            record = replace(record, status="SKIPPED")
        self.records[name] = [record] * len(self.plan.splits)

    def _finished(self, index: int, *roles: Role) -> list[Record]:
        records = (self.records[name][index] for name in self.entries if name in self.records)
        return [r for r in records if r.role in roles and r.status == "FINISHED"]

    def _black_box(self, index: int, *, own: bool = False) -> str | None:
        """Name the best black box: the champion whatever its score, unless one of our ``own``."""
        wants_champion = self.plan.rows.scores is not None and not own
        best = by_merit(
            record
            for record in self._finished(index, "black_box")
            if self.study.is_champion(self.entries[record.entry]) == wants_champion
        )
        return best.entry if best else None

    def _selection(self, index: int) -> Selection:
        def out_of_fold(name: str) -> list[Predictions]:
            return self.fitted(name).out_of_fold[index]

        training, champion = self.plan.training(index), self.plan.rows.scores is not None
        choose: Callable[[list[Record]], tuple[Record | None, Choice]]
        choose = partial(choose_small, training=training, out_of_fold=out_of_fold)
        contest = self._finished(index, *SMALL_ROLES)
        if champion:
            # Its surrogates are there to explain it, so only the most faithful goes on.
            surrogates = self._finished(index, "surrogate")
            if any(map(needs_points_table, training.rows.cells.columns)):
                surrogates = [r for r in surrogates if is_points_table(r)] or surrogates
            best = by_merit(surrogates)
            contest = [record for record in contest if record.role != "surrogate" or record is best]
        recommended, choice = choose(contest)
        winners: dict[Role, str] = {}
        if black_box := self._black_box(index):
            winners["black_box"] = black_box
        for role in SMALL_ROLES:
            if recommended and recommended.role == role:
                winners[role] = recommended.entry
            elif winner := choose([record for record in contest if record.role == role])[0]:
                winners[role] = winner.entry
        challenger = self._black_box(index, own=True) if champion else None
        return Selection(winners, recommended.role if recommended else None, choice, challenger)


class _SkippedError(TaskError):
    """An entry does not apply to the table."""
