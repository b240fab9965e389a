"""Every option of a study, declared once. Light to import, for the command line's sake.

The options of ``glassgap run`` and the keywords of :func:`glassgap.compare` are made from these
fields, and a test holds ``MLproject`` to them.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from math import inf
from numbers import Integral
from os import fspath
from typing import Any, Literal, NamedTuple, get_args

from glassgap.errors import InputError

Metric = Literal["f1", "accuracy", "balanced_accuracy", "roc_auc"]
METRICS: tuple[Metric, ...] = get_args(Metric)
MAX_SEED = 2**31 - 1
MAX_SIZE = 50
MAX_REPEATS = 100


class CutoffRule(NamedTuple):
    """How to choose a cut-off: a fixed ``probability``, a ``cost`` ratio, or a rate to reach."""

    kind: Literal["probability", "cost", "sensitivity", "specificity", "share"]
    value: float

    def __str__(self) -> str:
        if self.kind == "probability":
            return f"{self.value:g}"
        return f"{self.kind}={self.value:g}" + ":1" * (self.kind == "cost")


class CreditScale(NamedTuple):
    """``points`` at ``odds`` to one against the event, and ``doubling`` more for twice the odds."""

    points: float
    odds: float
    doubling: float

    def __str__(self) -> str:
        return ":".join(f"{part:g}" for part in self)


def _whole(low: int, high: float = inf) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral | str):
            raise TypeError
        if not low <= int(value) <= high:
            raise ValueError
        return int(value)

    return parse


def _within(value: Any, low: float, high: float) -> float:
    if not low < float(value) < high:
        raise ValueError
    return float(value)


def _tolerance(value: Any) -> float:
    return 0.0 if float(value) == 0 else _within(value, 0, 1)


def _metric(value: Any) -> Metric:
    return METRICS[METRICS.index(value)]


def _flag(value: Any) -> bool:
    return ("false", "true").index(str(value).lower()) == 1


def _texts(values: Any) -> tuple[str, ...]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(filter(None, map(str, values if several else [values])))


def _codes(values: Any) -> tuple[str, ...]:
    if isinstance(values, Mapping):
        values = [f"{code}={name}" for code, name in values.items()]
    return _texts(values)


def _cutoff(value: Any) -> CutoffRule:
    kind, _, amount = re.sub(r"\s", "", str(value)).rpartition("=")
    if kind == "cost":
        missed, false_alarm = (_within(part, 0, inf) for part in amount.split(":"))
        return CutoffRule("cost", missed / false_alarm)
    if kind not in ("", "sensitivity", "specificity", "share"):
        raise ValueError
    return CutoffRule(kind or "probability", _within(amount, 0, 1))  # type: ignore[arg-type]


def _scale(value: Any) -> CreditScale:
    points, odds, doubling = value.split(":") if isinstance(value, str) else value
    return CreditScale(_within(points, -inf, inf), _within(odds, 0, inf), _within(doubling, 0, inf))


def _option(
    metavar: str,
    help: str,
    parse: Callable[[Any], Any] = str,
    *,
    default: Any = None,
    accepts: str = "",
    reading: bool = False,
) -> Any:
    """Declare an option. ``reading`` marks those that say how to read a user's table."""
    details = {"metavar": metavar, "help": help, "parse": parse, "reading": reading}
    return field(default=default, metadata=details | {"accepts": accepts or metavar})


