"""How do the League of Experts and its rules compare with that paper's rivals?"""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from glassgap.evaluation.scorers import SCORERS
from glassgap.records import StudyResults
from glassgap.report.figures import COLOURS, WIDTH, styled
from glassgap.report.section import Chart, Section, Table
from glassgap.report.wording import count
from glassgap.stats import league
from glassgap.stats.scores import Scores
from glassgap.stats.view import View

_TITLE = "League of Experts"
_DUELS = [
    ("rule_loe", "tree"),
    ("rule_loe", "tree_25"),
    ("rule_loe", "rule_loe_plain"),
    ("loe", "random_forest"),
    ("loe", "loe_plain"),
    ("loe_auto", "loe"),
]
_FORMATS = {
    **dict.fromkeys(["size", "rule_length", "tree_complexity", "routing_features"], ".1f"),
    **dict.fromkeys(["coverage", "assignment_accuracy", "agreement"], ".1%"),
}
_PANELS_ACROSS = 4


def league_section(results: StudyResults, view: View | None = None) -> Section:
    """Build that paper's tables; without a view, by accuracy, as it reports them."""
    scores = Scores(results, view or View(metric="accuracy"))
    if not scores.runs["model"].isin(["loe", "rule_loe"]).any():
        return Section(_TITLE, ["This study has no finished league; run it with --recipe league."])
    metric, table = SCORERS[scores.metric].title, league.by_dataset(scores)
    grid, routing = league.score_grid(table), league.routing(table)
    findings = [
        f"On {count(len(pair), 'dataset')}, the mean {metric} of {first} is "
        f"{pair[first].mean():.3f} and that of {second} {pair[second].mean():.3f}; {first} is "
        f"ahead on {(pair['lead'] > 0).sum()} and behind on {(pair['lead'] < 0).sum()}."
        for first, second in _DUELS
        if len(pair := league.duel(grid, first, second))
    ]
    overview = pd.concat([grid.mean(axis=1, skipna=False).rename("all (mean)"), grid], axis=1)
    overview = overview.sort_values("all (mean)", ascending=False, kind="stable")
    with_rules = table.dropna(subset="size")
    tables = [
        Table("league_scores", f"Test {metric}", overview.reset_index(names="recipe entry")),
        Table(
            "league_rules", "Rules, averaged over datasets", league.explanations(table), _FORMATS
        ),
        Table(
            "league_rules_by_dataset", "Rules on each dataset", with_rules, _FORMATS, folded=True
        ),
    ]
    charts = []
    if routing["entry"].nunique() > 1:
        caption = f"The league's test {metric} against its number of routing features"
        tables.append(Table("league_routing", caption, routing, _FORMATS, folded=True))
        caption += ". The ring marks the automatic number."
        charts.append(Chart("league_routing", caption, _routing_panels(routing, metric)))
    notes = [
        "An entry that lacks a dataset, as BRCG does beyond two classes, has no mean over all; "
        "compare its rules' means only with entries of as many datasets.",
        "Size counts rules or leaves. Coverage is the share of test rows that meet a rule in full. "
        "Assignment accuracy is the share whose expert the surrogate names, and agreement the "
        "share on which the rules answer as their league does.",
    ]
    lead = findings or [f"{len(grid)} entries ran on {count(grid.shape[1], 'dataset')}."]
    return Section(_TITLE, lead, charts, tables, notes)


@styled
def _routing_panels(routing: pd.DataFrame, metric: str) -> Figure:
    datasets = routing.groupby("dataset")
    across = min(len(datasets), _PANELS_ACROSS)
    down = -(-len(datasets) // across)
    figure = Figure((WIDTH, 0.9 + 1.4 * down))
    for place, (name, runs) in enumerate(datasets, start=1):
        axes = figure.add_subplot(down, across, place, title=name, xscale="log")
        # Asking for more features than a table has repeats the count of all of them.
        fixed = runs[~runs["automatic"]].groupby("routing_features")["score"].mean()
        axes.plot(fixed.index, fixed, "o-", color=COLOURS["white_box"], markersize=3, linewidth=1)
        chosen = runs[runs["automatic"]]
        ring = COLOURS["surrogate"]
        axes.plot(chosen["routing_features"], chosen["score"], "o", color=ring, fillstyle="none")
        axes.set_xticks(fixed.index, [f"{number:g}" for number in fixed.index])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.margins(0.1)
        axes.grid(axis="y")
    figure.supxlabel("Routing features", fontsize="medium")
    figure.supylabel(f"Test {metric}", fontsize="medium")
    return figure
