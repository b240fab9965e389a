"""Joins a study to the tracking store: the only module that knows both."""

from __future__ import annotations

import platform
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from glassgap import __version__
from glassgap.errors import InputError
from glassgap.evaluation.verdict import assess, pool
from glassgap.records import SMALL_ROLES, Findings
from glassgap.report.console import dataset_summary
from glassgap.report.validator import validator_page
from glassgap.run.workers import DaskWorkers, LocalWorkers, TaskError, Workers
from glassgap.study.contest import Contest
from glassgap.study.definition import Study
from glassgap.tables.sources import Source
from glassgap.tables.table import Table
from glassgap.tracking.parent import ParentRun, parent_run
from glassgap.tracking.session import Session

MAX_SEED = 2**31 - 1
LIBRARIES = ("lightgbm", "mlflow", "numba", "numpy", "optuna", "pandas", "scikit-learn")

T = TypeVar("T")


@dataclass(frozen=True)
class Completed:
    """Each dataset's findings for its first split, and a line for everything that failed."""

    findings: list[Findings]
    failures: list[str]
    experiment: str


def run_study(
    study: Study,
    sources: Sequence[Source],
    *,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    experiment: str | None = None,
) -> Completed:
    """Run what the store does not hold yet, and log it."""
    if not 0 <= seed <= MAX_SEED - study.repeats or (jobs or 1) < 1:
        raise InputError(f"--seed is between 0 and {MAX_SEED}, and --jobs is at least 1.")
    limit = study.recipe.time_limit
    workers = DaskWorkers(scheduler, jobs, limit) if scheduler else LocalWorkers(jobs, limit)
    # One more dataset than workers is open, so that the next one's tasks are always queued.
    drivers = ThreadPoolExecutor(workers.slots + 1)
    total = len(sources) * study.repeats * len(study.recipe.entries)
    progress = tqdm(total=total, unit="model", disable=None, leave=False, smoothing=0.02)
    try:
        names = tuple(source.name for source in sources)
        session = Session(study.id, study.description, names, experiment, _notify)
        job = _Job(study, session, workers, progress, alone=len(sources) == 1)
        largest_first = sorted(sources, key=lambda source: (-source.cells, source.name))
        futures = {s.name: drivers.submit(job.dataset, s, seed) for s in largest_first}
        for future in wait(futures.values(), return_when=FIRST_EXCEPTION).done:
            future.result()
    finally:
        drivers.shutdown(wait=False, cancel_futures=True)
        workers.shutdown()
        drivers.shutdown()
        progress.close()
    findings = [found for name in names if (found := futures[name].result())]
    if len(findings) > 1:
        _log_report(session)
    return Completed(findings, sorted(job.failures), session.experiment_name)


class _Job:
    def __init__(
        self, study: Study, session: Session, workers: Workers, progress: tqdm, *, alone: bool
    ) -> None:
        self.study, self.session, self.workers = study, session, workers
        self.progress, self.alone = progress, alone
        self.failures: list[str] = []

    def dataset(self, source: Source, seed: int) -> Findings | None:
        """Run every split of one dataset. Among several, one that is unusable stops no other."""
        try:
            table = source.load()
            splits = [self._split(table, seed + i, first=i == 0) for i in range(self.study.repeats)]
        except (InputError, TaskError) as error:
            if self.alone:
                raise
            self.failures.append(f"{source.name}: {error}")
            return None
        for found in splits:
            self.failures += [f"{table.name} / {r.entry}: {r.note}" for r in found.failures]
        return splits[0] if len(splits) == 1 else self._pooled(table, splits)

    def _split(self, table: Table, seed: int, *, first: bool) -> Findings:
        contest = Contest(self.study, table, seed, self.workers)
        with self._parent(table, seed) as parent:
            stored = parent.findings()
            if stored and not (self.alone and first and stored.preferred and not stored.curve):
                self.progress.update(len(stored.records))
                return stored
            finished = parent.resume()
            self.progress.update(len(finished))
            properties = contest.properties()
            for record in contest.run(finished):
                parent.log(record)
                self.progress.update()
            preferred = contest.best(*SMALL_ROLES)
            curve = contest.curve(preferred) if preferred and self.alone and first else None
            study, splits = self.study, contest.splits
            findings = Findings(
                study=study.id,
                recipe=study.recipe_name,
                dataset=table.name,
                family=table.family,
                digest=table.digest,
                seed=seed,
                target=table.target,
                classes=contest.training.classes,
                metric=study.metric,
                max_size=study.max_size,
                tolerance=study.tolerance,
                split=str(splits),
                train_rows=len(splits.train),
                test_rows=len(splits.test),
                profile=table.profile,
                records=contest.records,
                winners=contest.winners(),
                preferred=preferred.role if preferred else None,
                assessment=assess(
                    contest.evidence(), study.metric, study.tolerance, suspects=_suspect(table)
                ),
                curve=self._extra(curve, f"{table.name} / size curve"),
                properties=self._extra(properties, f"{table.name} / dataset properties"),
                versions=_versions(),
            )
            columns = tuple(column.name for column in table.columns)
            parent.finish(findings, columns, dataset_summary(findings), validator_page(findings))
        if self.progress.disable and not self.alone:
            _notify(f"Finished {table.name}.")
        return findings

    def _pooled(self, table: Table, splits: list[Findings]) -> Findings:
        """Put the verdict of all the splits on the first, whose model is the one that ships."""
        first = splits[0]
        share = first.test_rows / (first.train_rows + first.test_rows)
        assessments = [found.assessment for found in splits]
        pooled = pool(assessments, first.tolerance, suspects=_suspect(table), test_share=share)
        findings = replace(first, assessment=pooled)
        with self._parent(table, first.seed) as parent:
            pages = (dataset_summary(findings), validator_page(findings))
            self.session.store.insist(lambda: parent.publish(findings, *pages), _notify)
        return findings

    def _parent(self, table: Table, seed: int) -> AbstractContextManager[ParentRun]:
        study = self.study
        params = {
            "recipe": "paper" if study.follows_paper else study.recipe_name,
            "metric": study.metric,
            "max_size": study.max_size,
            "seed": seed,
            "data_hash": table.digest,
            "family": table.family,
            "target": table.target,
            "positive": table.profile.positive,
            "rows": len(table.labels),
            "columns": len(table.columns),
            "classes": len(table.classes),
        }
        return parent_run(self.session, table.name, table.digest, seed, params)

    def _extra(self, future: Future[dict[T, float]] | None, what: str) -> dict[T, float]:
        """Wait for a result that the verdict can do without."""
        try:
            return future.result() if future else {}
        except TaskError as error:
            self.failures.append(f"{what}: {error}")
            return {}


def _log_report(session: Session) -> None:
    from glassgap.report.build import write_report  # Plotting is slow to import.

    with tempfile.TemporaryDirectory() as folder:
        write_report(Path(folder), session.study, session.experiment_name, dataset_pages=False)
        session.log_report(Path(folder))


def _suspect(table: Table) -> bool:
    return any(column.suspect for column in table.profile.columns)


def _versions() -> dict[str, str]:
    own = {"glassgap": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}


def _notify(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
