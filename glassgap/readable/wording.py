"""Users' names, numbers and levels as they are printed."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from .cells import Column
from .decimals import spell
from .schema import CURRENCY, Schema

#: A list of levels that is longer than this is abridged in a test, and given in full below it.
MAX_LIST_WIDTH = 60


def printable(text: object) -> str:
    """Escape line breaks and terminal controls, so that a name cannot forge a line of a model."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def quoted(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))


def title(column: Column) -> str:
    """Give the user's label for a column, or else its name."""
    return printable(column.label or column.name)


def amount(column: Column, value: float) -> str:
    """Write one of a column's numbers in its unit, with every digit that it has."""
    schema = column.schema or Schema()
    unit, text = printable(schema.duration or schema.unit), spell(value)
    if unit == "%":
        return f"{Decimal(text).scaleb(2):f}%" if schema.share_limit else f"{text}%"
    if len(unit) == 1 and re.fullmatch(CURRENCY, unit):
        return f"-{unit}{text[1:]}" if value < 0 else f"{unit}{text}"
    return f"{text} {unit}" if unit else text


def code_names(column: Column) -> dict[float, str]:
    """Word each special code. One that stands for a word among the numbers is that word."""
    words = {code: word for word, code in column.schema.words} if column.schema else {}
    return {
        code: quoted(name or words[code])
        if code in words
        else f"code {spell(code)} {quoted(name) if name else ''}".rstrip()
        for code, name in column.special
    }


def level_items(column: Column, levels: Collection[str]) -> list[str]:
    """Name each level; three or more neighbours of an ordered category become one range."""
    items: list[str] = []
    run: list[str] = []
    for level in (*column.order, None):
        if level is not None and level in levels:
            run.append(quoted(level))
        else:
            items += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
            run = []
    return items + [quoted(level) for level in sorted(levels) if level not in column.order]


def abridged(items: Sequence[str], n_levels: int) -> str | None:
    """Shorten a list of levels that would run on; ``None`` if it fits."""
    if len(items) <= 3 or len(", ".join(items)) <= MAX_LIST_WIDTH:
        return None
    return f"{n_levels} levels ({items[0]}, {items[1]}, ...)"


def wrapped(head: str, items: Sequence[str], width: int = 96) -> Iterator[str]:
    """Print a list over several lines, breaking only between its items."""
    line = head
    for position, item in enumerate(items, 1):
        if len(line) + len(item) + 2 > width and line.strip():
            yield line
            line = "   "
        line += f" {item}{',' if position < len(items) else ''}"
    yield line


def aligned(rows: Sequence[Sequence[str]], left: Collection[int] = ()) -> list[str]:
    """Lay out a table, flush right but for the columns at the positions in ``left``."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(widths[j]) if j in left else cell.rjust(widths[j])
            for j, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def percent(share: float) -> str:
    """Write a rate, without rounding a small risk to none or a large one to certainty."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def signed(points: float) -> str:
    return f"+{spell(points)}" if points > 0 else spell(points)
