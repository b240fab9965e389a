"""The figure of a league's regions and anchors."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from glassgap.errors import InputError
from glassgap.learners.league import LeagueOfExpertsClassifier, LeagueOfExpertsRegressor
from glassgap.report.figures import INK, WIDTH, styled

_STEPS = 300


@styled
def regions_figure(
    league: LeagueOfExpertsClassifier | LeagueOfExpertsRegressor,
    X: ArrayLike,
    y: ArrayLike,
    features: tuple[int, int] | None = None,
) -> Figure:
    """Draw a fitted league's regions, numbered anchors and predictions under the rows.

    Parameters
    ----------
    features : pair of int, optional
        The positions of the columns to draw; by default the two most important, routing features
        first. The others are held at their medians, so the figure is then a slice.
    """
    league.assign(X)  # Refuses rows that do not fit the league.
    matrix = np.asarray(X, dtype=float)
    width = matrix.shape[1]
    if features is None:
        routes = np.isin(np.arange(width), league.routing_features_)
        pair = np.sort(np.lexsort((league.feature_importances_, routes))[-2:]).tolist()
    else:
        pair = list(features)
    if len(pair) != 2 or len(set(pair) & set(range(width))) != 2:
        raise InputError(f"The figure needs two of the {width} columns, by position; got {pair}.")
    names = getattr(league, "feature_names_in_", None)
    points, anchors = matrix[:, pair], league.anchors_[:, pair]
    both = np.vstack([points, anchors])
    margin = 0.04 * np.where(np.ptp(both, axis=0) > 0, np.ptp(both, axis=0), 1)
    ticks = np.linspace(both.min(axis=0) - margin, both.max(axis=0) + margin, _STEPS).T
    mesh = np.meshgrid(*ticks)
    plane = np.tile(np.median(matrix, axis=0), (_STEPS**2, 1))
    plane[:, pair] = np.reshape(mesh, (2, -1)).T
    rows = plane if names is None else pd.DataFrame(plane, columns=names)
    regions, answers = league.assign(rows).reshape(_STEPS, _STEPS), league.predict(rows)

    figure = Figure((WIDTH * 0.8, WIDTH * 0.65))
    axes, target = figure.subplots(), np.asarray(y)
    colours: dict[str, Any]
    if is_classifier(league):
        answers, target = (np.searchsorted(league.classes_, v) for v in (answers, target))
        palette = colormaps["tab10" if len(league.classes_) <= 10 else "tab20"]
        colours = {
            "cmap": palette,
            "vmin": -0.5,
            "vmax": max(palette.N, int(target.max()) + 1) - 0.5,
        }
    else:
        colours = {"cmap": "viridis", "vmin": target.min(), "vmax": target.max()}
    axes.pcolormesh(*mesh, answers.reshape(regions.shape), alpha=0.2, rasterized=True, **colours)
    dots = axes.scatter(
        points[:, 0], points[:, 1], c=target, s=7, linewidths=0, rasterized=True, **colours
    )
    if is_classifier(league):
        shades = zip(dots.to_rgba(np.arange(len(league.classes_))), league.classes_, strict=True)
        keys = [Patch(color=shade, label=str(label)) for shade, label in shades]
        figure.legend(handles=keys, loc="outside right upper")
    else:
        figure.colorbar(dots)
    for expert, anchor in enumerate(anchors):
        if 0 < (inside := regions == expert).sum() < inside.size:
            axes.contour(*mesh, inside, levels=[0.5], colors=INK, linewidths=0.7)
        badge = {"boxstyle": "circle", "facecolor": "white", "edgecolor": INK}
        axes.text(anchor[0], anchor[1], str(expert), ha="center", va="center", bbox=badge)
    across, up = (f"x{j}" if names is None else names[j] for j in pair)
    title = "Regions and anchors" + ", with the other features at their medians" * (width > 2)
    axes.set(xlabel=across, ylabel=up, title=title)
    return figure
