"""The account of how a table was read, for people and for programs."""

from __future__ import annotations

import json

from glassgap.readable.conditions import printable
from glassgap.records import DataProfile

_FIELDS = ("name", "kind", "missing", "used", "note")
#: One long name should not push every other line's note off the screen.
_WIDEST_NAME = 40


def format_profile(account: DataProfile) -> str:
    """Return a summary line, a line for each column, and the notices."""
    used = sum(column.used for column in account.columns)
    summary = f"{account.rows:,} rows; {used:,} of {len(account.columns):,} columns used"
    if account.positive is not None:
        summary += f"; positive class: {account.positive}"
    rows = [("column", *_FIELDS[1:])] + [
        (printable(c.name), c.kind, f"{c.missing:,}", "yes" if c.used else "no", c.note)
        for c in account.columns
    ]
    width = min(_WIDEST_NAME, max(len(row[0]) for row in rows))
    lines = [summary, ""]
    lines += ["{:<{width}}  {:<8}  {:>9}  {:<4}  {}".format(*row, width=width) for row in rows]
    notices = list(account.notices)
    if any(column.suspect for column in account.columns):
        notices.append("Name each possible leak in --drop, or in --keep if it is known in time.")
    lines += ["", *notices] if notices else []
    return "\n".join(printable(line).rstrip() for line in lines)


def profile_json(account: DataProfile) -> str:
    """Return ``{"rows", "positive", "columns": [{"name", "kind", "missing", "used", "note"}]}``."""
    columns = [{field: getattr(column, field) for field in _FIELDS} for column in account.columns]
    whole = {"rows": account.rows, "positive": account.positive, "columns": columns}
    return json.dumps(whole, indent=2)
