"""The table options, as typed, resolved against a sheet's columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import combinations

from glassgap.errors import InputError
from glassgap.settings import Settings
from glassgap.tables.sheet import Sheet, listed

_SPECIAL = re.compile(r"(?:(.+?):)??\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(?:=(.*))?")


@dataclass(frozen=True)
class Choices:
    """Columns by their names in the sheet.

    Attributes
    ----------
    special : dict
        Each code's name, by column; the codes for any column are under None.
    """

    target: str
    group: str | None
    time: str | None
    drop: frozenset[str]
    keep: frozenset[str]
    special: dict[str | None, dict[float, str]]

    @classmethod
    def of(cls, options: Settings, sheet: Sheet) -> Choices:
        """Resolve the options, and refuse unknown columns and options that contradict another."""
        if options.target is None:
            raise InputError(
                f"Name the column to predict with --target. The table has {listed(sheet.frame)}."
            )
        target = sheet.find(options.target, "--target")
        group = sheet.find(options.group, "--group") if options.group else None
        time = sheet.find(options.time, "--time") if options.time else None
        drop = frozenset(_columns(options.drop, sheet, "--drop"))
        keep = frozenset(_columns(options.keep, sheet, "--keep"))
        named: dict[str, Set[str | None]] = {"target": {target}, "group": {group}, "time": {time}}
        named |= {"drop": drop, "keep": keep}
        for one, other in combinations(named, 2):
            both = (named[one] & named[other]) - {None}
            if both and (one == "target" or other == "keep"):
                raise InputError(
                    f"--{one} and --{other} both name {listed(both)}. Take it out of one of them."
                )
        return cls(target, group, time, drop, keep, _special(options.special, sheet))

    def excuse(self, name: str) -> str:
        """Say which option keeps a column from the models, or return ""."""
        roles = {self.time: "orders the rows", self.group: "groups the rows"}
        return roles.get(name, "left out by --drop" if name in self.drop else "")


def _columns(items: tuple[str, ...], sheet: Sheet, option: str) -> Iterator[str]:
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
