"""What one question yields, for the page and for the scripts alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
lazy from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure, saved as ``figures/<name>.svg`` and ``.pdf``."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True, eq=False)
class Table:
    """A table, saved in full precision as ``tables/<name>.csv``. Its index is not shown.

    Attributes
    ----------
    formats : mapping
        A format specification such as ``".1%"`` by column, for the page. Other columns of floats
        get three decimals, and a missing value is a dash.
    folded : bool
        Whether the page shows it only on a click.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    folded: bool = False


@dataclass(frozen=True, eq=False)
class Section:
    """The answer to one question. All of its text is plain text.

    Attributes
    ----------
    findings : sequence of str
        Sentences computed from the numbers. The first is the headline, which opens the page.
    notes : sequence of str
        Cautions, and what was left out and why.
    """

    title: str
    findings: Sequence[str]
    figures: Sequence[Chart] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()


def joined(parts: Sequence[Section]) -> Section:
    """Run several sections together, under the title of the first."""
    return Section(
        parts[0].title,
        [finding for part in parts for finding in part.findings],
        [figure for part in parts for figure in part.figures],
        [table for part in parts for table in part.tables],
        [note for part in parts for note in part.notes],
    )
