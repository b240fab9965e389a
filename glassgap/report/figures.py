"""The figures of a study, sized for the width of a printed page."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
lazy from scikit_posthocs import critical_difference_diagram

from glassgap.records import SMALL_ROLES
from glassgap.report.wording import words
from glassgap.stats.paired import ALPHA

WIDTH = 7.0
INK, GREY = "#1d2430", "#7b8491"
#: From Okabe and Ito's palette, which survives colour blindness.
COLOURS = {"black_box": INK, "white_box": "#0072b2", "surrogate": "#d55e00", "other": GREY}
_STYLE: dict[Any, Any] = {
    "figure.constrained_layout.use": True,
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    # A name may hold dollar signs.
    "text.parse_math": False,
    "text.usetex": False,
    # Journals refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "glassgap",
}
#: Decorates a function that draws.
styled = matplotlib.rc_context(_STYLE)
_MOST_NAMED = 12


@styled
def save(figure: Figure, folder: Path, name: str) -> Path:
    """Write a figure as SVG and PDF, the same bytes each time, and return the SVG's path."""
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        # A name in a script that the font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
        figure.set_layout_engine("none")
        figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    return folder / f"{name}.svg"


@styled
def critical_difference(ranks: pd.Series, p_values: pd.DataFrame, roles: pd.Series) -> Figure:
    figure = Figure((WIDTH, 1.3 + 0.16 * len(ranks)))
    axes = figure.subplots()
    critical_difference_diagram(
        ranks,
        p_values,
        ax=axes,
        label_fmt_left="{label} ({rank:.1f}) ",
        label_fmt_right=" ({rank:.1f}) {label}",
        color_palette={entry: COLOURS[roles[entry]] for entry in ranks.index},
        text_h_margin=0.04 * np.ptp(ranks),
        elbow_props={"linewidth": 0.8},
        marker_props={"s": 14},
        crossbar_props={"color": INK, "linewidth": 2.2},
    )
    axes.spines["top"].set_visible(True)
    axes.set_title("Mean rank (lower is better)")
    legend = [
        Line2D([], [], color=colour, marker="o", markersize=4, linewidth=0.8, label=words(role))
        for role, colour in COLOURS.items()
        if role in set(roles)
    ]
    figure.legend(handles=legend, loc="outside lower center", ncols=len(legend))
    return figure


@styled
def cost_curve(relative: pd.Series, role: str, label: str) -> Figure:
    """Draw each dataset's relative cost, sorted, against the small models of a role."""
    costs = relative.sort_values(kind="stable")
    places = np.arange(1, len(costs) + 1)
    named = len(costs) <= _MOST_NAMED
    figure = Figure((WIDTH, 3.8 if named else 3.1))
    axes = figure.subplots()
    for chosen, colour, outcome in (
        (costs < 0, COLOURS[role], f"{words(role)} ahead"),
        (costs == 0, GREY, "tied"),
        (costs > 0, INK, "black box ahead"),
    ):
        if chosen.any():
            x, y = places[chosen], costs[chosen]
            axes.vlines(x, 0, y, color=colour, linewidth=0.8, alpha=0.45)
            axes.plot(x, y, "o", color=colour, markersize=3.2, label=f"{outcome} ({len(y)})")
    axes.axhline(0, color=INK, linewidth=0.6, zorder=1)
    axes.set(xlabel="Datasets, in order of cost", ylabel=label, xlim=(0, len(costs) + 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    if named:
        shown = [_short(name) for name in costs.index]
        axes.set_xticks(places, shown, rotation=30, ha="right", rotation_mode="anchor")
    figure.legend(loc="outside upper center", ncols=3, handletextpad=0.1)
    return figure


@styled
def shortfall_boxes(groups: Mapping[str, pd.DataFrame], metric: str) -> Figure:
    """Draw the two small winners' scores less the black box's, in a panel per group of datasets."""
    figure = Figure((WIDTH, 3.2))
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    jitter = np.random.default_rng(0)
    for axes, (kind, group) in zip(panels, groups.items(), strict=True):
        for place, role in enumerate(SMALL_ROLES):
            values, colour = group[role] - group["black_box"], COLOURS[role]
            x = place + jitter.uniform(-0.17, 0.17, len(values))
            axes.plot(x, values, "o", color=colour, markersize=2.6, alpha=0.45, markeredgewidth=0)
            line = {"color": colour, "linewidth": 0.9}
            axes.boxplot(
                values,
                positions=[place],
                widths=0.55,
                showfliers=False,
                boxprops=line,
                whiskerprops=line,
                capprops=line,
                medianprops=line | {"linewidth": 1.8},
            )
        axes.axhline(0, color=INK, linewidth=0.6, linestyle="--", zorder=1)
        axes.set_xticks(range(len(SMALL_ROLES)), map(words, SMALL_ROLES))
        axes.set_title(f"{kind.capitalize()} datasets ({len(group)})")
        axes.grid(axis="y")
    panels[0].set_ylabel(f"Difference in {metric} from the best black box")
    return figure


@styled
def fidelity_scatter(table: pd.DataFrame, metric: str) -> Figure:
    figure = Figure((WIDTH, 2.8))
    labels = {"accuracy": "Test accuracy", "cost": f"Cost of explainability ({metric})"}
    for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        dots = {"color": COLOURS["surrogate"], "markersize": 4, "markeredgewidth": 0, "alpha": 0.7}
        axes.plot(table["fidelity"], table[column], "o", **dots)
        axes.set(xlabel="Fidelity to the black box", ylabel=label)
        axes.grid()
    return figure


@styled
def effect_intervals(effects: pd.DataFrame, metric: str) -> Figure:
    """Draw effects with their intervals, filled where they pass false-discovery control."""
    effects = effects.sort_values("effect")
    figure = Figure((WIDTH, 0.95 + 0.17 * len(effects)))
    axes = figure.subplots()
    places, colour = np.arange(len(effects)), COLOURS["white_box"]
    axes.hlines(places, effects["low"], effects["high"], color=colour, linewidth=1)
    fill = np.where(effects["q_value"] < ALPHA, colour, "white")
    axes.scatter(effects["effect"], places, s=20, c=fill, edgecolors=colour, zorder=3)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.set_yticks(places, effects.index)
    axes.set_xlabel(f"Change in the cost ({metric})\nper standard deviation of the property's rank")
    axes.xaxis.set_major_locator(MaxNLocator(7))
    axes.grid(axis="x")
    return figure


def _short(name: str, width: int = 22) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= width else f"{name[: width // 2]}…{name[1 - width // 2 :]}"
