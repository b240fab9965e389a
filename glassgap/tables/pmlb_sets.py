"""PMLB's classification sets at one pinned commit: what they are, and a verified local copy."""

import csv
import hashlib
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from uuid import uuid4

import platformdirs
lazy import requests
lazy import tenacity
lazy from urllib3.exceptions import MaxRetryError

from glassgap.errors import InputError

#: Later commits renamed 22 of the paper's 90 sets, so ``pmlb`` alone no longer finds them.
COMMIT = "8eec4f9d1578c7ff1cbfa3efd8338a301adebe52"
BASE_URL = f"https://github.com/EpistasisLab/pmlb/raw/{COMMIT}/datasets"
#: Seconds to wait for a connection, and then for each part of the answer.
TIMEOUT = (5.0, 30.0)
ATTEMPTS = 4
BACKOFF_SECONDS = 0.5


@dataclass(frozen=True)
class Listing:
    """One set in the manifest.

    Attributes
    ----------
    family : str
        The source that it shares with its near-duplicates; its own name if it has none.
    leak, identifier : str
        A column known to give the target away, and one that only names the row; often empty.
    """

    name: str
    rows: int
    features: int
    classes: int
    in_paper: bool
    sha256: str
    family: str
    leak: str = ""
    identifier: str = ""

    @property
    def column_notes(self) -> dict[str, str]:
        """What is known against single columns, by column."""
        notes = {self.leak: "a known leak", self.identifier: "an identifier"}
        return {column: note for column, note in notes.items() if column}

    @property
    def note(self) -> str:
        return "; ".join(f"{column} is {note}" for column, note in self.column_notes.items())


@cache
def manifest() -> dict[str, Listing]:
    """Return every set that can be asked for, by name."""
    text = files("glassgap.tables").joinpath("pmlb_manifest.tsv").read_text(encoding="utf-8")
    return {
        row["name"]: Listing(
            name=row["name"],
            rows=int(row["rows"]),
            features=int(row["features"]),
            classes=int(row["classes"]),
            in_paper=row["in_paper"] == "1",
            sha256=row["sha256"],
            family=row["family"] or row["name"],
            leak=row["leak"],
            identifier=row["identifier"],
        )
        for row in csv.DictReader(text.splitlines(), delimiter="\t")
    }


def cache_dir() -> Path:
    """Return ``GLASSGAP_DATA_DIR``, else a folder in the user's cache."""
    chosen = os.environ.get("GLASSGAP_DATA_DIR")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("glassgap") / "pmlb"
    )


def ensure_cached(names: Iterable[str]) -> None:
    """Download the named sets that are missing from the cache or fail their checksum.

    A cache that holds them all is only read. ``GLASSGAP_PMLB_URL`` names a mirror.

    Raises
    ------
    InputError
        At the first set that cannot be fetched, verified or stored.
    """
    for name in names:
        listing, path = manifest()[name], cache_dir() / name / f"{name}.tsv.gz"
        problem = f"PMLB's {name} is not in {cache_dir()}"
        try:
            if path.exists():
                if _is_intact(path.read_bytes(), listing):
                    continue
                problem = f"{path} is truncated or corrupt (its SHA-256 is wrong)"
            print(f"{problem}; downloading it.", file=sys.stderr)
            _store(_download(listing, problem), path)
        except OSError as error:
            raise InputError(
                f"Cannot keep {name} in {cache_dir()}: {error}. "
                "Set GLASSGAP_DATA_DIR to a folder that you can read and write."
            ) from error


def _is_intact(content: bytes, listing: Listing) -> bool:
    return hashlib.sha256(content).hexdigest() == listing.sha256


class _DownloadError(Exception):
    """Says what the server did."""


class _TransientError(_DownloadError):
    """A failure that another attempt may not have."""


def _download(listing: Listing, problem: str) -> bytes:
    base = os.environ.get("GLASSGAP_PMLB_URL") or BASE_URL
    url = f"{base.rstrip('/')}/{listing.name}/{listing.name}.tsv.gz"

    # The whole request is repeated, since GitHub redirects to another host for the bytes.
    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(_TransientError),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(multiplier=BACKOFF_SECONDS),
        reraise=True,
    )
    def fetch() -> bytes:
        try:
            response = requests.get(url, timeout=TIMEOUT)
        except (requests.ReadTimeout, requests.exceptions.ChunkedEncodingError) as error:
            raise _TransientError("broke off") from error
        except requests.ConnectionError as error:
            # Someone offline should hear so at once, so a failure to connect is not tried again.
            if isinstance(error.args[0], MaxRetryError):
                raise
            raise _TransientError("broke off") from error
        if not response.ok:
            transient = response.status_code in (429, 500, 502, 503, 504)
            failure = _TransientError if transient else _DownloadError
            raise failure(f"answered HTTP {response.status_code}")
        if not _is_intact(response.content, listing):
            raise _TransientError("sent a file with the wrong SHA-256")
        return response.content

    try:
        return fetch()
    except _DownloadError as error:
        cause = str(error)
    except requests.RequestException as error:
        cause = f"cannot be reached ({type(error).__name__})"
    raise InputError(
        f"{problem}, and {url} {cause}. Go online and try again, set GLASSGAP_DATA_DIR to a folder "
        "that holds NAME/NAME.tsv.gz, or set GLASSGAP_PMLB_URL to a mirror. "
        "The dataset 'demo' needs no download."
    )


def _store(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid4().hex}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
