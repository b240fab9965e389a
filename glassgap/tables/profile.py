"""The profile of how a table was read, for people and for programs."""

import json
import re

import yaml

from glassgap.readable.conditions import printable
from glassgap.records import DataProfile

_FIELDS = ("name", "kind", "missing", "used", "note")
#: One long name should not push every other line's note off the screen.
_WIDEST_NAME = 40
_MOST_LINES = 100
_TEMPLATE_HEAD = """\
# What you know about the columns. Every field is optional:
#   label: Debt ratio           reason: "R12 Too much debt"
#   kind: number | category     order: [low, medium, high]    special: {-9: no record}
#   use: true | false           required: true                blank: neutral
#   direction: up | down | free bins: [50, 65, 75]
format_version: 1
columns:"""


def format_profile(profile: DataProfile, *, brief: bool = False) -> str:
    """Return a summary line, a line for each column, and the notices.

    If ``brief``, a wide table lists only the columns that have a note.
    """
    brief = brief and len(profile.columns) > _MOST_LINES
    listed = [column for column in profile.columns if column.note or not brief]
    used = sum(column.used for column in profile.columns)
    summary = f"{profile.rows:,} rows; {used:,} of {len(profile.columns):,} columns used"
    if profile.positive is not None:
        summary += f"; positive class: {profile.positive}"
    if profile.encoding:
        summary += f"; encoding: {profile.encoding}"
    rows = [("column", *_FIELDS[1:])] + [
        (printable(c.name), c.kind, f"{c.missing:,}", "yes" if c.used else "no", c.note)
        for c in listed
    ]
    width = min(_WIDEST_NAME, max(len(row[0]) for row in rows))
    lines = [summary, ""]
    lines += ["{:<{width}}  {:<8}  {:>9}  {:<4}  {}".format(*row, width=width) for row in rows]
    if unlisted := len(profile.columns) - len(listed):
        lines.append(f"... and {unlisted:,} without a note, which `glassgap inspect` lists.")
    notices = list(profile.notices)
    if any(column.suspect for column in profile.columns):
        notices.append("Name each possible leak in --drop, or in --keep if it is known in time.")
    lines += ["", *notices] if notices else []
    return "\n".join(printable(line).rstrip() for line in lines)


def profile_json(profile: DataProfile) -> str:
    """Return the profile as JSON; docs/files.md lists its fields."""
    columns = [{field: getattr(column, field) for field in _FIELDS} for column in profile.columns]
    whole: dict[str, object] = {
        "rows": profile.rows,
        "positive": profile.positive,
        "columns": columns,
    }
    whole |= {"encoding": profile.encoding, "notices": profile.notices}
    return json.dumps(whole, indent=2)


def columns_template(profile: DataProfile) -> str:
    """Return a columns file that changes nothing until it is edited. It names no level."""
    lines = [_TEMPLATE_HEAD]
    for column in profile.columns:
        if not (column.used or column.note.startswith("left out")):
            continue
        entry = f"kind: {column.kind}" if column.kind in ("number", "category") else ""
        line = f"  {_yaml_text(column.name)}: {{{entry if column.used else 'use: false'}}}"
        lines.append(f"{line}  # {printable(column.note)}" if column.note else line)
    return "\n".join([*lines, ""])


def _yaml_text(text: str) -> str:
    style = None if re.fullmatch(r"\w+( \w+)*", text) else '"'
    dumped = yaml.safe_dump(text, default_style=style, allow_unicode=True, width=10**6)
    return str(dumped.splitlines()[0])
