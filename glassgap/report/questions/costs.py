"""How much score does a small model give up against the best black box?"""

import pandas as pd

from glassgap.evaluation.scorers import SCORERS
from glassgap.records import GAPS
from glassgap.report import figures
from glassgap.report.section import Chart, Section, Table
from glassgap.report.wording import left_out, words
from glassgap.stats.costs import SHARE, summarise
from glassgap.stats.paired import MIN_DATASETS
from glassgap.stats.scores import Scores

_MIN_FOR_CURVE = 4


def cost_of_comprehensibility(scores: Scores) -> Section:
    """Hold the best white box against the best black box."""
    return _cost(scores, "cost_of_comprehensibility")


def cost_of_explainability(scores: Scores) -> Section:
    """Hold the best surrogate against the best black box."""
    return _cost(scores, "cost_of_explainability")


def _cost(scores: Scores, name: str) -> Section:
    gap, role, title = scores.gap(name), GAPS[name][1], words(name).capitalize()
    small, metric = words(role), SCORERS[scores.metric].title
    if gap.empty:
        return Section(title, [f"No {words(name)}: no dataset has both a black box and a {small}."])
    notes = left_out(scores.absent_from(gap), f"for want of a black box or a {small}")
    caption = "Each dataset, in order of cost"
    curve = Table(f"{name}_curve", caption, gap.sort_values("relative").reset_index(), folded=True)
    if len(gap) == 1:
        only = gap.iloc[0]
        finding = (
            f"On {only.name} the best black box scores {only['black_box']:.3f} in {metric} and the "
            f"best {small} {only[role]:.3f}: a {words(name)} of {only['difference']:z.3f} "
            f"({only['relative']:z.1%} of the better score)."
        )
        return Section(title, [finding], tables=[curve], notes=notes)

    summary, worst = summarise(gap), gap["relative"].idxmax()

    def stated(key: tuple[str, str], spec: str = "z.1%") -> str:
        estimate, low, high = summary.loc[key]
        interval = "" if pd.isna(low) else f" (95% interval {low:{spec}} to {high:{spec}})"
        return f"{estimate:{spec}}{interval}"

    ahead, behind = (gap["difference"] > 0).sum(), (gap["difference"] < 0).sum()
    called = "Such datasets, called opaque," if role == "white_box" else "Such datasets"
    findings = [
        f"The median {words(name)} is {stated(('median', 'relative'))} of the better {metric}. The "
        f"best black box beats the best {small} on {ahead} of {len(gap)} datasets.",
        f"{called} make up {stated(SHARE)}. The {small} is ahead on {behind}, and the two tie on "
        f"{len(gap) - ahead - behind}.",
        f"The mean cost is {stated(('mean', 'relative'))}, or as a difference in {metric} "
        f"{stated(('mean', 'difference'), 'z.3f')}.",
        f"The 90th percentile is {stated(('90th percentile', 'relative'))}, and the highest cost "
        f"is {gap.loc[worst, 'relative']:z.1%}, on {worst}.",
    ]
    if summary["low"].isna().any():
        notes.append(
            f"No intervals: they need {MIN_DATASETS} families of datasets, and this has "
            f"{gap['family'].nunique()}."
        )
    charts = []
    if len(gap) >= _MIN_FOR_CURVE:
        caption = (
            f"The best black box's {metric} less the best {small}'s, as a share of the better of "
            "the two."
        )
        drawn = figures.cost_curve(gap["relative"], role, f"Relative {words(name)}")
        charts.append(Chart(name, caption, drawn))
    table = Table(name, "Estimates with 95% intervals", summary.reset_index(), folded=True)
    return Section(title, findings, charts, [table, curve], notes)
