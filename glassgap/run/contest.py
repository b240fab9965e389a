"""One dataset and seed: select on some rows, and evaluate on the others."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future
from dataclasses import replace
from functools import cache
from importlib.metadata import version

import numpy as np

from glassgap import __version__
from glassgap.errors import TaskError
from glassgap.evaluation.evaluate import BENCHMARK, evaluate
from glassgap.evaluation.fidelity import fidelities
from glassgap.evaluation.intervals import paired
from glassgap.evaluation.predictors import KnownPredictions, ModelPredictor, Predictions, Predictor
from glassgap.evaluation.scores import all_scores
from glassgap.evaluation.stand_ins import stand_ins
from glassgap.readable import Partition, RuleList, to_json
from glassgap.readable.reference import Reference
from glassgap.records import SMALL_ROLES, Design, Findings, Record
from glassgap.run.inputs import Dataset
from glassgap.run.splits import describe, lay_out
from glassgap.study import tasks
from glassgap.study.definition import WITHOUT_CONSTRAINTS, Study
from glassgap.study.selection import Selector
from glassgap.study.training import FINAL, Plan
from glassgap.tables.rows import Rows

LIBRARIES = ("lightgbm", "mlflow", "numba", "numpy", "optuna", "pandas", "scikit-learn")


class Contest:
    """Composes selection and evaluation as the layout asks. It needs no tracking store.

    Parameters
    ----------
    stored : iterable of Record
        Entries that an earlier run finished.
    """

    def __init__(
        self,
        study: Study,
        dataset: Dataset,
        seed: int,
        executor: Executor,
        stored: Iterable[Record] = (),
    ) -> None:
        self.study, self.dataset, self.seed = study, dataset, seed
        table, rows = dataset.table, dataset.rows
        self.layout = layout = lay_out(table, study.recipe, seed, test_file=bool(dataset.test))
        about = (study, table.digest, seed, table.target, table.model_classes)
        self.selector = Selector(Plan.of(*about, rows, layout.splits), executor, stored)
        #: The rows that judge each selection, by its position in the layout.
        self.tests = {index: rows.take(test) for index, test in layout.tests.items()}
        if dataset.test:
            self.tests, self.judging = {0: dataset.test}, dataset.test
        else:
            self.judging = rows.without_cells().take(np.concatenate(list(layout.tests.values())))
        sizes = [len(test) for test in self.tests.values()]
        self.folds = np.repeat(list(self.tests), sizes) if len(sizes) > 1 else None
        self._predictions: dict[str, dict[int, Predictions]] = {}

    def run(self) -> Iterator[Record]:
        """Yield a record, with its test scores, for each entry that was not stored."""
        records = self.selector.records
        for name in self.selector.run():
            if records[name][0].status == "FINISHED":
                try:
                    records[name] = [self._tested(name), *records[name][1:]]
                except CancelledError:
                    raise
                except Exception as error:  # A model that cannot answer fails alone.
                    self.selector.fail(name, TaskError.of(error))
            yield records[name][0]

    def findings(self) -> Findings:
        """Finish every entry, choose the winners and judge them."""
        if len(self.selector.records) < len(self.selector.entries):
            list(self.run())
        selections, study, table = self.selector.select(), self.study, self.dataset.table
        subjects = {index: selections[index].subjects for index in self.tests}
        predictors = {
            subject: self._predictor({index: own[subject] for index, own in subjects.items()})
            for subject in selections[0].subjects
            if all(subject in own for own in subjects.values())
        }
        records = tuple(self.selector.records[name][0] for name in self.selector.entries)
        entry_gaps = {}
        if BENCHMARK in predictors:
            black_box = predictors[BENCHMARK].predictions(self.judging)
            entry_gaps = {
                r.entry: paired(
                    study.scorer, self.judging, black_box, self._own(r.entry), self.folds
                )
                for r in records
                if r.role in SMALL_ROLES and r.status == "FINISHED"
            }
        layout, shipped = self.layout, selections[0]
        sizes = (len(layout.splits[0].train), len(self.judging), len(self.tests))
        train = layout.splits[0].train
        chosen = next((r for r in records if r.entry == shipped.subjects.get("recommended")), None)
        return Findings(
            study=study.id,
            recipe=study.recipe_name,
            dataset=table.name,
            origin=table.origin,
            family=table.family,
            digest=table.digest,
            seed=self.seed,
            target=table.target,
            classes=table.model_classes,
            metric=study.scorer.name,
            max_size=study.settings.max_size,
            tolerance=study.settings.tolerance,
            design=Design(layout.kind, describe(table, layout), *sizes),
            profile=table.profile,
            records=records,
            winners=shipped.winners,
            preferred=shipped.preferred,
            choice=shipped.choice,
            evaluation=evaluate(predictors, self.judging, study.scorer, self.folds),
            entry_gaps=entry_gaps,
            champion=self.dataset.champion,
            stand_ins=stand_ins(chosen.load(), self.dataset.rows, train) if chosen else {},
            without_constraints=next(
                (r.entry for r in records if r.entry == WITHOUT_CONSTRAINTS), None
            ),
            cutoff_rule=str(study.settings.cutoff or ""),
            versions=_versions(),
        )

    def properties(self) -> Future[dict[str, float]]:
        return self.selector.executor.submit(tasks.properties, self.selector.plan)

    def size_curve(self) -> Future[dict[int, float]] | None:
        """Start validating the recommended entry at every size."""
        entry = self.selector.select()[0].subjects.get("recommended")
        return self.selector.size_curve(entry) if entry else None

    def predictor(self, entry: str, selection: int = 0) -> Predictor:
        """Return a finished entry as fitted in one selection; the first is the one that ships."""
        return self._load(entry, [selection])[selection]

    def _tested(self, name: str) -> Record:
        """Add to an entry's record what the judging rows say of it."""
        shipped, *outer = records = self.selector.records[name]
        predictors = self._load(name, self.tests)
        self._predictions[name] = self._predict(predictors)
        found = self._own(name)
        metrics = {f"test_{k}": v for k, v in all_scores(self.judging, found, self.folds).items()}
        index = next(iter(self.tests))
        metrics |= _shape_measures(predictors[index], self.tests[index])
        if shipped.teacher:
            by_fold = [
                fidelities(self._answers(str(records[i].teacher))[i], own, self.tests[i].weights)
                for i, own in self._answers(name).items()
            ]
            metrics |= {key: float(np.mean([each[key] for each in by_fold])) for key in by_fold[0]}
        kept = tuple(replace(record, trials=[]) for record in outer)
        if shipped.readable:
            model, rows, train = shipped.load(), self.dataset.rows, self.layout.splits[0].train
            reference = Reference.of(model, rows.cells, rows.weights, train)
            shipped = replace(shipped, readable=to_json(replace(model, reference=reference)))
        return replace(shipped, metrics=shipped.metrics | metrics, outer=kept)

    def _own(self, name: str) -> Predictions:
        return self._predictor(dict.fromkeys(self.tests, name)).predictions(self.judging)

    def _predictor(self, entries: Mapping[int, str]) -> Predictor:
        """Answer each selection's judging rows with the entry that is named for it."""
        parts = [(self.tests[i], self._answers(name)[i]) for i, name in entries.items()]
        return KnownPredictions.of(parts)

    def _answers(self, name: str) -> dict[int, Predictions]:
        if name not in self._predictions:
            self._predictions[name] = self._predict(self._load(name, self.tests))
        return self._predictions[name]

    def _predict(self, predictors: Mapping[int, Predictor]) -> dict[int, Predictions]:
        return {index: predictors[index].predictions(rows) for index, rows in self.tests.items()}

    def _load(self, name: str, selections: Iterable[int]) -> dict[int, Predictor]:
        """Return an entry's predictors. A small model is judged as it was stored, from its JSON."""
        records = self.selector.records[name]
        if records[0].readable:
            return {index: ModelPredictor.of(records[index].load()) for index in selections}
        unpacked = self.selector.fitted(name).predictors()
        return {index: unpacked[index][FINAL] for index in selections}


def _shape_measures(predictor: Predictor, rows: Rows) -> dict[str, float]:
    """Collect what a model tells of its own rules or experts on these rows."""
    model = predictor.model if isinstance(predictor, ModelPredictor) else None
    if isinstance(model, Partition) and model.size:
        rules = model.cases[: model.size]
        covered = model.route(rows.cells) < model.size if isinstance(model, RuleList) else 1
        length = sum(len(rule.conditions) for rule in rules) / len(rules)
        return {"rule_length": length, "coverage": float(np.mean(covered))}
    report = getattr(model, "measures", None)
    return {name: float(value) for name, value in report(rows.cells).items()} if report else {}


@cache
def _versions() -> dict[str, str]:
    own = {"glassgap": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}
