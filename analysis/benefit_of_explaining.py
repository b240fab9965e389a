"""Is a small model better for having learnt from a black box?"""

from pathlib import Path

from glassgap.cli.script import publish, script
from glassgap.report.questions.benefit import benefit_of_explaining
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tracking import load_study


@script
def main(study: str | None, experiment: str | None, view: View, out: Path) -> None:
    """Compare surrogates with white boxes: overall, by kind of dataset and learner by learner."""
    scores = Scores(load_study(study, experiment), view)
    publish(benefit_of_explaining(scores), scores, out)


if __name__ == "__main__":
    main()
