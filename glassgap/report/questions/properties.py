"""Which properties of a dataset go with a high cost of comprehensibility?"""

import pandas as pd

from glassgap.evaluation.scorers import SCORERS
from glassgap.report import figures
from glassgap.report.property_names import described, meaning
from glassgap.report.section import Chart, Section, Table, joined
from glassgap.report.wording import count, left_out, names
from glassgap.stats import regression
from glassgap.stats.paired import ALPHA
from glassgap.stats.scores import Scores

_TITLE = "Dataset properties"
_MOST_DRAWN = 15
_OUTCOMES = {"cost": "difference", "black box score": "black_box", "white box score": "white_box"}


def dataset_properties(scores: Scores) -> Section:
    """Regress the cost on pymfe's properties: each alone, the paper's jointly, and a lasso."""
    gap = scores.gap("cost_of_comprehensibility")
    families, needed = gap["family"].nunique(), regression.SPARE_FAMILIES + 1
    if families < needed:
        obstacle = f"it needs {needed} families of datasets with a cost, and has {families}"
    elif gap["difference"].nunique() == 1:
        obstacle = "the cost is the same on every dataset"
    elif (effects := regression.screen(scores.properties, gap["difference"], gap["family"])).empty:
        obstacle = "no property is known for enough datasets and varies between them"
    else:
        return joined([_screen(scores, effects), _joint(scores, gap), _sparse(scores, gap)])
    return Section(_TITLE, [f"No regression on dataset properties: {obstacle}."])


def _screen(scores: Scores, effects: pd.DataFrame) -> Section:
    found = effects[effects["q_value"] < ALPHA]
    finding = (
        f"Of {count(len(effects), 'dataset property', 'dataset properties')}, "
        f"{len(found) or 'none'} {'go' if len(found) > 1 else 'goes'} with the cost of "
        f"comprehensibility at a false discovery rate of {ALPHA:.0%}"
    )
    finding += f", led by {_signed(found['effect'].head(3))}." if len(found) else "."
    strongest = effects.head(_MOST_DRAWN)
    caption = (
        f"The {len(strongest)} properties with the lowest p-values, each fitted alone, with 95% "
        f"intervals. Filled dots pass false-discovery control at {ALPHA:.0%}."
    )
    drawn = figures.effect_intervals(
        strongest.rename(index=described), SCORERS[scores.metric].title
    )
    untested = scores.properties.columns.difference(effects.index)
    return Section(
        _TITLE,
        [finding],
        [Chart("property_effects", caption, drawn)],
        [Table("property_effects", "Each property alone", _named(effects), folded=True)],
        [
            "Effects are per standard deviation, with errors clustered by family of duplicates. "
            "They are associations, and many properties measure nearly the same thing.",
            *left_out(map(described, untested), "as constant or known for too few datasets"),
        ],
    )


def _joint(scores: Scores, gap: pd.DataFrame) -> Section:
    named = regression.named_properties(scores.properties, scores.metric)
    fits = {
        outcome: regression.least_squares(named, gap[column], gap["family"])
        for outcome, column in _OUTCOMES.items()
    }
    if fits["cost"].empty:
        statement = (
            "No joint fit on the paper's properties: they must be known, and not collinear, on "
            f"{regression.SPARE_FAMILIES} more families of datasets than there are properties."
        )
        return Section(_TITLE, [], notes=[statement])
    clear = fits["cost"].loc[fits["cost"]["p_value"] < ALPHA, "effect"]
    outcome = f"the cost goes with {_signed(clear)}" if len(clear) else "none is significant"
    finding = f"In a joint fit on {named.shape[1]} of the paper's properties, {outcome}."
    table = pd.concat({k: fit for k, fit in fits.items() if len(fit)}, names=["outcome"])
    caption = "The joint fit on the paper's properties, with eq_num_attr and ns_ratio as logarithms"
    return Section(
        _TITLE,
        [finding],
        tables=[Table("property_joint_fit", caption, _named(table), folded=True)],
        notes=left_out(
            gap.index.difference(named.dropna().index), "of the joint fit for a missing property"
        ),
    )


def _sparse(scores: Scores, gap: pd.DataFrame) -> Section:
    model = regression.sparse_model(scores.properties, gap["difference"], gap["family"])
    if model is None:
        statement = (
            f"No sparse model: it needs {regression.MIN_SPARSE_FAMILIES} families of datasets, "
            "and properties that are known for most of them."
        )
        return Section(_TITLE, [], notes=[statement])
    finding = (
        f"A lasso on all the properties keeps {len(model.effects) or 'none'}. On held-out families "
        f"its root mean squared error is {model.error:.3f}, against {model.constant_error:.3f} for "
        f"a constant guess: {'a' if model.better else 'no'} significant gain."
    )
    errors = pd.DataFrame(
        {"model": ["lasso", "constant"], "held_out_rmse": [model.error, model.constant_error]}
    )
    tables = [
        Table("property_lasso", "The lasso's effects", _named(model.effects), folded=True),
        Table("property_lasso_error", "Errors on held-out families", errors, folded=True),
    ]
    return Section(_TITLE, [finding], tables=tables)


def _signed(effects: pd.Series) -> str:
    return names(f"{meaning(code)} ({code}, {effect:+.3f})" for code, effect in effects.items())


def _named(effects: pd.DataFrame | pd.Series) -> pd.DataFrame:
    table = effects.reset_index()
    table.insert(table.columns.get_loc("property") + 1, "meaning", table["property"].map(meaning))
    return table
