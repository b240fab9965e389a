"""The reading options, as typed, resolved against a sheet's columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from glassgap.errors import InputError
from glassgap.readable.decimals import spell
from glassgap.settings import Settings
from glassgap.tables.columns_file import UNSTATED, StatedColumn, content_hash, read_columns_file
from glassgap.tables.sheet import Sheet, listed

_SPECIAL = re.compile(r"(?:(.+?):)??\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(?:=(.*))?")


#: Why a column with one of these jobs is no feature.
_JOBS = {
    "group": "groups the rows",
    "time": "orders the rows",
    "weight": "weights the rows",
    "champion": "the champion's scores",
}


@dataclass(frozen=True)
class Roles:
    """What the options say of each column, by its name in the sheet.

    Attributes
    ----------
    jobs : dict
        The column of ``group``, ``time``, ``weight`` and ``champion``, for those that are set.
    special : dict
        Each code's name, by column; the codes for any column are under None.
    missing : tuple of str
        The marks of ``--missing``, in lower case.
    stated : dict
        The entries of the columns file.
    """

    target: str | None = None
    jobs: dict[str, str] = field(default_factory=dict)
    segments: tuple[str, ...] = ()
    drop: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()
    special: dict[str | None, dict[float, str]] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    stated: dict[str, StatedColumn] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings, sheet: Sheet) -> Roles:
        """Resolve the options, and refuse unknown columns and options that contradict another."""
        roles = cls(
            target=sheet.find(settings.target, "--target") if settings.target else None,
            jobs={job: sheet.find(name, f"--{job}") for job, name in job_columns(settings).items()},
            segments=named_columns(settings.segment, sheet, "--segment"),
            drop=frozenset(named_columns(settings.drop, sheet, "--drop")),
            keep=frozenset(named_columns(settings.keep, sheet, "--keep")),
            special=_special(settings.special, sheet),
            missing=missing_marks(settings),
            stated=read_columns_file(settings.columns, sheet),
        )
        roles._refuse_contradictions()
        return roles

    def _refuse_contradictions(self) -> None:
        stated = self.stated.items()
        out = {f"--{job}": {name} for job, name in self.jobs.items()}
        out["--drop"] = set(self.drop)
        out["`use: false`"] = {name for name, entry in stated if entry.use is False}
        used = {"--keep": set(self.keep), "`use: true`": {n for n, entry in stated if entry.use}}
        used["`required`"] = {name for name, entry in stated if entry.required}
        others = {"--segment": set(self.segments)} | out | used
        target = {"--target": {self.target} if self.target else set()}
        pairs = [*product(target.items(), others.items()), *product(out.items(), used.items())]
        for (one, these), (other, those) in pairs:
            if both := sorted(these & those):
                raise InputError(
                    f"{one} and {other} both name {listed(both)}. Take it out of one of them."
                )

    def entry(self, name: str) -> StatedColumn:
        return self.stated.get(name, UNSTATED)

    def kept(self, name: str) -> bool:
        """Say whether the user has ruled that a column is to be used, whatever the guards find."""
        return name in self.keep or self.entry(name).use is True

    def exclusion_reason(self, name: str) -> str:
        """Say which option keeps a column from the models, or return ""."""
        reasons = [_JOBS[job] for job, column in self.jobs.items() if column == name]
        if name in self.segments and not (self.kept(name) or self.entry(name).required):
            reasons.append("a segment; --keep would also use it")
        if name in self.drop:
            reasons.append("left out by --drop")
        if self.entry(name).use is False:
            reasons.append("left out by the columns file")
        return reasons[0] if reasons else ""

    def canonical(self) -> dict[str, Any]:
        """Return what is set as plain data, which is the same however it was typed."""
        special = [
            f"{'' if column is None else column + ':'}{spell(code)}={name}"
            for column, codes in self.special.items()
            for code, name in codes.items()
        ]
        lists = {"segment": self.segments, "drop": self.drop, "keep": self.keep}
        lists |= {"special": tuple(special), "missing": self.missing}
        options = {"target": self.target, **self.jobs, "columns": content_hash(self.stated)}
        everything = options | {option: sorted(names) for option, names in lists.items()}
        return {option: value for option, value in everything.items() if value}


def job_columns(settings: Settings) -> dict[str, str]:
    """Return the columns, as typed, that group, order, weight or score the rows."""
    names = (settings.group, settings.time, settings.weight, settings.champion_column)
    return {job: name for job, name in zip(_JOBS, names, strict=True) if name}


def missing_marks(settings: Settings) -> tuple[str, ...]:
    marks = {mark.strip().lower() for item in settings.missing for mark in item.split(",")}
    return tuple(sorted(marks - {""}))


def named_columns(items: Iterable[str], sheet: Sheet, option: str) -> tuple[str, ...]:
    """Return the columns that an option lists, each once, in the order given."""
    return tuple(dict.fromkeys(_columns(items, sheet, option)))


def _columns(items: Iterable[str], sheet: Sheet, option: str) -> Iterator[str]:
    """Split at commas, but not at those within a column's name."""
    for item in items:
        parts = item.split(",")
        while parts:
            lengths = range(len(parts), 1, -1)
            taken = next((n for n in lengths if sheet.lookup(",".join(parts[:n]))), 1)
            name, parts = ",".join(parts[:taken]).strip(), parts[taken:]
            if name:
                yield sheet.find(name, option)


def _special(items: tuple[str, ...], sheet: Sheet) -> dict[str | None, dict[float, str]]:
    codes: dict[str | None, dict[float, str]] = {}
    for item in items:
        pending: list[str] = []
        for part in filter(str.strip, item.split(",")):
            pending.append(part)
            if match := _SPECIAL.fullmatch(",".join(pending)):
                column = sheet.find(match[1].strip(), "--special") if match[1] else None
                codes.setdefault(column, {})[float(match[2])] = (match[3] or "").strip()
                pending = []
        if pending:
            raise InputError(
                f"--special cannot read {','.join(pending)!r}. Write [COLUMN:]CODE[=NAME] with a "
                "number as the code and no comma in the name, such as 'income:-9=no record'."
            )
    return codes
