"""The commands that the docs of 0.1.0 show, as they are written there."""

import json
import shlex
import shutil

from tests.support import ROOT, csv, glassgap

RELEASED = ROOT / "tests" / "released" / "v0_1_0"
NEIGHBOURS = """
format_version: 1
estimator: sklearn.neighbors.KNeighborsClassifier
fixed: {inputs: rank}
search:
  n_neighbors: {low: 1, high: 50, log: true, integer: true}
  weights: {choices: [uniform, distance]}
"""
MINE = """
format_version: 1
synthetic_rows: 2500
entries:
  - {model: neighbours, role: black_box, trials: 10}
  - {model: scorecard, role: white_box, trials: 3}
  - {model: scorecard, role: surrogate, trials: 3}
"""


def typed(line):
    return glassgap(*shlex.split(line)).stdout


def test_from_a_file_and_a_recipe_of_ones_own_to_an_exported_model(workdir):
    for name in ("loans.csv", "applicants.csv"):
        shutil.copy(RELEASED / name, workdir)
    (workdir / "search_spaces").mkdir()
    (workdir / "search_spaces" / "neighbours.yaml").write_text(NEIGHBOURS)
    (workdir / "mine.yaml").write_text(MINE)

    profile = json.loads(typed("inspect loans.csv --target default --json"))
    assert {"name", "kind", "missing", "used", "note"} <= set(profile["columns"][0])
    assert (profile["rows"], profile["positive"]) == (400, "bad")
    typed(
        "run loans.csv --target default --tolerance 0.02 --drop owner --metric f1 --max-size 5 "
        "--special='-9=no record' --recipe mine.yaml --seed 0 --jobs 1 --experiment lending"
    )
    runs = csv(typed("results"))
    assert set(runs["entry"]) == {"neighbours", "scorecard", "scorecard_surrogate"}
    assert runs["test_f1"].min() > 0.6

    typed("report --out report")
    summary = json.loads((workdir / "report" / "summary.json").read_text())
    assert set(json.loads((RELEASED / "summary.json").read_text())) <= set(summary)
    assert typed("register loans --name loans").strip() == "models:/loans@champion"
    typed("register loans --name loans --role white_box")
    answers = csv(typed("predict models:/loans@champion applicants.csv"))
    assert "FROM" in typed("show models:/loans@champion --format sql")
    exported = {}
    exec(typed("show models:/loans@champion --format python"), exported)
    applicants = csv((workdir / "applicants.csv").read_text()).to_dict("records")
    assert [exported["predict"](row)["prediction"] for row in applicants] == [
        *answers["prediction"]
    ]
