"""Time and memory of the default study as a table grows: ``python -m benchmarks.scale``."""

import tempfile
from pathlib import Path

import click

from benchmarks.measure import GLASSGAP, measure, warm_up
from benchmarks.tables import TARGET, borrowers


@click.command()
@click.argument("shapes", nargs=-1)
def main(shapes: tuple[str, ...]) -> None:
    """Run a study on a CSV of each shape, given as ROWSxCOLUMNS."""
    warm_up()
    for shape in shapes or ("10000x20", "100000x20", "1000000x20", "10000x1000"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            borrowers(*map(int, shape.split("x"))).to_csv(folder / "table.csv", index=False)
            cost = measure(folder, *GLASSGAP, "run", "table.csv", "--target", TARGET)
        click.echo(cost.output, err=True)
        click.echo(f"{shape}: {cost.wall:.0f} s, {cost.cpu:.0f} CPU s, {cost.memory:.1f} GB")


if __name__ == "__main__":
    main()
