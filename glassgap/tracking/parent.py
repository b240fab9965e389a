"""A dataset's parent run and its children, written so that any step can be repeated safely."""

from __future__ import annotations

import hashlib
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import pandas as pd
from filelock import FileLock
from mlflow.entities import Run

from glassgap.errors import StoreError
from glassgap.readable.serving import MODEL_FILE
from glassgap.records import SMALL_ROLES, Findings, Record
from glassgap.tables.spreadsheet import write_csv
from glassgap.tracking import layout
from glassgap.tracking.outbox import Outbox
from glassgap.tracking.packaging import save_model
from glassgap.tracking.session import Session

#: After a failed write, records collect in the outbox for this long before the next try.
PAUSE_SECONDS = 10
MAX_TAG_LENGTH = 7900


class ParentRun:
    """The run of one (study, data, seed). Use :func:`parent_run` to open it."""

    def __init__(
        self, session: Session, dataset: str, digest: str, seed: int, outbox: Outbox
    ) -> None:
        self.session, self.store, self.outbox = session, session.store, outbox
        self.identity = {layout.DIGEST: digest, "seed": str(seed)}
        self.dataset = dataset
        self.name = dataset if seed == 0 else f"{dataset} (seed {seed})"
        self.children: dict[str, Run] = {}
        self.finished = False
        self._paused_until = 0.0

    def findings(self) -> Findings | None:
        """Return the stored findings if the run is complete and nothing in it failed."""
        if not self.finished:
            return None
        findings = layout.FINDINGS.validate_json(self.store.read(self.run_id, layout.FINDINGS_FILE))
        expected = {record.entry for record in findings.records if record.status != "SKIPPED"}
        return findings if expected == set(self.children) and not self.outbox.records else None

    def resume(self) -> list[Record]:
        """Mark the run as running again, and return the records that need no more work."""
        records = {}

        def read() -> None:
            self._set_status("RUNNING")
            for entry, run in self.children.items():
                text = self.store.read(run.info.run_id, layout.RECORD_FILE)
                records[entry] = layout.RECORDS.validate_json(text)

        self.store.insist(read, self.session.notify)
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
            except StoreError as error:
                self.session.notify(f"{error}\nFinished models are kept until it is back.")
                self._paused_until = time.monotonic() + PAUSE_SECONDS

    def finish(self, findings: Findings, columns: tuple[str, ...], summary: str, page: str) -> None:
        """Mark the winners, log the small ones as MLflow models, and close the run."""

        def write() -> None:
            self._flush()
            for entry, run in self.children.items():
                if (best := str(entry in findings.winners.values())) != run.data.tags["best"]:
                    self.store.client.set_tag(run.info.run_id, "best", best)
            for role in SMALL_ROLES:
                if record := findings.winner(role):
                    with self.store.uploading(self.children[record.entry].info.run_id) as folder:
                        save_model(record.load(), columns, folder / layout.MODEL_FOLDER)
            self.publish(findings, summary, page)
            self._set_status("FINISHED")

        self.store.insist(write, self.session.notify)

    def publish(self, findings: Findings, summary: str, page: str) -> None:
        """Write what a reader of the parent run sees."""
        with self.store.uploading(self.run_id) as folder:
            (folder / layout.FINDINGS_FILE).write_bytes(layout.FINDINGS.dump_json(findings))
            (folder / layout.PAGE_FILE).write_text(page, encoding="utf-8")
            (folder / "study.json").write_text(
                json.dumps(self.session.definition, indent=1, default=str)
            )
        skipped = "; ".join(
            f"{r.entry}: {r.note}" for r in findings.records if r.status == "SKIPPED"
        )
        tags = {layout.DESCRIPTION: _verbatim(summary), "skipped": skipped}
        tags |= {f"best_{role}": entry for role, entry in findings.winners.items()}
        tags |= {f"verdict_{role}": v.ruling for role, v in findings.verdicts.items()}
        self.store.log(self.run_id, metrics=_parent_metrics(findings), tags=tags)

    def _open(self, params: Mapping[str, object]) -> None:
        session = self.session
        found = self.store.search([session.experiment], session.tags("dataset") | self.identity)
        asked = {layout.ASKED: session.asked, layout.PLANNED: json.dumps(session.planned)}
        if run := next((run for run in found if run.data.tags["dataset"] == self.dataset), None):
            self.finished = run.info.status == "FINISHED"
        else:
            run = self._create(self.name, session.tags("dataset") | self.identity | asked)
        self.run_id = run.info.run_id
        self.store.log(self.run_id, params=params, tags=asked)
        self._reconcile(keep_failed=False)

    def _reconcile(self, *, keep_failed: bool) -> None:
        """Read the children back, and delete those that an interruption left half-written."""
        self.children = {}
        for run in self.store.search([self.session.experiment], {layout.PARENT: self.run_id}):
            whole = run.info.status == "FINISHED" or (keep_failed and run.info.status == "FAILED")
            if whole and run.data.tags["entry"] not in self.children:
                self.children[run.data.tags["entry"]] = run
            else:
                if run.info.status == "RUNNING":
                    self.store.client.set_terminated(run.info.run_id, "KILLED")
                self.store.client.delete_run(run.info.run_id)
        self._in_doubt = False

    def _flush(self) -> None:
        if self._in_doubt:
            self._reconcile(keep_failed=True)
        self._in_doubt = True
        for entry, record in list(self.outbox.records.items()):
            if outdated := self.children.pop(entry, None):
                self.store.client.delete_run(outdated.info.run_id)
            self.children[entry] = self._write_child(record)
            self.outbox.remove(entry)
        self._in_doubt = False

    def _write_child(self, record: Record) -> Run:
        tags = self.session.tags("model") | {
            layout.PARENT: self.run_id,
            "seed": self.identity["seed"],
        }
        tags |= {"entry": record.entry, "model": record.model, "role": record.role, "best": "False"}
        tags |= {"teacher": record.teacher} if record.teacher else {}
        tags |= {"note": record.note[:MAX_TAG_LENGTH]} if record.note else {}
        text = str(record.load()) if record.readable else ""
        if description := "\n\n".join(filter(None, (text, record.note))):
            tags[layout.DESCRIPTION] = _verbatim(description)
        run = self._create(f"{self.name} / {record.entry}", tags)
        with self.store.uploading(run.info.run_id) as folder:
            (folder / layout.RECORD_FILE).write_bytes(layout.RECORDS.dump_json(record))
            if record.trials:
                write_csv(pd.DataFrame(record.trials), folder / "trials.csv")
            if record.readable:
                (folder / MODEL_FILE).write_text(record.readable, encoding="utf-8")
                (folder / "model.txt").write_text(text + "\n", encoding="utf-8")
        self.store.log(run.info.run_id, metrics=record.metrics, params=record.params)
        self.store.client.set_terminated(run.info.run_id, record.status)
        return run

    def _create(self, name: str, tags: Mapping[str, str]) -> Run:
        tags = {**tags, "dataset": self.dataset}
        return self.store.client.create_run(self.session.experiment, tags=tags, run_name=name)

    def _set_status(self, status: str) -> None:
        if status == "RUNNING":
            self.store.client.update_run(self.run_id, status)
        else:
            self.store.client.set_terminated(self.run_id, status)
        self.finished = status == "FINISHED"


