"""On how many of the user's tables is the recommended model good enough?"""

from glassgap.evaluation.scorers import SCORERS
from glassgap.report.section import Section, Table
from glassgap.report.wording import count, names
from glassgap.stats.scores import Scores
from glassgap.stats.verdicts import verdicts as verdict_table


def verdicts(scores: Scores) -> Section | None:
    """Count the verdicts on the recommended models, or give None for a benchmark."""
    table = verdict_table(scores)
    if table.empty:
        return None
    metric, worst = SCORERS[scores.results.metric].title, table.loc[table["gap"].idxmax()]
    rulings = (
        f"\N{LEFT DOUBLE QUOTATION MARK}{ruling}\N{RIGHT DOUBLE QUOTATION MARK} on {n}"
        for ruling, n in table["verdict"].value_counts().items()
    )
    models = (f"{entry} on {n}" for entry, n in table["recommended"].value_counts().items())
    tolerance = names(f"{value:g}" for value in sorted(table["tolerance"].unique()))
    findings = [
        f"Of {count(len(table), 'dataset')}, the verdict on the recommended model is "
        f"{names(rulings)}. Its median gap to the best black box is "
        f"{table['gap'].median():z.3f} in {metric}.",
        f"The mean gap is {table['gap'].mean():z.3f}, and the largest is {worst['gap']:z.3f}, on "
        f"{worst['dataset']}. The recommended model is {names(models)}.",
    ]
    note = (
        f"A model is good enough if the whole 95% interval of its gap, from low to high, is at or "
        f"under the tolerance of {tolerance}, and not good enough if it is all above. A negative "
        "gap means that the small model is ahead."
    )
    caption = f"Each dataset's verdict, in {metric}"
    formats = {"size": "g", "conditions": "g"}
    shown = Table("verdicts", caption, table.drop(columns="tolerance"), formats)
    return Section("Verdicts", findings, tables=[shown], notes=[note])
