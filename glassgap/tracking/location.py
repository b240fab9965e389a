"""Where the store is, and the folder on this machine that holds its locks and unsent records."""

import atexit
import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

import mlflow
import platformdirs
from mlflow.environment_variables import MLFLOW_ALLOW_FILE_STORE
from mlflow.utils.file_utils import path_to_local_sqlite_uri

DATABASE = "mlflow.db"


def cache_folder() -> Path:
    return platformdirs.user_cache_path("glassgap")


@dataclass(frozen=True)
class Location:
    """A tracking URI."""

    uri: str

    @classmethod
    def current(cls) -> Location:
        """Take the URI that the user has set, else SQLite in the working directory."""
        if mlflow.is_tracking_uri_set() or MLFLOW_ALLOW_FILE_STORE.get():
            return cls(mlflow.get_tracking_uri())
        # MLflow's own default would be any old file store in ./mlruns, which it then refuses.
        return cls(path_to_local_sqlite_uri(DATABASE))

    @cached_property
    def file(self) -> Path | None:
        """The database of a local store."""
        if not self.uri.startswith("sqlite:///"):
            return None
        path = Path(unquote(self.uri.removeprefix("sqlite:///").partition("?")[0]))
        return path.parent.resolve() / path.name

    @property
    def home(self) -> Path | None:
        """The folder that a local store travels with."""
        return self.file.parent if self.file else None

    @property
    def name(self) -> str:
        """What messages show, which is never the password that a URI can hold."""
        parts = urlsplit(self.uri)
        public = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="")
        return str(self.file or public.geturl())

    @cached_property
    def workspace(self) -> Path:
        """A folder in the user's cache or, where that is read-only, the next best place."""
        key = hashlib.sha256(self.name.encode()).hexdigest()[:16]
        cache = cache_folder() / "stores"
        for root in filter(None, (cache, self.home and self.home / ".glassgap")):
            with suppress(OSError):
                (root / key).mkdir(mode=0o700, parents=True, exist_ok=True)
                if os.access(root / key, os.W_OK):
                    return root / key
        folder = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)