@contextmanager
def parent_run(
    session: Session, dataset: str, digest: str, seed: int, params: Mapping[str, object]
) -> Iterator[ParentRun]:
    """Find or create a parent run. If the work on it stops short, it is closed as KILLED."""
    identity = json.dumps([session.experiment, session.study, dataset, digest, seed])
    key = hashlib.sha256(identity.encode()).hexdigest()[:24]
    # Two commands that want the same run take turns, and the second finds it finished.
    with FileLock(session.store.local / "locks" / key):
        parent = ParentRun(
            session, dataset, digest, seed, Outbox(session.store.local / "outbox" / key)
        )
        session.store.insist(lambda: parent._open(params), session.notify)
        try:
            yield parent
        finally:
            if not parent.finished:
                with suppress(StoreError), session.store.calling():
                    parent._set_status("KILLED")


def _parent_metrics(findings: Findings) -> dict[str, float]:
    values = {f"{layout.PROPERTY}{name}": value for name, value in findings.properties.items()}
    values |= {f"{role}_score": score for role, score in findings.test_scores.items()}
    for name, (difference, relative) in findings.gaps.items():
        values |= {name: difference, f"{name}_relative": relative}
    return values


def _verbatim(text: str) -> str:
    """Fence text for MLflow's Markdown, with a fence that nothing in the text can close."""
    text = text[: MAX_TAG_LENGTH // 2 if "```" in text else MAX_TAG_LENGTH]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
