"""Finished records wait on the local disk until the store has taken them."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from glassgap.records import Record
from glassgap.tracking.documents import dump_record, parse_record


class Outbox:
    """The unsent records of one parent run, kept across a crash or an outage."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.records: dict[str, Record] = {}
        for file in sorted(folder.glob("*.json")):
            with suppress(ValidationError):  # Cut off by a kill, so its model is fitted again.
                record = parse_record(file.read_bytes())
                self.records[record.entry] = record

    def put(self, record: Record) -> None:
        self.records[record.entry] = record
        # With the local disk full, the record is still in memory and the store may be elsewhere.
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / f"{record.entry}.json").write_bytes(dump_record(record))

    def remove(self, entry: str) -> None:
        del self.records[entry]
        with suppress(OSError):
            (self.folder / f"{entry}.json").unlink(missing_ok=True)
            self.folder.rmdir()
