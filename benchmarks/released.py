"""This checkout against an earlier release: ``python -m benchmarks.released CHECKOUT``."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd

from benchmarks.measure import GLASSGAP, ROOT, Cost, measure, show, warm_up
from benchmarks.tables import TARGET, borrowers

RUN = (*GLASSGAP, "run", "table.csv", "--target", TARGET)


def all_sets(folder: Path, checkout: Path) -> Cost:
    return measure(folder, *GLASSGAP, "run", "all", "--metric=accuracy", checkout=checkout)


def predict(folder: Path, checkout: Path) -> Cost:
    """Score a million rows, with reasons, by the best white box of each release."""
    rows = borrowers(1_005_000)
    rows[:5000].to_csv(folder / "table.csv", index=False)
    rows[5000:].to_csv(folder / "large.csv", index=False)
    measure(folder, *RUN, checkout=checkout)
    register = ("register", "table", "--name=risk", "--role=white_box")
    uri = measure(folder, *GLASSGAP, *register, checkout=checkout).output.strip()
    model = measure(folder, *GLASSGAP, "show", uri, "--format=json", checkout=checkout).output
    (folder / "model.json").write_text(model, encoding="utf-8")
    command = (*GLASSGAP, "predict", "model.json", "large.csv")
    runs = [measure(folder, *command, checkout=checkout) for _ in range(3)]
    return sorted(runs, key=lambda cost: cost.cpu)[1]


def wide(folder: Path, checkout: Path) -> Cost:
    borrowers(10_000, 1000).to_csv(folder / "table.csv", index=False)
    return measure(folder, *RUN, checkout=checkout)


CASES: dict[str, Callable[[Path, Path], Cost]] = {"all": all_sets, "predict": predict, "wide": wide}


@click.command()
@click.argument("checkout", type=click.Path(exists=True, path_type=Path, resolve_path=True))
@click.option("--case", "cases", type=click.Choice(CASES), multiple=True, default=tuple(CASES))
def main(checkout: Path, cases: tuple[str, ...]) -> None:
    """Run each case here and in CHECKOUT, one after the other."""
    sides = {"now": ROOT, "released": checkout}
    for side in sides.values():
        warm_up(side)
    for case in cases:
        costs = {}
        for name, side in sides.items():
            with tempfile.TemporaryDirectory() as folder:
                cost = CASES[case](Path(folder), side)
            costs[name] = {"seconds": cost.wall, "CPU seconds": cost.cpu, "GB": cost.memory}
        show(case, pd.DataFrame(costs).eval("ratio = now / released"), 2)


if __name__ == "__main__":
    main()
