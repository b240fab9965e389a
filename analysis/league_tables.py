"""How do the League of Experts and its rules compare with that paper's rivals?"""

from dataclasses import replace
from pathlib import Path

from glassgap.cli.script import publish, script
from glassgap.report.league import league_section
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tracking import load_study


@script
def main(study: str | None, experiment: str | None, view: View, out: Path) -> None:
    """Build the League of Experts paper's tables, by accuracy unless --metric is given."""
    results, view = load_study(study, experiment), replace(view, metric=view.metric or "accuracy")
    publish(league_section(results, view), Scores(results, view), out)


if __name__ == "__main__":
    main()
