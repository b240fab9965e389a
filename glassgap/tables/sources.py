"""From what the user typed as DATASET to tables that load when they are needed."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
lazy from pmlb import fetch_data
lazy from sklearn.datasets import load_breast_cancer

from glassgap.errors import InputError
from glassgap.readable import Column
from glassgap.records import ColumnProfile, DataProfile
from glassgap.settings import Settings, flag
from glassgap.tables import demo
from glassgap.tables.files import load_file
from glassgap.tables.folder import INDEX, read_index
from glassgap.tables.pmlb_sets import cache_dir, ensure_cached, manifest
from glassgap.tables.positive import choose_positive
from glassgap.tables.prepare import prepare
from glassgap.tables.table import Table

DEMO_LOANS = "demo-loans"
#: About what a cell takes in a file, by which a folder's tables are sized without reading them.
_BYTES_PER_CELL = 4


@dataclass(frozen=True)
class Source:
    """A dataset by name, with its rows times columns, so that the largest can go first."""

    name: str
    cells: int
    load: Callable[[], Table]
    published: bool = False


def resolve(dataset: str, settings: Settings, *, label_one: bool = False) -> list[Source]:
    """Find the datasets that a demo, ``all``, PMLB names joined by commas, or a path stands for.

    A file is read here, and PMLB sets are downloaded and verified. The tables of a folder are read
    only when they are loaded.

    Parameters
    ----------
    label_one : bool
        Without ``settings.positive``, take label 1 (else the larger) as positive, not the rarer.
    """
    names = list(dict.fromkeys(filter(None, map(str.strip, dataset.split(",")))))
    unknown = [name for name in names if name not in {"demo", "all", *manifest()}]
    path = Path(dataset).expanduser()
    # Path.is_file would raise on a list of names that is too long to be a file's name.
    if (unknown or settings.target is not None) and os.path.isfile(path):  # noqa: PTH113
        table = load_file(path, settings, label_one=label_one)
        return [Source(table.name, table.features.size, lambda: table)]
    if names == [DEMO_LOANS]:
        return [_demo_loans(settings, label_one)]
    if unknown and os.path.isdir(path):  # noqa: PTH112
        return _folder(path, settings, label_one)
    if unknown or not names:
        raise InputError(_not_found(dataset, unknown))
    for option in settings.reading_options:
        if option != "positive":
            raise InputError(
                f"{flag(option)} is for your own files; {dataset} is used as published. "
                "Leave it out."
            )
    paper = [name for name, listing in manifest().items() if listing.in_paper]
    names = list(dict.fromkeys(n for name in names for n in (paper if name == "all" else [name])))
    ensure_cached(name for name in names if name != "demo")
    sources = [_source(name, settings.positive, label_one) for name in names]
    if settings.positive is not None:
        for source in sources:
            try:
                source.load()
            except InputError as error:
                raise InputError(f"{source.name}: {error}") from None
    return sources


def _not_found(dataset: str, unknown: list[str]) -> str:
    if not unknown:
        return "No dataset was named. Give demo-loans, demo, all, PMLB names, a file or a folder."
    if DEMO_LOANS in unknown:
        return f"{DEMO_LOANS} is run on its own. Leave out the other names."
    known = {name.lower(): name for name in ("demo", DEMO_LOANS, "all", *manifest())}
    close = [known[name] for name in get_close_matches(unknown[0].lower(), known)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    return f"There is no file and no PMLB classification set named {unknown[0]!r}.{hint}"


def _demo_loans(settings: Settings, label_one: bool) -> Source:
    settings = replace(settings, target=settings.target or demo.TARGET)
    table = prepare(demo.made_up_loans(), DEMO_LOANS, settings, label_one=label_one)
    profile = replace(table.profile, notices=(demo.NOTICE, *table.profile.notices))
    return Source(DEMO_LOANS, table.features.size, partial(replace, table, profile=profile))


def _folder(folder: Path, settings: Settings, label_one: bool) -> list[Source]:
    for option in (*settings.reading_options, *["test"] * (settings.test is not None)):
        if option not in ("encoding", "missing"):
            raise InputError(
                f"{flag(option)} is for one table; those of a folder are read as its {INDEX} says."
            )
    reading = Settings(encoding=settings.encoding, missing=settings.missing)
    return [
        Source(
            entry.name,
            entry.path.stat().st_size // _BYTES_PER_CELL,
            partial(
                load_file,
                entry.path.resolve(),
                replace(reading, target=entry.target, positive=entry.positive),
                label_one=label_one,
            ),
        )
        for entry in read_index(folder)
    ]


def _source(name: str, positive: str | None, label_one: bool) -> Source:
    if name == "demo":
        table = _demo(positive, label_one)
        return Source(name, table.features.size, lambda: table)
    listing = manifest()[name]
    load = partial(_pmlb, name, cache_dir().resolve(), positive, label_one)
    return Source(name, listing.rows * listing.features, load, published=True)


def _demo(positive: str | None, label_one: bool) -> Table:
    data = load_breast_cancer(as_frame=True)
    target = pd.Series(data.target_names[data.target], name="diagnosis")
    return _as_published("demo", data.data, target, positive, label_one, "demo", {})


def _pmlb(name: str, folder: Path, positive: str | None, label_one: bool) -> Table:
    frame = fetch_data(name, local_cache_dir=str(folder), dropna=False)
    target = frame.pop("target").astype(int)
    listing = manifest()[name]
    return _as_published(
        name, frame, target, positive, label_one, listing.family, listing.column_notes
    )


def _as_published(
    name: str,
    features: pd.DataFrame,
    target: pd.Series,
    asked: str | None,
    label_one: bool,
    family: str,
    notes: dict[str, str],
) -> Table:
    distinct, labels = np.unique(target, return_inverse=True)
    classes = tuple(distinct.tolist())
    positive = choose_positive(classes, labels, asked, label_one=label_one)
    features = features.astype(float).rename(columns=str)
    read = [
        ColumnProfile(column, "number", int(missing), True, notes.get(column, ""))
        for column, missing in features.isna().sum().items()
    ]
    read.append(ColumnProfile(str(target.name), "category", 0, False, "the target"))
    profile = DataProfile(len(labels), None if positive is None else classes[positive], tuple(read))
    columns = tuple(Column(column) for column in features)
    return Table(
        name,
        str(target.name),
        features,
        columns,
        labels,
        classes,
        positive,
        profile,
        family,
        resolved={} if asked is None or positive is None else {"positive": str(classes[positive])},
        published=name != "demo",
    )
