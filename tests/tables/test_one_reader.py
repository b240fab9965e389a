"""However a table is saved, and whichever way it is scored, the answers are those measured."""

import csv
import io
import sqlite3
from contextlib import closing
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from glassgap.readable import from_json, to_json, to_python, to_sql
from glassgap.settings import Settings
from glassgap.tables.files import load_file
from tests.tables.tables import command, fitted, prepared

ROWS = 240


def generated(seed):
    """Return a table with every kind of cell, each of which bears on the target."""
    random = np.random.default_rng(seed)
    strength = random.integers(0, 20, (8, ROWS))
    frame = pd.DataFrame(
        {
            "amount": (strength[0] * 500 - 700 + random.random(ROWS) * 500).round(2),
            "count": strength[1] * 250.0,
            "debt ratio": strength[2] * 5 / 100,
            "tenths": strength[3] / 10,
            "call": pd.to_timedelta(strength[4] * 97, unit="s"),
            "years": np.where(strength[5] > 16, ">16", strength[5].astype(str)),
            "job": np.array(["employé", 'clerk, "senior"', "None", "ingénieur"])[strength[6] // 5],
            "owner": strength[7] > 9,
        }
    )
    for name in ("amount", "count", "debt ratio", "call", "job"):
        frame[name] = frame[name].mask(random.random(ROWS) < 0.08)
    return frame.assign(default=np.where(strength.sum(axis=0) > 76, "yes", "no"))


def as_shown(frame, swap_marks=False):
    """Write the cells as a spreadsheet shows them."""

    def show(name, layout):
        cells = frame[name].map(layout, na_action="ignore")
        return cells.str.translate(str.maketrans(",.", ".,")) if swap_marks else cells

    layouts = {
        "amount": lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})",
        "count": "{:,.0f}".format,
        "debt ratio": "{:.0%}".format,
        "tenths": "{:.1f}".format,
        "call": lambda x: str(x.to_pytimedelta()),
        "owner": lambda x: str(x).upper(),
    }
    return frame.assign(**{name: show(name, layout) for name, layout in layouts.items()})


def write_workbook(frame, path):
    workbook = openpyxl.Workbook()
    workbook.active.append(list(frame))
    for row in frame.astype(object).where(frame.notna(), None).to_numpy().tolist():
        workbook.active.append([int(c) if str(c).isdigit() else c for c in row])
    workbook.save(path)


FILES = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "shown.csv": lambda frame, path: as_shown(frame).to_csv(path, index=False),
    "german.csv": lambda frame, path: as_shown(frame, swap_marks=True).to_csv(
        path, index=False, sep=";", encoding="cp1252"
    ),
    "database.tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t", na_rep="\\N"),
    "typed.xlsx": write_workbook,
    "typed.parquet": lambda frame, path: frame.to_parquet(path),
}
FRAMES = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "float32": lambda frame: frame.astype(dict.fromkeys(frame.select_dtypes(float), "float32")),
    "objects": lambda frame: frame.astype(object).assign(
        tenths=frame.tenths.map(lambda x: Decimal(str(x))), job=frame.job.str.encode("utf-8")
    ),
    "text": as_shown,
    "polars": pl.from_pandas,
}


@pytest.fixture(scope="module", params=enumerate([*FILES, "float32", "objects", "text"]), ids=str)
def study(request, tmp_path_factory):
    """Train on one form of a table. Return its folder, its frames, the model and its answers."""
    seed, trained_on = request.param
    frame, folder = generated(seed), tmp_path_factory.mktemp("forms")
    for name, write in FILES.items():
        write(frame, folder / name)
    frames = {name: convert(frame) for name, convert in FRAMES.items()}
    options = {
        "target": "default",
        "columns": {name: {"required": True} for name in list(frame)[:-1]},
    }
    if trained_on in FILES:
        table = load_file(folder / trained_on, Settings(**options))
    else:
        table = prepared(frames[trained_on], **options)
    assert table.digest == prepared(frame, **options).digest
    model = fitted(table)
    assert len(model.columns) == 8
    measured = model.probabilities(table.rows().cells)[:, 1]
    (folder / "model.json").write_text(to_json(model), encoding="utf-8")
    return folder, frames, from_json(to_json(model)), measured.tolist()


def test_the_command_scores_every_file_as_measured(study):
    folder, _, _, measured = study
    for name in FILES:
        answers = csv.DictReader(
            io.StringIO(command("predict", folder / "model.json", folder / name).stdout)
        )
        assert [float(answer["probability"]) for answer in answers] == measured, name


def test_the_model_scores_every_frame_as_measured(study):
    _, frames, model, measured = study
    for name, frame in frames.items():
        assert model.predict(frame).probability.tolist() == measured, name


def test_mlflow_scores_every_pandas_frame_as_measured(study):
    import mlflow

    from glassgap.tracking.packaging import save_model

    folder, frames, model, measured = study
    save_model(model, list(frames["pandas"])[:-1], folder / "served", mlflow.models.Model())
    served = mlflow.pyfunc.load_model(str(folder / "served"))
    for name in FRAMES.keys() - {"polars"}:
        assert (
            served.predict(frames[name].drop(columns="default")).probability.tolist() == measured
        ), name


def test_the_python_export_scores_every_row_as_measured(study):
    _, frames, model, measured = study
    module = {"__name__": __name__}
    exec(to_python(model), module)
    for name in ("pandas", "nullable", "objects", "text"):
        answers = [module["predict"](row) for row in frames[name].to_dict("records")]
        assert [answer["probability"] for answer in answers] == pytest.approx(measured), name


def test_sql_scores_as_measured_or_fails(study):
    _, frames, model, measured = study
    typed = frames["pandas"].assign(call=frames["pandas"].call.dt.total_seconds())
    for frame, must_work in (
        (typed, True),
        (frames["text"], False),
        (frames["text"].assign(call=typed.call), False),
    ):
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql("data", database)
            try:
                answers = pd.read_sql(to_sql(model), database)
            except pd.errors.DatabaseError, sqlite3.Error:
                assert not must_work
                continue
        assert answers.probability.tolist() == pytest.approx(measured)
