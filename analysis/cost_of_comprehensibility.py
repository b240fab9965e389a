"""How much score does the best white box give up against the best black box?"""

from pathlib import Path

from glassgap.cli.script import publish, script
from glassgap.report.questions.costs import cost_of_comprehensibility
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tracking import load_study


@script
def main(study: str | None, experiment: str | None, view: View, out: Path) -> None:
    """Summarise the cost of comprehensibility and draw its sorted curve."""
    scores = Scores(load_study(study, experiment), view)
    publish(cost_of_comprehensibility(scores), scores, out)


if __name__ == "__main__":
    main()
