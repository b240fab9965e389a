"""From what the user gave to what a contest needs: rows, test rows and the champion's scores."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glassgap.errors import InputError
from glassgap.records import Champion
from glassgap.run.champion import champion_scores
from glassgap.settings import Settings
from glassgap.study.definition import Study
from glassgap.study.recipe import load_recipe
from glassgap.study.training import normalised
from glassgap.tables.judging import load_test
from glassgap.tables.rows import Rows
from glassgap.tables.sources import Source
from glassgap.tables.table import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table's rows, and those of the table that judges in their place, if any.

    Attributes
    ----------
    inputs : dict
        What results depend on besides the table's own cells, for the study's id.
    """

    table: Table
    rows: Rows
    test: Rows | None
    champion: Champion | None
    inputs: dict[str, Any]

    @classmethod
    def of(cls, table: Table, settings: Settings) -> Dataset:
        """Read ``--test`` and ask ``--champion``, and refuse options that do not fit the table."""
        for name in ("cutoff", "scale"):
            if getattr(settings, name) and len(table.classes) > 2:
                raise InputError(
                    f"--{name} needs two classes, but {table.name} has {len(table.classes)}. "
                    "Leave it out, or name one class in --positive."
                )
        tables, inputs = [table], dict(table.resolved)
        if settings.test is not None:
            tables.append(_test_table(table, settings))
            inputs["test"] = tables[1].digest
            notices = (*table.profile.notices, *tables[1].profile.notices)
            table = replace(table, profile=replace(table.profile, notices=notices))
        rows, champion = [normalised(each.rows()) for each in tables], None
        if settings.champion is not None:
            champion, scores = champion_scores(settings, tables)
            rows = [replace(own, scores=found) for own, found in zip(rows, scores, strict=True)]
            digest = hashlib.sha256(np.vstack(scores).round(9).tobytes()).hexdigest()[:16]
            inputs["champion"] = [champion.uri or champion.name, digest]
        return cls(table, rows[0], rows[1] if rows[1:] else None, champion, inputs)


def takes_label_one(settings: Settings) -> bool:
    """Whether the recipe makes label 1 the positive class, and not the rarer one."""
    return bool(settings.recipe and load_recipe(settings.recipe)[0].positive == "label_one")


def plan_study(
    settings: Settings, sources: Sequence[Source]
) -> tuple[Study, Callable[[Source], Dataset]]:
    """Define the study of these sources; return it with a function that loads each."""
    benchmark = all(source.published for source in sources)
    study = Study.load(settings, benchmark=benchmark)
    typed = {} if settings.positive is None else {"positive": settings.positive}
    if len(sources) == 1 and not benchmark:
        dataset = Dataset.of(sources[0].load(), settings)
        return replace(study, inputs=typed | dataset.inputs), lambda _: dataset
    for name in ("test", "champion"):
        if getattr(settings, name) is not None:
            raise InputError(f"--{name} is for one table of your own. Leave it out.")
    # Datasets can be added to such a study later, so its id says nothing about any one of them.
    given = {name: getattr(settings, name) for name in settings.reading_options}
    return replace(study, inputs=given), lambda source: Dataset.of(source.load(), settings)


def _test_table(table: Table, settings: Settings) -> Table:
    test = load_test(settings.test, table, settings)
    if not np.ptp(test.labels):
        raise InputError(
            f"--test holds only the class {test.classes[test.labels[0]]!r}, so it can judge no "
            "model. Give it rows of at least two classes."
        )
    return test