def _as_given(value: Any) -> Any:
    return value


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a study, checked and normalised. None or "" leaves one at its default.

    Columns, codes and marks are held as typed: an item is one exact name, or several joined by
    commas. :mod:`glassgap.tables` resolves them against the table.

    Examples
    --------
    >>> Settings(cutoff="cost=10:2", drop="branch").cutoff
    CutoffRule(kind='cost', value=5.0)
    """

    target: str | None = _option("COLUMN", "The column to predict; a file needs it.", reading=True)
    positive: str | None = _option("LABEL", "The positive class; else the rarer.", reading=True)
    drop: tuple[str, ...] = _option(
        "COLUMNS", "Leave these columns out.", _texts, default=(), reading=True
    )
    keep: tuple[str, ...] = _option(
        "COLUMNS", "Use these columns despite a warning.", _texts, default=(), reading=True
    )
    group: str | None = _option(
        "COLUMN", "Keep the rows of a group on one side of every split.", reading=True
    )
    time: str | None = _option(
        "COLUMN", "Learn from earlier rows and test on later ones.", reading=True
    )
    weight: str | None = _option("COLUMN", "How much each row counts.", reading=True)
    segment: tuple[str, ...] = _option(
        "COLUMNS", "Report scores for each value of these.", _texts, default=(), reading=True
    )
    special: tuple[str, ...] = _option(
        "CODES",
        "Numbers that are codes: [COLUMN:]CODE[=NAME],...",
        _codes,
        default=(),
        reading=True,
    )
    missing: tuple[str, ...] = _option(
        "MARKS", "More ways to write a blank, joined by commas.", _texts, default=(), reading=True
    )
    encoding: str | None = _option("NAME", "The encoding of a text file.", reading=True)
    columns: Any = _option("FILE.yaml", "What you know about the columns.", _as_given, reading=True)
    champion: Any = _option(
        "COLUMN|URI",
        "Your own model, as the benchmark: a column of its scores, or an MLflow model.",
        _as_given,
        reading=True,
    )
    test: Any = _option("FILE", "Judge on this table, and train on all of the first.", _as_given)
    recipe: str | None = _option(
        "NAME|FILE",
        "default, quick, thorough, benchmark, paper, league or a YAML file; else benchmark for "
        "PMLB sets and default for a table.",
        fspath,
    )
    metric: Metric | None = _option(
        "|".join(METRICS),
        "What models are judged by; else f1 for PMLB sets and roc_auc for a table.",
        _metric,
        accepts=f"one of {', '.join(METRICS)}",
    )
    tolerance: float = _option(
        "GAP",
        "The largest gap that is good enough.",
        _tolerance,
        default=0.02,
        accepts="a difference of scores, from 0 to below 1, such as 0.02",
    )
    max_size: int = _option(
        "N",
        "The most variables, leaves, rules or terms of a small model.",
        _whole(1, MAX_SIZE),
        default=7,
        accepts=f"1 to {MAX_SIZE}",
    )
    cutoff: CutoffRule | None = _option(
        "RULE",
        "0.2, cost=5:1, sensitivity=0.9, specificity=0.9 or share=0.1; else the metric's best.",
        _cutoff,
        accepts="like 0.2, cost=5:1, sensitivity=0.9, specificity=0.9 or share=0.1",
    )
    scale: CreditScale | None = _option(
        "POINTS:ODDS:DOUBLING",
        "Give a points table the credit convention, such as 600:50:20, where more is safer.",
        _scale,
        accepts="points, the odds that they stand for and the points that double them: 600:50:20",
    )
    seed: int = _option(
        "N",
        "Decides the folds and every model.",
        _whole(0, MAX_SEED - MAX_REPEATS),
        default=0,
        accepts=f"0 to {MAX_SEED - MAX_REPEATS}",
    )
    repeats: int = _option(
        "N",
        "Repeat everything on this many shuffles of the rows.",
        _whole(1, MAX_REPEATS),
        default=1,
        accepts=f"1 to {MAX_REPEATS}",
    )
    properties: bool = _option(
        "BOOL",
        "Describe a table with pymfe, as is always done for PMLB sets.",
        _flag,
        default=False,
        accepts="true or false",
    )
    jobs: int = _option("N", "Workers; 0 is one a core.", _whole(0), default=0, accepts="0 or more")
    scheduler: str | None = _option("ADDRESS", "Run the tasks on this Dask cluster.")
    experiment: str | None = _option("NAME", "The MLflow experiment; else glassgap.")

    def __post_init__(self) -> None:
        for option in fields(self):
            given = getattr(self, option.name)
            try:
                unset = given is None or (isinstance(given, str) and not given)
                value = option.default if unset else option.metadata["parse"](given)
            except TypeError, ValueError:
                accepted = option.metadata["accepts"]
                raise InputError(f"{flag(option.name)} is {accepted}; got {given!r}.") from None
            object.__setattr__(self, option.name, value)
        for name in ("time", "test"):
            if self.repeats > 1 and getattr(self, name) is not None:
                raise InputError(
                    f"--repeats cannot be used with {flag(name)}, which allows only one split."
                )

    @property
    def reading_options(self) -> list[str]:
        """The names of the options on reading a table that are set."""
        return [
            option.name
            for option in fields(self)
            if option.metadata["reading"]
            and (value := getattr(self, option.name)) is not None
            and not (isinstance(value, tuple) and not value)
        ]

    @property
    def champion_column(self) -> str | None:
        """The column of scores that ``champion`` names; None if it is a model, or unset."""
        if not isinstance(self.champion, str | Integral):
            return None
        return None if re.match("(models|runs):/", str(self.champion)) else str(self.champion)


def flag(name: str) -> str:
    """Spell an option as the command line does."""
    return f"--{name.replace('_', '-')}"
