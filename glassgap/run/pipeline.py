"""Runs a study's contests on workers, and keeps their results in the tracking store."""

import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from glassgap.errors import InputError, TaskError
from glassgap.records import Findings
from glassgap.report.console import description
from glassgap.report.validator import validator_page
from glassgap.run.contest import Contest
from glassgap.run.inputs import Dataset
from glassgap.run.repeats import pooled
from glassgap.run.workers import Workers
from glassgap.study.definition import Study
from glassgap.tables.sources import Source
from glassgap.tables.table import Table
from glassgap.tracking.parent import ParentRun, parent_run
from glassgap.tracking.session import Session, open_session
lazy from glassgap.report.build import write_report


@dataclass(frozen=True)
class Completed:
    """Each dataset's findings for its first seed, and a line for everything that failed."""

    findings: list[Findings]
    failures: list[str]
    experiment: str


def run_study(
    study: Study, sources: Sequence[Source], load: Callable[[Source], Dataset], workers: Workers
) -> Completed:
    """Run what the store does not hold yet, and log it. The workers are shut down at the end."""
    settings = study.settings
    # One more dataset than workers is open, so that the next one's tasks are always queued.
    drivers = ThreadPoolExecutor(workers.slots + 1)
    total = len(sources) * settings.repeats * len(study.recipe.entries)
    progress = tqdm(total=total, unit="model", disable=None, leave=False, smoothing=0.02)
    names = tuple(source.name for source in sources)
    opening = open_session(study.id, study.description, names, settings.experiment, _notify)
    # Models answer for the judging rows here, and must do so alike on any number of cores.
    with workers, progress, threadpool_limits(1), opening as session:
        try:
            job = _Job(study, session, workers, progress, alone=len(sources) == 1)
            largest_first = sorted(sources, key=lambda source: (-source.cells, source.name))
            futures = {s.name: drivers.submit(job.dataset, s, load) for s in largest_first}
            _wait_for(futures.values())
        except BaseException:
            session.stop()
            raise
        finally:
            drivers.shutdown(wait=False, cancel_futures=True)
            workers.shutdown()
            drivers.shutdown()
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

    def dataset(self, source: Source, load: Callable[[Source], Dataset]) -> Findings | None:
        """Run every seed of one dataset. Among several, one that is unusable stops no other."""
        settings = self.study.settings
        try:
            dataset = load(source)
            seeds = range(settings.seed, settings.seed + settings.repeats)
            first, *others = [self._seed(dataset, seed) for seed in seeds]
        except (InputError, TaskError) as error:
            if self.alone:
                raise
            self.failures.append(f"{source.name}: {error}")
            return None
        for found in (first, *others):
            self.failures += [f"{source.name} / {r.entry}: {r.note}" for r in found.failures]
        if others and (together := pooled([first, *others])) != first.pooled:
            first = replace(first, pooled=together)
            with self._parent(dataset.table, first.seed) as parent:
                self._republish(parent, first)
        return first

    def _seed(self, dataset: Dataset, seed: int) -> Findings:
        table, settings = dataset.table, self.study.settings
        wants_curve = self.alone and seed == settings.seed
        wants_properties = table.published or settings.properties or not self.alone
        with self._parent(table, seed) as parent:
            stored = parent.findings()
            if stored and not (
                (wants_curve and stored.preferred and not stored.curve)
                or (wants_properties and not stored.properties)
            ):
                self.progress.update(len(stored.records))
                findings = replace(stored, tolerance=settings.tolerance, origin=table.origin)
                if findings != stored:
                    self._republish(parent, findings)
                return findings
            finished = parent.resume()
            self.progress.update(len(finished))
            contest = Contest(self.study, dataset, seed, self.workers, finished)
            properties = contest.properties() if wants_properties else None
            for record in contest.run():
                parent.log(record)
                self.progress.update()
            curve = contest.size_curve() if wants_curve else None
            findings = (
                replace(stored, tolerance=settings.tolerance) if stored else contest.findings()
            )
            findings = replace(
                findings,
                curve=self._extra(curve, f"{table.name} / size curve") or findings.curve,
                properties=self._extra(properties, f"{table.name} / dataset properties")
                or findings.properties,
            )
            parent.finish(findings, description(findings), validator_page(findings))
        if self.progress.disable and not self.alone:
            _notify(f"Finished {table.name}.")
        return findings

    def _republish(self, parent: ParentRun, findings: Findings) -> None:
        """Word the verdict anew. The evaluation that it rests on stays as it is."""
        parent.publish(findings, description(findings), validator_page(findings))

    def _parent(self, table: Table, seed: int) -> AbstractContextManager[ParentRun]:
        study = self.study
        params = {
            "recipe": study.recipe_name,
            "metric": study.scorer.name,
            "max_size": study.settings.max_size,
            "seed": seed,
            "data_hash": table.digest,
            "family": table.family,
            "target": table.target,
            "positive": table.profile.positive,
            "rows": len(table.labels),
            "columns": len(table.columns),
            "classes": len(table.classes),
        }
        return parent_run(self.session, table.name, table.digest, seed, params, table.origin)

    def _extra[T](self, future: Future[dict[T, float]] | None, what: str) -> dict[T, float]:
        """Wait for a result that the verdict can do without."""
        try:
            return future.result() if future else {}
        except TaskError as error:
            self.failures.append(f"{what}: {error}")
            return {}


def _log_report(session: Session) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_report(Path(folder), session.study, session.experiment_name, dataset_pages=False)
        session.log_report(Path(folder))


def _wait_for[T](futures: Iterable[Future[T]]) -> None:
    """Wait until all are done, or one has raised."""
    pending = set(futures)
    while pending:
        # polars, which MLflow imports if it can, makes an endless wait deaf to Ctrl-C.
        done, pending = wait(pending, timeout=0.2, return_when=FIRST_EXCEPTION)
        for future in done:
            future.result()


def _notify(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
