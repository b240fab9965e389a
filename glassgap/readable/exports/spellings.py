"""What a cell may look like, listed for targets that cannot run the schema's own code."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..cells import Column
from ..conditions import Categories, Interval
from ..decimals import spell
from ..model import Model
from ..schema import NO_NUMBER, NO_VALUE, Schema, parse_number, read_level, unit_key
from ..wording import quoted

_TRUE, _FALSE = ("true", "1", "1.0"), ("false", "0", "0.0")
#: Levels that a loader may store as booleans, and how a database then prints them.
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1"), _TRUE)
_BOOLEANS |= dict.fromkeys(("false", "f", "no", "n", "0"), _FALSE)


class Spellings(NamedTuple):
    """The trimmed texts that stand for one level, besides the level itself.

    Attributes
    ----------
    any_case : list of str
        In lower case.
    exact : list of str
        Those that mean something else in another case.
    typed : list of str
        Those that stand for it only where the cell is stored as a number or a boolean.
    """

    any_case: list[str]
    exact: list[str]
    typed: list[str]


def level_spellings(model: Model, column: Column) -> dict[str, Spellings]:
    """List the spellings of each level that the model tests, as ``read_level`` confirms them."""
    tests = [c for c in model.conditions if isinstance(c, Categories) and c.column == column]
    tested = sorted({level for test in tests for level in test.levels})
    known = {*tested, *column.levels}

    def read(text: str) -> str | None:
        return read_level(text, column.schema, column.levels)

    found = {}
    for level in tested:
        stored = list(_BOOLEANS.get(level.lower(), ()))
        written = [level, unicodedata.normalize("NFD", level)]
        if re.fullmatch(r"[+-]?[0-9]*[.,]?[0-9]+", level):
            number = float(level.replace(",", "."))
            stored += [spell(number), repr(number)]
            written += [f"{number:.2f}", spell(number).replace(".", ",")]
        elif re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", level):
            written.append(f"{level} 00:00:00")
        right = {text for text in (*written, *stored) if read(text) == level}
        caseless = {text for text in right if all(read(v) == level for v in _cases(text))}
        # Text without letters has one case, so the level itself needs no listing.
        any_case = {text for text in caseless if text != level or len(_cases(text)) > 1}
        typed = {text for text in stored if text not in right and read(text) not in known}
        found[level] = Spellings(
            lowered(any_case), sorted(right - caseless - {level}), sorted(typed)
        )
    return found


def blank_words(column: Column) -> list[str]:
    """List the trimmed texts, in lower case, that are a blank in a column."""
    marks = column.schema.missing if column.schema else ()
    if column.kind == "number":
        return lowered({*NO_NUMBER, "-nan", *marks})
    return lowered({*NO_VALUE, *marks}) if column.schema else [""]


def number_words(column: Column) -> dict[str, float]:
    """Map the words that stand for a number, in lower case."""
    words = {"true": 1.0, "false": 0.0} | dict(column.schema.words if column.schema else ())
    return {text: float(code) for word, code in words.items() for text in lowered([word])}


def widened(model: Model, column: Column) -> dict[float, float]:
    """Map the widened single-precision numbers that matter to the decimals that they stand for.

    Only the one nearest to a threshold or a code can fall on the other side of it.
    """
    if not column.schema:
        return {}
    tests = [c for c in model.conditions if isinstance(c, Interval) and c.column == column]
    edges = {*column.codes, *(x for test in tests for x in (test.low, test.high))}
    wide = sorted(float(np.float32(x)) for x in edges if abs(x) < 3e38)
    return {x: meant for x in wide if abs((meant := parse_number(x, column.schema)) - x) > 0}


def readable_forms(column: Column) -> str:
    """Say which raw forms of a number column SQL and PMML read, for their headers."""
    schema = column.schema or Schema()
    forms = [{".": "1,234.5", ",": "1.234,5", "": "1234.5"}[schema.decimal]]
    if schema.duration:
        return f"takes numbers of {schema.duration}, and cannot read a duration such as 01:30:00"
    if schema.unit == "%":
        return f"takes 58% or a share up to {spell(schema.share_limit)}, such as 0.58"
    if schema.unit:
        forms.append(f"with or without {quoted(schema.unit)}; no other unit, and no brackets")
    return f"takes text written like {', '.join(forms)}"


def units(column: Column) -> list[str]:
    """List what may stand beside a column's numbers, in lower case and longest first."""
    schema = column.schema or Schema()
    found = ["%"] if schema.share_limit else []
    if unit := schema.unit:
        found += [unit, f"{unit_key(unit)}s", unit_key(unit)] if len(unit) > 2 else [unit]
    return sorted(lowered(found), key=len, reverse=True)


def lowered(texts: Iterable[str]) -> list[str]:
    """List what LOWER may make of texts in any case; SQLite's changes only ASCII letters."""
    forms = {form for text in texts for form in _cases(text)}
    return sorted({f.lower() for f in forms} | {f.encode().lower().decode() for f in forms})


def _cases(text: str) -> set[str]:
    return {text, text.lower(), text.upper(), text.title(), text.capitalize()}
