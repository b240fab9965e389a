"""Is a small model better for having learnt from a black box?"""

from dataclasses import asdict

import pandas as pd

from glassgap.evaluation.scorers import SCORERS
from glassgap.report import figures
from glassgap.report.section import Chart, Section, Table
from glassgap.report.wording import count, fidelity_meaning, left_out, names, p_is
from glassgap.stats import benefit
from glassgap.stats.paired import ALPHA, MIN_DATASETS, Comparison, compare
from glassgap.stats.scores import Scores

_TITLE = "Benefit of explaining"
_BIAS = (
    "Sorting datasets into opaque and comprehensible by the test scores that are then compared is "
    "biased: a white box that was unlucky on the test rows both makes its dataset opaque and "
    "loses to the surrogate. Sorting by validation scores avoids this. Sorting by other seeds, "
    "which needs a study with several, lessens it, since their test rows overlap only in part."
)
_CROSS_FITTED = (
    "Datasets are not sorted into opaque and comprehensible: every row both validates and judges "
    "here, so any such sorting would favour the surrogates on the opaque ones."
)


def benefit_of_explaining(scores: Scores) -> Section:
    """Compare surrogates with white boxes: the winners, by kind of dataset, and like for like."""
    gap, metric = scores.gap("benefit_of_explaining"), SCORERS[scores.metric].title
    if gap.empty:
        statement = "No benefit of explaining: no dataset has both a surrogate and a white box."
        return Section(_TITLE, [statement])
    notes = left_out(scores.absent_from(gap), "for want of a surrogate or a white box")
    overall = compare(gap["difference"])
    findings = [
        f"The best surrogate beats the best white box on {overall.wins} of "
        f"{count(len(gap), 'dataset')} and loses on {overall.losses}, for a mean benefit of "
        f"{overall.mean_difference:+z.3f} in {metric} ({_outcome(overall)})."
    ]
    rows = [{"kind": "all", "sorted_by": None, **asdict(overall)}]
    charts, tables = [], []

    groupings = benefit.groupings(scores) if len(gap) >= MIN_DATASETS else {}
    # The paper's biased sorting is shown only beside a fair one.
    sortings = groupings if benefit.VALIDATION in groupings else {}
    for way, group in sortings.items():
        notes += left_out(gap.index.difference(group.index), f"of the sorting by {way}")
        clauses = []
        for kind, members in benefit.kinds(group).items():
            test = compare(benefit.benefits(members))
            rows.append({"kind": kind, "sorted_by": way, **asdict(test)})
            if test.datasets:
                where = count(test.datasets, f"{kind} dataset")
                clauses.append(f"{test.mean_difference:+z.3f} on {where} ({_outcome(test)})")
        bias = ", which is biased" if way == benefit.SAME_SCORES else ""
        findings.append(f"Sorted by {way}{bias}, the mean benefit is {names(clauses)}.")
    caption = "The best surrogate against the best white box"
    tables.append(Table("benefit_of_explaining", caption, pd.DataFrame(rows)))
    if groupings:
        notes.append(_BIAS if sortings else _CROSS_FITTED)
        charts.append(_boxes(groupings, metric))

    if len(alike := benefit.like_for_like(scores)):
        findings += _like_for_like(alike)
        caption = "Each learner as a surrogate against the same learner on the true labels"
        tables.append(Table("like_for_like", caption, alike))
    else:
        notes.append("No learner ran both as a surrogate and as a white box.")

    if len(faithful := benefit.fidelity(scores)):
        findings.append(_fidelity(faithful))
        caption = "The best surrogate's fidelity, accuracy and cost of explainability"
        tables.append(Table("fidelity", caption, faithful.reset_index(), folded=True))
    if len(faithful) >= MIN_DATASETS:
        caption = f"A dot is the best surrogate of a dataset. {fidelity_meaning(scores)}"
        charts.append(Chart("fidelity", caption, figures.fidelity_scatter(faithful, metric)))
    return Section(_TITLE, findings, charts, tables, notes)


def _outcome(test: Comparison) -> str:
    if test.ties == test.datasets:
        return "all tied"
    if test.p_value is None:
        return f"a test needs {MIN_DATASETS} datasets"
    leader = "surrogates" if test.rank_biserial > 0 else "white boxes"
    outcome = f"{leader} do better" if test.significant else "no significant difference"
    return f"{outcome}, Wilcoxon {p_is(test.p_value)}"


def _boxes(groupings: dict[str, pd.DataFrame], metric: str) -> Chart:
    panels = {"all": groupings[benefit.SAME_SCORES]}
    caption = (
        "The best white box and the best surrogate against the best black box (the dashed line). "
        "A dot is a dataset."
    )
    if benefit.VALIDATION in groupings:
        panels |= benefit.kinds(groupings[benefit.VALIDATION])
        caption += f" Datasets are sorted into kinds by {benefit.VALIDATION}."
    drawn = figures.shortfall_boxes({k: group for k, group in panels.items() if len(group)}, metric)
    return Chart("benefit_of_explaining", caption, drawn)


def _like_for_like(table: pd.DataFrame) -> list[str]:
    if table["p_holm"].isna().all():
        return []
    clear = table[table["p_holm"] < ALPHA]
    outcomes = [
        f"{verb} {names(clear.loc[chosen, 'white_box'])}"
        for verb, chosen in (
            ("helps", clear["rank_biserial"] > 0),
            ("harms", clear["rank_biserial"] < 0),
        )
        if chosen.any()
    ]
    outcome = ", and ".join(outcomes) or "makes no significant difference"
    return [
        f"With the learner held fixed ({count(len(table), 'pair')}, Holm's correction), learning "
        f"from the black box {outcome}."
    ]


def _fidelity(table: pd.DataFrame) -> str:
    sentence = f"The best surrogate's median fidelity is {table['fidelity'].median():.1%}."
    if len(table) < MIN_DATASETS or table[["fidelity", "accuracy"]].nunique().min() < 2:
        return sentence
    correlation = table["fidelity"].corr(table["accuracy"], method="spearman")
    return (
        f"{sentence} Over datasets its rank correlation with test accuracy is {correlation:z.2f}."
    )
