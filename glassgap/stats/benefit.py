"""Whether a small model does better when it learns from a black box than from the labels."""

from dataclasses import asdict

import pandas as pd

from glassgap.stats.paired import compare, holm
from glassgap.stats.scores import DIGITS, KEY, Scores, by_role

SAME_SCORES, VALIDATION, OTHER_SEEDS = "the same test scores", "validation scores", "other seeds"


def groupings(scores: Scores) -> dict[str, pd.DataFrame]:
    """Sort datasets into opaque and comprehensible, in each way that the study allows.

    The paper sorts by the test scores that it then compares. A white box that was unlucky on the
    test rows then both makes its dataset opaque and loses to the surrogate. So datasets are also
    sorted by validation scores and, given several seeds, on the first half of them, leaving the
    second half to compare. Cross-fitting leaves no rows that judge and do not also validate, so
    such datasets can be sorted only in the paper's way.

    Returns
    -------
    dict
        By what sorted them, the datasets' three winners' scores and whether each is ``opaque``.
    """
    tested = scores.by_seed.dropna()
    held_out = tested[~tested.index.isin(scores.cross_fitted, level="dataset")]
    validated = by_role(scores.runs[scores.runs["best"].astype(bool)], "cv_score")
    seeds = held_out.groupby("dataset")
    early = seeds.cumcount() < seeds["black_box"].transform("size") // 2
    ways = {
        SAME_SCORES: (tested, tested),
        VALIDATION: (validated, held_out),
        OTHER_SEEDS: (held_out[early], held_out[~early]),
    }
    groups = {}
    for way, (sorting, compared) in ways.items():
        opaque = scores.gap("cost_of_comprehensibility", sorting)["difference"] > 0
        means = compared.groupby("dataset").mean()
        groups[way] = means.join(opaque.rename("opaque"), how="inner")
    return {way: group for way, group in groups.items() if len(group)}


def kinds(group: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split one of :func:`groupings` in two."""
    return {"opaque": group[group["opaque"]], "comprehensible": group[~group["opaque"]]}


def benefits(group: pd.DataFrame) -> pd.Series:
    return (group["surrogate"] - group["white_box"]).round(DIGITS)


def like_for_like(scores: Scores) -> pd.DataFrame:
    """Compare each surrogate with the white box of the same model; empty if there is no pair."""
    surrogates, white_boxes = (
        scores.runs[scores.runs["role"] == role] for role in ("surrogate", "white_box")
    )
    pairs = surrogates.merge(white_boxes, on=[*KEY, "model"], suffixes=("", "_white"))
    pairs["difference"] = pairs["score"] - pairs["score_white"]
    table = pd.DataFrame(
        {
            "surrogate": surrogate,
            "white_box": white_box,
            **asdict(compare(runs.groupby("dataset")["difference"].mean())),
        }
        for (surrogate, white_box), runs in pairs.groupby(["entry", "entry_white"])
    )
    return table.assign(p_holm=holm(table["p_value"])) if len(table) else table


def fidelity(scores: Scores) -> pd.DataFrame:
    """The best surrogate's ``fidelity``, ``accuracy`` and ``cost`` of explainability by dataset."""
    best = scores.winners[scores.winners["role"] == "surrogate"].groupby("dataset")
    means = best.agg(fidelity=("fidelity", "mean"), accuracy=("test_accuracy", "mean"))
    return means.join(scores.gap("cost_of_explainability")["difference"].rename("cost")).dropna()
