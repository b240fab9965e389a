"""Which properties of a dataset go with a high cost of comprehensibility?"""

from pathlib import Path

from glassgap.cli.script import publish, script
from glassgap.report.questions.properties import dataset_properties
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tracking import load_study


@script
def main(study: str | None, experiment: str | None, view: View, out: Path) -> None:
    """Regress the cost of comprehensibility on the properties of the datasets."""
    scores = Scores(load_study(study, experiment), view)
    publish(dataset_properties(scores), scores, out)


if __name__ == "__main__":
    main()
