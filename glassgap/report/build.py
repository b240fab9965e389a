"""Write a stored study's report: the validator's page for one dataset, the analysis for several."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from glassgap.records import StudyResults
from glassgap.report.dataset import write_dataset_report
from glassgap.report.validator import validator_page
from glassgap.stats.view import View
from glassgap.tables.spreadsheet import write_csv
from glassgap.tracking.query import load_all_findings, load_study


def write_report(
    out: Path,
    study: str | None = None,
    experiment: str | None = None,
    view: View | None = None,
    *,
    dataset_pages: bool = True,
) -> Path:
    """Write ``report.html``, ``summary.json``, figures and tables; return the page's path."""
    results = load_study(study, experiment)
    datasets = load_all_findings(results.study, experiment) if dataset_pages else []
    (out / "tables").mkdir(parents=True, exist_ok=True)
    write_csv(results.runs, out / "tables" / "runs.csv")
    if len(datasets) == 1 == len(results.planned):
        return write_dataset_report(datasets[0], out, view and view.metric)
    for findings in datasets:
        page = out / "datasets" / f"{quote(findings.dataset, safe=' +')}.html"
        page.parent.mkdir(exist_ok=True)
        page.write_text(validator_page(findings), encoding="utf-8")
    return _several_datasets(results, out, view or View())


def _several_datasets(results: StudyResults, out: Path, view: View) -> Path:
    # Plotting and statsmodels take seconds to import, and one dataset's page needs neither.
    from glassgap.report.study_page import write_study_report

    extra = []
    if results.runs["model"].eq("loe").any():
        from glassgap.report.league import league_section

        extra.append(league_section(results))
    return write_study_report(results, out, view, extra)
