"""Write a stored study's report: the validator's page for one dataset, the analysis for several."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from glassgap.report.dataset import write_dataset_report
from glassgap.report.validator import validator_page
from glassgap.stats.view import View
from glassgap.tables.spreadsheet import write_csv
from glassgap.tracking.query import load_all_findings, load_study
lazy from glassgap.report.league import league_section
lazy from glassgap.report.study_page import write_study_report

#: At four bytes a letter, this keeps a file's name within the usual limit of 255.
_LONGEST_NAME = 60


def write_report(
    out: Path,
    study: str | None = None,
    experiment: str | None = None,
    view: View | None = None,
    *,
    dataset_pages: bool = True,
) -> Path:
    """Write ``report.html``, ``summary.json``, figures and tables; return the page's path.

    Parameters
    ----------
    study, experiment : str, optional
        What to read, as for :func:`glassgap.tracking.load_study`.
    dataset_pages : bool, default=True
        Also write each dataset's own page under ``datasets/``, linked both ways. Without them the
        page links to no other file, as MLflow's artifact viewer requires.
    """
    results, view = load_study(study, experiment), view or View()
    datasets = load_all_findings(results.study, experiment) if dataset_pages else []
    (out / "tables").mkdir(parents=True, exist_ok=True)
    write_csv(results.runs, out / "tables" / "runs.csv")
    if len(datasets) == 1 == len(results.planned):
        return write_dataset_report(datasets[0], out, view.metric)
    files = page_files(findings.dataset for findings in datasets)
    for findings in datasets:
        page = validator_page(findings, view.metric, back="../report.html")
        (out / "datasets").mkdir(exist_ok=True)
        (out / files[findings.dataset]).write_text(page, encoding="utf-8")

    # Plotting and statsmodels take seconds to import, and one dataset's page needs no plots.
    extra = [league_section(results)] if results.runs["model"].eq("loe").any() else []
    links = {dataset: quote(file) for dataset, file in files.items()}
    return write_study_report(results, out, view, extra, links)


def page_files(datasets: Iterable[str]) -> dict[str, str]:
    """Give each dataset's page a file of its own, also where file names ignore case.

    Examples
    --------
    >>> list(page_files(["north/loans.csv", "Iris", "iris"]).values())
    ['datasets/Iris.html', 'datasets/iris_.html', 'datasets/north_loans.csv.html']
    """
    files, taken = {}, set()
    for dataset in sorted(datasets):
        stem = re.sub(r"[^\w.+ -]|^\.", "_", dataset[-_LONGEST_NAME:])
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        files[dataset] = f"datasets/{stem}.html"
    return files
