"""PMML expressions that read raw cells as a column's schema does.

Evaluators differ over an empty constant, and some work out both sides of an ``if``. So nothing
here is empty, and no function is given a blank.
"""

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from ..cells import Column
from ..model import Model
from ..schema import DIGITS, Schema, blank_numbers
from .pmml_elements import call, constant, element, first_of
from .spellings import blank_words, level_spellings, number_words, units, widened

_PLAIN = r"[0-9]+([.][0-9]*)?(e[-+]?[0-9]+)?|[.][0-9]+"
#: With a decimal comma this is a thousand as text, but not if it was passed as a number.
_AMBIGUOUS = r"^[-+]?[1-9][0-9]{0,2}[.][0-9]{3}$"
#: Stands in for a blank cell; it is a blank word in every column that is read as text.
_BLANK = "nan"

_Branches = list[tuple[Element, object]]


def is_text(column: Column) -> bool:
    """Tell whether a column is passed as text: a category, or numbers that may not be plain.

    A flag is among them, since tables often hold it as true and false.
    """
    s = column.schema or Schema()
    written = s.unit or s.duration or s.words or s.rare_words or s.share_limit or s.decimal == ","
    return column.kind == "category" or column.flag or bool(written)


def reading(
    model: Model, column: Column, name: Callable[[str], str]
) -> Iterator[tuple[str, str, Element]]:
    """Yield the name, type and expression of each field. The last is the cell, and has no name."""
    raw = element("FieldRef", field=column.name)
    if column.kind == "category":
        yield "", "string", _level(model, column, raw)
        return
    blanks: _Branches = []
    amount = raw
    if is_text(column):
        names = [name(f"{step} of {column.name}") for step in ("word", "digits", "amount")]
        word, digits, amount = (element("FieldRef", field=each) for each in names)
        text = call("lowercase", call("trimBlanks", raw))
        yield names[0], "string", first_of([(t, _BLANK) for t, _ in _if_empty(raw)], text)
        yield names[1], "string", _digits(column, word)
        yield names[2], "double", digits
        blanks, amount = _special(column, word, amount)
    exact = [(call("equal", amount, wide), x) for wide, x in widened(model, column).items()]
    yield "", "double", first_of([(call("isMissing", raw), None), *blanks, *exact], amount)


def _if_empty(raw: Element) -> _Branches:
    length = call("stringLength", call("trimBlanks", raw))
    return [(call("isMissing", raw), None), (call("equal", length, 0), None)]


def _level(model: Model, column: Column, raw: Element) -> Element:
    text = call("trimBlanks", raw)
    word, branches = call("lowercase", text), _if_empty(raw)
    if blanks := list(filter(None, blank_words(column))):
        branches.append((call("isIn", word, *blanks), None))
    for level, spellings in level_spellings(model, column).items():
        for value, texts in ((word, spellings.any_case), (text, spellings.exact)):
            if texts:
                branches.append((call("isIn", value, *texts), level))
    return first_of(branches, text)


def _words(column: Column, word: Element) -> _Branches:
    """Pair each test for a cell that has no digits to read with the value of that cell."""
    found: _Branches = [(call("isIn", word, *filter(None, blank_words(column))), None)]
    found += [(call("equal", word, text), code) for text, code in number_words(column).items()]
    if column.schema and column.schema.rare_words:
        wordy = call("matches", word, "^([^0-9]*|[<>].*)$")
        found.append((call("and", wordy, call("not", call("matches", word, "inf(inity)?$"))), None))
    return found


def _digits(column: Column, word: Element) -> Element:
    """Reduce a cell to a plain number, or to "0" if it is a word; fail if it is neither."""
    schema = column.schema or Schema()
    mark = schema.decimal or "."
    unit = "|".join(re.sub(r"([\\|.?*+(){}$^\[\]])", r"\\\1", u) for u in units(column)) or " "
    bare = call("trimBlanks", _without(call("replace", word, "[\u00a0\u202f]", " "), unit))
    # XML Schema's patterns have no (?:...).
    usual = DIGITS[mark].replace("(?:", "(") if schema.decimal else _PLAIN
    plain = call("replace", _without(bare, f"[^-+0-9e{mark}]"), ",", ".")
    is_usual, is_plain = (call("matches", bare, f"^[-+]?({form})$") for form in (usual, _PLAIN))
    digits = call("if", is_usual, plain, bare)
    valid = call("or", is_usual, is_plain)
    if mark == ",":
        valid = call("and", valid, call("not", call("matches", word, _AMBIGUOUS)))
    if schema.share_limit:
        digits = call("if", call("matches", word, "%"), call("concat", digits, "e-2"), digits)
    wordy = [(test, "0") for test, _ in _words(column, word)]
    readable = call("or", valid, *(test for test, _ in wordy))
    return _or_fail(first_of([*wordy, (call("not", valid), "0")], digits), readable, word)


def _special(column: Column, word: Element, amount: Element) -> tuple[_Branches, Element]:
    schema = column.schema or Schema()
    branches = _words(column, word)
    branches += [(call("equal", amount, x), None) for x in blank_numbers(schema)]
    if schema.unit == "%":
        fine = [call("matches", word, "%"), call("lessOrEqual", amount, float(schema.share_limit))]
        fine += [call("equal", amount, x) for x in (*column.codes, *blank_numbers(schema))]
        checked = _or_fail(constant("0"), call("or", *fine), word)
        branches.append((call("notEqual", checked, "0"), None))
    return branches, amount


def _without(text: Element, pattern: str) -> Element:
    return call("replace", text, f"()({pattern})", "$1")


def _or_fail(text: Element, fine: Element, word: Element) -> Element:
    """Pass text through, or stop. PMML cannot raise an error, but a malformed pattern does."""
    complaint = call("concat", "(Unreadable number: ", _without(word, "[^a-z0-9 .,%-]"))
    return call("replace", text, call("if", fine, "#", complaint), "#")
