"""CPU time from a file to its verdict and page: ``python -m benchmarks.speed FOLDER``."""

import sys
import tempfile
from itertools import product
from pathlib import Path

import click
import pandas as pd

from benchmarks.measure import GLASSGAP, ROOT, measure, show, warm_up

MLJAR = """
import sys, pandas, supervised
table = pandas.read_csv(sys.argv[1], keep_default_na=False, na_values=[""])
target = table.pop(sys.argv[2]).astype(str)
supervised.AutoML(mode="Explain", n_jobs=1).fit(table, target)
"""
TOOLS = ("default", "quick", "released", "mljar")


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(exists=True, path_type=Path, resolve_path=True))
@click.option("--tool", "tools", type=click.Choice(TOOLS), multiple=True, default=TOOLS[:2])
@click.option("--released", type=click.Path(path_type=Path, resolve_path=True), default=ROOT)
@click.option("--mljar-python", default=sys.executable, help="A Python with mljar-supervised.")
@click.option("--every", default=1, help="Take only every Nth table.")
@click.option("--out", type=click.Path(path_type=Path), default="speed.csv")
def main(
    folder: Path, tools: tuple[str, ...], released: Path, mljar_python: str, every: int, out: Path
) -> None:
    """Time each tool on the tables of FOLDER/index.tsv, and add what is new to --out.

    "released" is the default study of the checkout at --released.
    """
    done = pd.read_csv(out).to_dict("records") if out.exists() else []
    for checkout in {released if tool == "released" else ROOT for tool in set(tools) - {"mljar"}}:
        warm_up(checkout)
    for table in pd.read_csv(folder / "index.tsv", sep="\t")[::every].itertuples():
        [file] = folder.glob(f"{table.name}.*")
        run = [*GLASSGAP, "run", file, "--target", table.target]
        commands = {"default": run, "quick": [*run, "--recipe=quick"], "released": run}
        commands["mljar"] = [mljar_python, "-c", MLJAR, file, table.target]
        for tool in tools:
            if any((row["table"], row["tool"]) == (table.name, tool) for row in done):
                continue
            with tempfile.TemporaryDirectory() as scratch:
                checkout = released if tool == "released" else ROOT
                try:
                    cpu = measure(Path(scratch), *commands[tool], checkout=checkout).cpu
                except click.ClickException as error:
                    click.echo(f"{tool} failed on {table.name}: {error.message[-200:]}", err=True)
                    cpu = float("nan")
            done.append({"table": table.name, "tool": tool, "cpu": cpu})
            pd.DataFrame(done).to_csv(out, index=False)
    seconds = pd.DataFrame(done).pivot(index="table", columns="tool", values="cpu")
    show("CPU seconds", seconds, 1)
    sums = {}
    for ours, theirs in product(seconds.filter(TOOLS[:2]), seconds.filter(TOOLS[2:])):
        both = seconds[[ours, theirs]].dropna()
        own, other = both.sum()
        sums[f"{ours} / {theirs}"] = [len(both), own, other, own / other]
    columns = ["tables", "ours", "theirs", "ratio"]
    show("Sums over the tables that both ran", pd.DataFrame(sums, index=columns).T, 2)


if __name__ == "__main__":
    main()
