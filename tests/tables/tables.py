"""A small table of loans, and ways to save and read it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from click.testing import CliRunner

from glassgap import PointsTableClassifier
from glassgap.cli import main
from glassgap.encoding.training_set import TrainingSet
from glassgap.readable import Cells
from glassgap.settings import Settings
from glassgap.tables.files import load_file
from glassgap.tables.prepare import prepare
from glassgap.tables.scoring import read_for


def loans(rows=60):
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": generator.integers(18, 80, rows),
            "income": generator.normal(3000, 2500, rows).round(2),
            "city": generator.choice(["Zürich", "None", "NA", "Rome, Italy"], rows),
            "default": np.resize(["no", "yes", "no"], rows),
        }
    )


def prepared(frame, **options):
    return prepare(frame, "loans", Settings(**{"target": "default"} | options))


def loaded(folder, content, name="loans.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_file(folder / name, Settings(**{"target": "default"} | options))


def profile_of(table, name):
    return next(column for column in table.profile.columns if column.name == name)


def as_frame(cells: Cells):
    return pd.DataFrame(
        {
            c.name: cells[c.name]
            if c.kind == "number"
            else pd.array(cells.lookup(c.name, cells.levels[c.name], None), dtype="str")
            for c in cells.columns
        },
        index=range(len(cells)),
    )


def read_rows(data, columns, **options):
    """Read a file or a frame as a model with these columns would."""
    model = SimpleNamespace(columns=tuple(columns), target="default")
    return as_frame(read_for(model, data, Settings(**options), labelled=False).cells)


def fitted(table, max_size=12):
    """Learn a points table from a table's rows, as a study does."""
    rows = table.rows()
    train = TrainingSet.of(rows.cells, rows.labels, table.model_classes, rows.weights)
    return replace(PointsTableClassifier(max_size=max_size).learn(train), target=table.target)


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
