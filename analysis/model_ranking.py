"""Which models rank best over the datasets?"""

from pathlib import Path

from glassgap.cli.script import publish, script
from glassgap.report.questions.ranking import model_ranking
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tracking import load_study


@script
def main(study: str | None, experiment: str | None, view: View, out: Path) -> None:
    """Rank a study's models, test the differences and draw the critical difference diagram."""
    scores = Scores(load_study(study, experiment), view)
    publish(model_ranking(scores), scores, out)


if __name__ == "__main__":
    main()
