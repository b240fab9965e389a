"""A study of one table in this process, with no tracking store: for benchmarks and tests."""

from typing import Any

from glassgap.run.contest import Contest
from glassgap.run.inputs import plan_study, takes_label_one
from glassgap.run.workers import Inline
from glassgap.settings import Settings
from glassgap.tables.prepare import prepare
from glassgap.tables.sources import Source, resolve


def contest(data: Any, **options: Any) -> Contest:
    """Set up the contest on a DataFrame, a file or a PMLB set; ``findings()`` runs it.

    The ``options`` are those of :class:`glassgap.settings.Settings`.
    """
    settings = Settings(**options)
    label_one = takes_label_one(settings)
    if isinstance(data, str):
        [source] = resolve(data, settings, label_one=label_one)
    else:
        table = prepare(data, "table", settings, label_one=label_one)
        source = Source(table.name, table.features.size, lambda: table)
    study, load = plan_study(settings, [source])
    return Contest(study, load(source), settings.seed, Inline())
