"""A small table of loans, and ways to save and read it."""

import numpy as np
import pandas as pd

from glassgap.settings import Settings
from glassgap.tables.files import load_file
from glassgap.tables.prepare import prepare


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


def account_of(table, name):
    return next(column for column in table.profile.columns if column.name == name)
