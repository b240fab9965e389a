"""Do the figures of Goethals, Martens and Evgeniou (2022) hold up?"""

from pathlib import Path

from glassgap.cli.script import publish, script
from glassgap.report.questions.replication import replication
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tracking import load_study


@script
def main(study: str | None, experiment: str | None, view: View, out: Path) -> None:
    """Set the published figures beside those of a study made with the paper recipe."""
    scores = Scores(load_study(study, experiment), view)
    publish(replication(scores), scores, out)


if __name__ == "__main__":
    main()
