"""The figures that Goethals, Martens and Evgeniou (2022) published, recomputed from a study."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from glassgap.records import StudyResults
from glassgap.settings import Metric
from glassgap.stats import benefit
from glassgap.stats.paired import ALPHA, compare
from glassgap.stats.ranking import Ranking
from glassgap.stats.regression import RATIOS, least_squares, named_properties, one_by_one
from glassgap.stats.scores import Scores
from glassgap.stats.view import View

OPAQUE_SHARE, FRIEDMAN = "Share of opaque datasets", "Friedman test"
NEMENYI = "Pairs in which the black box beats the white box, by Nemenyi's test"
BENEFITS = {
    kind: f"Benefit of explaining, {kind} datasets" for kind in ("all", "opaque", "comprehensible")
}
PUBLISHED: dict[Metric, dict[str, str]] = {
    "f1": {
        OPAQUE_SHARE: "68.89%, with validation winners too",
        FRIEDMAN: "p = 2.43e-25",
        NEMENYI: "9 of 9",
        BENEFITS["all"]: "positive, p = 0.003",
        BENEFITS["opaque"]: "positive, p = 7.72e-5",
        BENEFITS["comprehensible"]: "p = 0.20",
        **dict.fromkeys(["f1v", "l1"], "positive"),
        **dict.fromkeys(RATIOS, "negative"),
    },
    "accuracy": {
        OPAQUE_SHARE: "not given",
        FRIEDMAN: "p = 2.09e-23",
        NEMENYI: "9 of 9",
        BENEFITS["all"]: "positive, p = 9.63e-6",
        BENEFITS["opaque"]: "positive, p = 2.71e-6",
        BENEFITS["comprehensible"]: "p = 0.53",
    },
}
#: The six models that the paper's text names when it reads its critical difference diagram.
BLACK_BOXES, WHITE_BOXES = ["random_forest", "mlp", "svm"], ["tree", "logistic", "ripper"]
RANKED = [*BLACK_BOXES, *WHITE_BOXES]
#: About what pymfe gives for both ratios on the whole of parity5: no column alone tells anything
#: about the class, so it divides by rounding error. A study never records such a value.
PARITY5_ARTEFACT = -4.5e7
_COLUMNS = ["topic", "metric", "finding", "published", "winners", "families_once"]
_NUMBERS = ["datasets", "estimate", "p_value", "p_ordinary"]


def replicate(results: StudyResults) -> pd.DataFrame:
    """Recompute every published figure for F1 and accuracy, under all four views of each.

    Returns
    -------
    DataFrame
        A row per ``metric``, ``finding``, ``winners`` and ``families_once``. ``topic`` is
        ``tests``, ``properties`` or ``parity``. ``estimate`` is a share, a number of pairs, a
        mean difference or an effect per standard deviation. What cannot be computed is missing.
    """
    rows = []
    for metric, published in PUBLISHED.items():
        views = [
            View(metric, winners, once)
            for once in (False, True)
            for winners in ("test", "validation")
        ]
        for view in views:
            scores = Scores(results, view)
            shared = {
                "metric": metric,
                "winners": view.winners,
                "families_once": view.families_once,
            }
            for finding, numbers in published_tests(scores):
                claim = {"topic": "tests", "finding": finding, "published": published[finding]}
                rows.append(shared | claim | numbers)
            rows += [shared | row for row in _effects(scores)]
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS + _NUMBERS)
    return table.astype(dict.fromkeys(_NUMBERS, float)).astype({"datasets": "Int64"})


def by_seed(scores: Scores) -> pd.DataFrame:
    """Make :func:`published_tests` on each seed alone, with a row per ``seed`` and ``finding``.

    The paper has one split. A mean over several has less noise and fewer ties, so it is these
    that show how far the paper's figures could move by chance.
    """
    results = scores.results
    return pd.DataFrame(
        {"seed": seed, "finding": finding, **numbers}
        for seed, parents in results.datasets.groupby("seed")
        for finding, numbers in published_tests(
            Scores(replace(results, datasets=parents), scores.view)
        )
    ).reindex(columns=["seed", "finding", *_NUMBERS])


def published_tests(scores: Scores) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each of the paper's tests, with its ``datasets``, ``estimate`` and ``p_value``."""
    cost = scores.gap("cost_of_comprehensibility")["difference"]
    yield OPAQUE_SHARE, {"datasets": len(cost), "estimate": (cost > 0).mean()}
    ranking = Ranking.of(scores.runs[scores.runs["entry"].isin(RANKED)])
    yield FRIEDMAN, {"datasets": len(ranking.scores), "p_value": ranking.friedman()}
    yield NEMENYI, {"datasets": len(ranking.scores), "estimate": _separated_pairs(ranking)}

    groups = {"all": scores.gap("benefit_of_explaining")}
    if (group := benefit.groupings(scores).get(benefit.SAME_SCORES)) is not None:
        groups |= benefit.kinds(group)
    for kind, finding in BENEFITS.items():
        test = compare(benefit.benefits(groups[kind]) if kind in groups else [])
        numbers = {"datasets": test.datasets, "estimate": test.mean_difference}
        yield finding, numbers | {"p_value": test.p_value}


def _separated_pairs(ranking: Ranking) -> int | None:
    if ranking.obstacle or len(ranks := ranking.mean_ranks) < len(RANKED):
        return None
    p_values = ranking.nemenyi()
    return sum(
        bool(ranks[black] < ranks[white] and p_values.loc[black, white] < ALPHA)
        for black in BLACK_BOXES
        for white in WHITE_BOXES
    )


def _effects(scores: Scores) -> Iterator[dict[str, Any]]:
    gap = scores.gap("cost_of_comprehensibility")

    def rows(
        topic: str, named: pd.DataFrame, shown: list[str], sample: str = ""
    ) -> Iterator[dict[str, Any]]:
        for form, fit in (
            ("joint fit", least_squares(named, gap["difference"], gap["family"])),
            ("alone", one_by_one(named[shown], gap["difference"], gap["family"])),
        ):
            for name, numbers in fit.rename(columns={"effect": "estimate"}).iterrows():
                if name in shown:
                    yield {
                        "topic": topic,
                        "finding": ", ".join(filter(None, [name, form, sample])),
                        "published": PUBLISHED[scores.metric].get(name, "significant"),
                        **numbers,
                    }

    named = named_properties(scores.properties, scores.metric)
    yield from rows("properties", named, list(named))
    if "parity5" in gap.index:
        raw = named_properties(scores.properties, scores.metric, log=False)
        ratios = [name for name in RATIOS if name in raw]
        spoilt = raw.copy()
        spoilt.loc["parity5", ratios] = PARITY5_ARTEFACT
        for sample, table in {
            "with parity5's artefact": spoilt,
            "with parity5 as recorded": raw,
            "without parity5": raw.drop(index="parity5"),
            "without parity5 and parity5+5": raw.drop(["parity5", "parity5+5"], errors="ignore"),
        }.items():
            yield from rows("parity", table, ratios, sample)
