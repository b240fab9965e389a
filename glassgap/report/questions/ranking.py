"""Which models rank best over the datasets?"""

import pandas as pd

from glassgap.evaluation.scorers import SCORERS
from glassgap.report import figures
from glassgap.report.section import Chart, Section, Table
from glassgap.report.wording import count, left_out, names, p_is
from glassgap.stats.paired import ALPHA
from glassgap.stats.ranking import MIN_COVERAGE, Ranking
from glassgap.stats.scores import Scores

_TITLE = "Model ranking"


def model_ranking(scores: Scores) -> Section:
    """Rank every recipe entry, with Friedman's, Nemenyi's and Wilcoxon's tests."""
    ranking = Ranking.of(scores.runs)
    patchy = sorted(set(scores.results.runs.get("entry", ())) - set(ranking.scores))
    notes = [
        *left_out(patchy, f"for finishing under {MIN_COVERAGE:.0%} of their runs"),
        *left_out(scores.absent_from(ranking.scores), "because a ranked model has no score there"),
    ]
    datasets, entries = ranking.scores.shape
    if not datasets or entries < 2:
        statement = "No ranking: it needs two models with scores on the same datasets."
        return Section(_TITLE, [statement], notes=notes)

    ranks = ranking.mean_ranks
    by_entry = scores.runs[scores.runs["dataset"].isin(ranking.scores.index)].groupby("entry")
    # An unconstrained model is a black box only where it grows large.
    roles = by_entry["role"].first().where(by_entry["role"].nunique() == 1, "other")[ranks.index]
    table = pd.DataFrame(
        {
            "role": roles,
            "mean_rank": ranks,
            "mean_score": ranking.scores.mean(),
            "median_size": by_entry["size"].median(),
            "median_conditions": by_entry["conditions"].median(),
        },
        index=ranks.index,
    )
    leaders = ranks.index[ranks == ranks.iloc[0]]
    lead = (
        f"Of {entries} models on {count(datasets, 'dataset')}, {names(leaders)} "
        f"{'ranks' if len(leaders) == 1 else 'rank'} best by {SCORERS[scores.metric].title} "
        f"(mean rank {ranks.iloc[0]:.1f})."
    )
    pairs, charts, p_value = ranking.pairs(), [], ranking.friedman()
    if p_value is None:
        findings = [f"{lead} Friedman's test was not made: {ranking.obstacle}."]
    else:
        nemenyi = ranking.nemenyi()
        pairs["p_nemenyi"] = [
            nemenyi.loc[pair] for pair in pairs.set_index(["first", "second"]).index
        ]
        outcome = "differ" if p_value < ALPHA else "do not differ significantly"
        findings = [
            f"{lead} The models {outcome} (Friedman {p_is(p_value)}).",
            f"Of {len(pairs)} pairs, {(pairs['p_nemenyi'] < ALPHA).sum()} differ at {ALPHA:.0%} by "
            f"Nemenyi's test, and {(pairs['p_holm'] < ALPHA).sum()} by Wilcoxon's with Holm's "
            "correction.",
        ]
        if p_value < ALPHA:
            close = [
                entry for entry in ranks.index[1:] if nemenyi.loc[ranks.index[0], entry] >= ALPHA
            ]
            findings.append(
                f"Nemenyi's test does not separate {ranks.index[0]} from {names(close)}."
                if close
                else f"Nemenyi's test separates {ranks.index[0]} from every other model."
            )
        caption = (
            "Critical difference diagram. Models joined by a bar do not differ significantly by "
            f"Nemenyi's test at {ALPHA:.0%}."
        )
        diagram = figures.critical_difference(ranks, nemenyi, roles)
        charts = [Chart("critical_difference", caption, diagram)]

    formats = {"mean_rank": ".2f", "median_size": "g", "median_conditions": "g"}
    tables = [Table("model_ranking", "Mean ranks", table.reset_index(), formats)]
    if pairs["p_value"].notna().any():
        caption = "Every pair of models: Wilcoxon's test, with Holm's correction, and Nemenyi's"
        tables.append(Table("model_pairs", caption, pairs, folded=True))
    return Section(_TITLE, findings, charts, tables, notes)
