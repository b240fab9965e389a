"""A dataset's parent run and its children, written so that any step can be repeated safely."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from mlflow.entities import Run

from glassgap.errors import StoreError
from glassgap.records import SMALL_ROLES, Findings, Record
from glassgap.tracking import layout, origins
from glassgap.tracking.child import children, logged_model, write_child
from glassgap.tracking.documents import dump_findings, parse_record
from glassgap.tracking.failures import OutageError
from glassgap.tracking.outbox import Outbox
from glassgap.tracking.query import read_findings
from glassgap.tracking.session import Session
from glassgap.tracking.store import as_metrics

#: After a failed write, records collect in the outbox for this long before the next try.
PAUSE_SECONDS = 10


class ParentRun:
    """The run of one (study, data, seed). Use :func:`parent_run` to open it."""

    run: Run

    def __init__(self, session: Session, outbox: Outbox) -> None:
        self.session, self.store, self.outbox = session, session.store, outbox
        self.children: dict[str, Run] = {}
        self.finished = False
        self._in_doubt = False
        self._paused_until = 0.0

    def findings(self) -> Findings | None:
        """Return the stored findings if the run is complete and nothing in it failed."""
        if not self.finished:
            return None
        findings = read_findings(self.store, self.run)
        expected = {record.entry for record in findings.records if record.status != "SKIPPED"}
        return findings if expected == set(self.children) and not self.outbox.records else None

    def resume(self) -> list[Record]:
        """Mark the run as running again, and return the records that need no more work."""
        records = {}

        def read() -> None:
            if self.run.info.status != "RUNNING":
                self._set_status("RUNNING")
            for entry, run in self.children.items():
                records[entry] = parse_record(self.store.read(run, layout.RECORD_FILE))

        self.session.retry(read)
        return [r for r in (records | self.outbox.records).values() if r.status == "FINISHED"]

    def log(self, record: Record) -> None:
        """Store a record now if the store answers, and else later."""
        if record.status == "SKIPPED":
            return
        self.outbox.put(record)
        if time.monotonic() >= self._paused_until:
            try:
                with self.store.calling():
                    self._flush()
            except OutageError as error:
                self.session.notify(f"{error}\nFinished models are kept until it is back.")
                self._paused_until = time.monotonic() + PAUSE_SECONDS

    def finish(self, findings: Findings, description: str, page: str) -> None:
        """Mark the winners, log the small ones as MLflow models, publish, and close the run."""

        def write() -> None:
            self._flush()
            for entry, run in self.children.items():
                marks = {"best": str(entry in findings.winners.values())}
                if marks["best"] != run.data.tags["best"]:
                    self.store.log(run, tags=marks)
            for role in SMALL_ROLES:
                if record := findings.winner(role):
                    logged_model(self.store, self.children[record.entry], record, findings)
            self._publish(findings, description, page)
            self._set_status("FINISHED")

        self.session.retry(write)

    def publish(self, findings: Findings, description: str, page: str) -> None:
        """Rewrite what a reader of a finished run sees, as for another tolerance."""
        self.session.retry(lambda: self._publish(findings, description, page))

    def _publish(self, findings: Findings, description: str, page: str) -> None:
        with self.store.uploading(self.run) as folder:
            (folder / layout.FINDINGS_FILE).write_bytes(dump_findings(findings))
            (folder / layout.PAGE_FILE).write_text(page, encoding="utf-8")
            definition = json.dumps(self.session.definition, indent=1, default=str)
            (folder / "study.json").write_text(definition, encoding="utf-8")
        logged = self.run.data.metrics
        news = {k: v for k, v in _parent_metrics(findings).items() if logged.get(k) != v}
        tags = _parent_tags(findings) | {layout.DESCRIPTION: description}
        self.store.log(self.run, metrics=as_metrics(news), tags=tags)

    def _open(self, identity: Mapping[str, str], origin: str, params: Mapping[str, object]) -> None:
        session, store = self.session, self.store
        identity = session.tags("dataset") | dict(identity)
        request = {layout.ASKED: session.asked, layout.PLANNED: _planned(session.planned)}
        request |= origins.file_tags(origin, store.location.home)
        dataset = identity.pop("dataset")
        found = store.search([session.experiment], identity)
        if run := next((run for run in found if run.data.tags["dataset"] == dataset), None):
            self.run, self.finished = run, run.info.status == "FINISHED"
            # Parameters cannot change, and a copy of a recipe is the same study by another name.
            unlogged = {k: v for k, v in params.items() if k not in run.data.params}
            store.log(run, params=unlogged, tags=request)
            self._reconcile(keep_failed=False)
        else:
            seed = "" if identity["seed"] == "0" else f", seed {identity['seed']}"
            self.run = store.client.create_run(
                session.experiment,
                tags=identity | request | {"dataset": dataset},
                run_name=f"{dataset[:150]} ({session.study[:6]}{seed})",
            )
            store.log(self.run, params=params)
            table = "/".join(request.get(layout.FILE, dataset).split("/")[-2:])
            store.log_table(self.run, table, identity[layout.DIGEST])

    def _reconcile(self, *, keep_failed: bool) -> None:
        """Read the children back, and delete those that an interruption left half-written."""
        self.children = {}
        for run in children(self.store, self.run):
            whole = run.info.status == "FINISHED" or (keep_failed and run.info.status == "FAILED")
            if whole and run.data.tags["entry"] not in self.children:
                self.children[run.data.tags["entry"]] = run
            else:
                self.store.delete(run)

    def _flush(self) -> None:
        if self._in_doubt:
            self._reconcile(keep_failed=True)
        self._in_doubt = True
        for entry, record in list(self.outbox.records.items()):
            if outdated := self.children.pop(entry, None):
                self.store.client.delete_run(outdated.info.run_id)
            self.children[entry] = write_child(self.store, self.run, record)
            self.outbox.remove(entry)
        self._in_doubt = False

    def _set_status(self, status: str) -> None:
        if status == "RUNNING":
            self.store.client.update_run(self.run.info.run_id, status)
        else:
            self.store.client.set_terminated(self.run.info.run_id, status)
        self.finished = status == "FINISHED"


@contextmanager
def parent_run(
    session: Session,
    dataset: str,
    digest: str,
    seed: int,
    params: Mapping[str, object],
    origin: str = "",
) -> Iterator[ParentRun]:
    """Find or create a parent run. If the work on it stops short, it is closed as KILLED.

    Parameters
    ----------
    origin : str
        The file that the table was read from, if any.
    """
    store = session.store
    identity = {"dataset": dataset, layout.DIGEST: digest, "seed": str(seed)}
    key = json.dumps([session.experiment, session.study, identity])
    key = hashlib.sha256(key.encode()).hexdigest()[:24]
    # Two commands that want the same run take turns, and the second finds it finished.
    lock = FileLock(store.location.workspace / "locks" / key)
    try:
        held = lock.acquire(cancel_check=store.stopping.is_set)
    except Timeout:
        raise StoreError(f"Stopped while another command was running {dataset!r}.") from None
    with held:
        parent = ParentRun(session, Outbox(store.location.workspace / "outbox" / key))
        session.retry(lambda: parent._open(identity, origin, params))
        try:
            yield parent
        finally:
            if not parent.finished:
                with suppress(StoreError), store.calling():
                    parent._set_status("KILLED")


def _planned(names: tuple[str, ...]) -> str:
    """List the command's datasets, or as many as a tag holds."""
    while len(text := json.dumps(names)) > layout.MAX_TAG_LENGTH:
        names = names[:-1]
    return text


def _parent_metrics(findings: Findings) -> dict[str, float]:
    values = {f"{layout.PROPERTY}{name}": value for name, value in findings.properties.items()}
    values |= {f"{subject}_score": score for subject, score in findings.test_scores.items()}
    for name, (difference, relative) in findings.gaps.items():
        values |= {name: difference, f"{name}_relative": relative}
    if verdict := findings.verdicts.get("recommended"):
        values |= {"gap": verdict.gap, "gap_low": verdict.low, "gap_high": verdict.high}
    return values


def _parent_tags(findings: Findings) -> dict[str, str]:
    skipped = (f"{r.entry}: {r.note}" for r in findings.records if r.status == "SKIPPED")
    tags = {"skipped": "; ".join(skipped), "tolerance": f"{findings.tolerance:g}"}
    tags["design"] = findings.design.kind
    tags["recommended"] = findings.recommended.entry if findings.recommended else ""
    tags |= {f"best_{role}": entry for role, entry in findings.winners.items()}
    for subject, verdict in findings.verdicts.items():
        tags["verdict" if subject == "recommended" else f"verdict_{subject}"] = verdict.ruling
        tags["failed_black_boxes"] = ", ".join(verdict.failed)
    return tags
