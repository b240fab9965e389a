"""Do the published figures hold up?"""

from typing import Any

import pandas as pd

from glassgap.errors import InputError
from glassgap.evaluation.scorers import SCORERS
from glassgap.report.property_names import meaning
from glassgap.report.section import Section, Table
from glassgap.report.wording import count, names, p_is
from glassgap.stats.replication import (
    BENEFITS,
    FRIEDMAN,
    NEMENYI,
    OPAQUE_SHARE,
    PARITY5_ARTEFACT,
    PUBLISHED,
    RANKED,
    by_seed,
    replicate,
)
from glassgap.stats.scores import Scores
from glassgap.stats.view import View

_CAPTIONS = {
    "tests": "Published figures beside this study's",
    "properties": "Effects on the cost per standard deviation, the two ratios as logarithms",
    "parity": "The two ratios on their raw scale, with and without the parity datasets",
}
_NOTES = [
    "Goethals, Martens and Evgeniou (2022) have 90 datasets and one split of each. They choose "
    "winners by test score, which is optimistic; their footnote 10 gives the same opaque share for "
    "winners chosen by validation.",
    f"Friedman's and Nemenyi's tests are over the six models that they name: {names(RANKED)}. A "
    "benefit is the mean difference, with Wilcoxon's p-value, and datasets are sorted into kinds "
    "by the same test scores, as in the paper.",
    "The paper's text does not say whether properties were fitted jointly or alone, so both are "
    "given. An effect's p-value is clustered by family; the ordinary one follows it.",
]
_PARITY_NOTE = (
    "The mutual information of the whole of parity5 is zero, so pymfe divides by rounding error "
    f"and gives about {PARITY5_ARTEFACT:.2g} for both eq_num_attr and ns_ratio. The rows with the "
    "artefact put that value in; it makes the two nearly collinear, so read their fits alone. "
    "A study measures the training rows instead, and masks both ratios "
    "where their mutual information is zero: if so, the rows as recorded equal those without "
    "parity5. The mutual information of parity5+5 is nearly zero too."
)


def replication(scores: Scores) -> Section:
    """Set the paper's figures beside those of a study made with its recipe.

    The tables hold every view. The sentences give the paper's, and then that of ``scores``.
    """
    if scores.results.recipe != "paper":
        raise InputError(
            f"Study {scores.results.study} used the recipe {scores.results.recipe!r}. The "
            "replication needs one made with --recipe paper; choose it with --study."
        )
    if scores.runs.empty:
        return Section("Replication", ["No replication: no dataset has finished."])
    numbers = replicate(scores.results)
    cells = numbers.assign(
        view=[_view(row.winners, row.families_once) for row in numbers.itertuples()],
        text=[cell(row) for row in numbers.itertuples()],
    )
    metric = scores.metric if scores.metric in PUBLISHED else "f1"
    findings = []
    for view in dict.fromkeys(
        [_view("test", False), _view(scores.view.winners, scores.view.families_once)]
    ):
        ours = cells[(cells["metric"] == metric) & (cells["view"] == view)].set_index("finding")
        share, friedman, pairs, benefit = (
            f"{ours.loc[finding, 'text']} (published: {ours.loc[finding, 'published']})"
            for finding in (OPAQUE_SHARE, FRIEDMAN, NEMENYI, BENEFITS["all"])
        )
        findings.append(
            f"In {SCORERS[metric].title} on {count(ours.loc[OPAQUE_SHARE, 'datasets'], 'dataset')} "
            f"with {view}, the opaque share is {share}. Friedman's test gives {friedman}, "
            f"and the pairs in which Nemenyi's puts the black box first are {pairs}. The "
            f"benefit of explaining is {benefit}."
        )

    tables = [
        Table(f"replication_{topic}", _CAPTIONS[topic], _wide(rows), folded=topic == "parity")
        for topic, rows in cells.groupby("topic", sort=False)
    ]
    if scores.runs["seed"].nunique() > 1:
        tables.append(_seeds(Scores(scores.results, View(metric, "test"))))
    tables.append(Table("replication", "All of these as numbers", numbers, folded=True))
    notes = _NOTES + [_PARITY_NOTE] * ("parity" in set(cells["topic"]))
    if "properties" not in set(cells["topic"]):
        notes.append("No property effects: too few datasets have the paper's properties.")
    return Section("Replication", findings, tables=tables, notes=notes)


def _view(winners: str, families_once: bool) -> str:
    return f"{winners} winners{', each family once' * families_once}"


def _seeds(scores: Scores) -> Table:
    numbers = by_seed(scores)
    cells = numbers.assign(text=[cell(row) for row in numbers.itertuples()])
    wide = cells.pivot_table("text", "finding", "seed", aggfunc="first", sort=False)
    wide.loc["Datasets"] = numbers.groupby("seed")["datasets"].max().map("{:.0f}".format)
    wide.insert(0, "published", pd.Series(PUBLISHED[scores.metric] | {"Datasets": "90"}))
    caption = f"Each seed alone, in {SCORERS[scores.metric].title} with test winners"
    return Table("replication_seeds", caption, wide.reset_index().rename(columns=_seed_heading))


def _seed_heading(column: str | int) -> str:
    return column if isinstance(column, str) else f"seed {column}"


def cell(row: Any) -> str:
    """Word a row of :func:`glassgap.stats.replication.replicate` as the paper would."""
    if row.finding == NEMENYI:
        return "no result" if pd.isna(row.estimate) else f"{row.estimate:.0f} of 9"
    if row.finding == OPAQUE_SHARE:
        return f"{row.estimate:.2%}" if row.datasets else "not known"
    # Text that starts with a plus or a hyphen would need a guard in the CSV.
    parts = [] if pd.isna(row.estimate) else [f"{row.estimate:z.3f}".replace("-", "\N{MINUS SIGN}")]
    parts.append("no result" if pd.isna(row.p_value) else p_is(row.p_value))
    ordinary = "" if pd.isna(row.p_ordinary) else f" (ordinary {row.p_ordinary:.2g})"
    return ", ".join(parts) + ordinary


def _wide(cells: pd.DataFrame) -> pd.DataFrame:
    key = ["metric", "finding", "published"]
    wide = cells.pivot_table("text", key, "view", aggfunc="first", sort=False).reset_index()
    wide["metric"] = wide["metric"].map(lambda name: SCORERS[name].title)
    if (cells["topic"] != "tests").all():
        wide.insert(2, "meaning", wide["finding"].str.split(",").str[0].map(meaning))
    return wide.rename_axis(columns=None)
