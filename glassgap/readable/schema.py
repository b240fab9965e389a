"""How one raw cell is read. Python exports embed this file, so it imports only the stdlib."""

import datetime
import math
import re
import struct
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

#: What databases, spreadsheets and statistics packages write for no value, in lower case. These
#: are missing in a column of any kind.
NO_VALUE = frozenset(
    {"", "\\n", "null", "(null)", "[null]", "<na>", "nan", "#null!", "#n/a", "#div/0!", "#value!"}
    | {"#ref!", "#name?", "#num!", "#spill!", "#calc!", "#error!"}
)
#: What is missing among numbers. Among categories, "None" and "NA" are often real levels.
NO_NUMBER = NO_VALUE | {"?", "-", "--", "\u2013", "\u2014", ".", "na", "n/a", "n.a.", "nat"}
NO_NUMBER |= {"none", "missing"}

#: One level as different file formats write it: TRUE and True, 1.0 and 1, a midnight and its date.
RESPELLINGS = {
    r"(?i)^true$": "True",
    r"(?i)^false$": "False",
    r"^(-?(?:0|[1-9][0-9]*))\.0+$": r"\1",
    r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$": r"\1",
}

#: The digits of a number with any thousands marks, by its decimal mark.
DIGITS = {
    mark: rf"(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+{lakhs})(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    for mark, other, lakhs in ((".", ",", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", ""))
}
#: A number with whatever sign and unit, by its decimal mark.
_AMOUNT = {mark: rf"[^0-9.,]{{0,6}}{DIGITS[mark]}(?:[^0-9.,]*| [^0-9 ][^ ]*)" for mark in DIGITS}
CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK"
#: A fraction of more digits than this that is also a float32 was widened from one.
PLAIN_DIGITS = 10
SECONDS = {"seconds": 1, "hours": 3600, "days": 86400}

_PARTS = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,']| (?=[0-9]))*(?:[eE][-+]?[0-9]+)?)"
    r"(?P<last>-?) ?(?P<after>[%$€£¥₹₩₽₺₪]|(?:°|[^\W\d_])[\w/°.]{0,11})?"
)
_CLOCK = re.compile(
    r"(?:(-?[0-9]+) days?,? ?)?(?:([-+]?)([0-9]+):([0-5][0-9])(?::([0-5][0-9](?:[.,][0-9]+)?))?)?"
)
_ISO_DURATION = re.compile(r"P(?:(-?\d+)D)?(?:T()(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?)?")


@dataclass(frozen=True)
class Schema:
    """How a column's cells are written, as decided once from the training table.

    Attributes
    ----------
    decimal : {".", ",", ""}
        The decimal mark, which settles cells such as ``1,234``; empty if training showed none.
    unit : str
        What may stand beside a number, such as ``$``, ``kg`` or ``%``.
    share_limit : float
        Above zero if the numbers may be shares, so that ``58%`` is 0.58. If the unit is ``%``,
        bare numbers above this are refused, since they must be percentages without their sign.
    duration : {"seconds", "hours", "days", ""}
        What a duration, or a time of day, is counted in.
    float32 : bool
        Whether training held single-precision numbers. Each stands for its shortest decimal, as
        0.6000000238418579 does for 0.6. Otherwise only numbers as plainly widened as that one do.
    widened : bool
        Whether training held such numbers in double precision, so that they stand for themselves.
    missing : tuple of str
        More ways to write a blank, in lower case.
    words : tuple of (word, code)
        Words among the numbers, in lower case, and the special code that stands for each.
    rare_words : bool
        Whether any other word is a blank, because training had words too rare to be named.
    encoding : str
        That of the training file, unless it was Unicode. A file to score is in one or the other.
    """

    decimal: Literal[".", ",", ""] = ""
    unit: str = ""
    share_limit: float = 0.0
    duration: Literal["seconds", "hours", "days", ""] = ""
    float32: bool = False
    widened: bool = False
    missing: tuple[str, ...] = ()
    words: tuple[tuple[str, float], ...] = ()
    rare_words: bool = False
    encoding: str = ""


def read_number(cell: Any, schema: Schema | None, mark: str = "") -> float:
    """Read one cell of a number column: NaN if it is missing, ValueError if it is no number.

    Without a schema, as in models of format 1, only plain numbers are read. ``mark`` is the decimal
    mark, where other cells have settled it; see `row_marks`.

    Examples
    --------
    >>> read_number("7.500 €", Schema(decimal=",", unit="€"))
    7500.0
    """
    value = parse_number(cell, schema, mark)
    if schema and schema.unit == "%" and "%" not in str(cell) and value > schema.share_limit > 0:
        raise ValueError(f"{cell!r} lacks its %")
    return value


def parse_number(cell: Any, schema: Schema | None, mark: str = "") -> float:
    """Like `read_number`, but take any bare number among percentages for a share."""
    if is_blank(cell):
        return math.nan
    try:
        if schema is None:
            blank = isinstance(cell, str) and cell.strip().lower() in NO_NUMBER
            value = math.nan if blank else float(cell)
        elif isinstance(cell, str | bytes):
            value = _from_text(plain_text(cell), schema, mark)
        elif (seconds := _typed_seconds(cell)) is not None:
            value = seconds / SECONDS[schema.duration]
        else:
            value = float(cell)
    except (TypeError, KeyError, OverflowError):
        raise ValueError(f"{cell!r} is not a number") from None
    if math.isinf(value):
        raise ValueError(f"{cell!r} is infinite")
    if schema and not schema.widened:
        plainly = value % 1 and float(f"{value:.{PLAIN_DIGITS}g}") != value
        if schema.float32 or plainly or _dtype(cell) == "float32":
            value = _shortest_float32(value)
    return math.nan if schema and value in blank_numbers(schema) else value + 0.0


def read_level(cell: Any, schema: Schema | None, levels: Sequence[str] = ()) -> str | None:
    """Read one cell of a category column; None if it is missing.

    A spelling that is not among ``levels`` becomes the only one that it resembles, if there is one.

    Examples
    --------
    >>> read_level(" NURSE", Schema(), ["clerk", "nurse"])
    'nurse'
    """
    if is_blank(cell):
        return None
    name = level_name(cell)
    if schema is None:
        return _respelt(name) or None
    if isinstance(cell, bytes):
        name = cell.decode(errors="backslashreplace").strip()
    name = _respelt(unicodedata.normalize("NFC", name))
    if name.lower() in NO_VALUE or name.lower() in schema.missing:
        return None
    return _spellings(tuple(levels))(name) if levels else name


def row_marks(row: Mapping[str, Any], schemas: Mapping[str, Schema | None]) -> dict[str, str]:
    """Settle the decimal marks for the number cells of a single row."""
    return settle_marks({name: proven_mark([cell]) for name, cell in row.items()}, schemas)


def proven_mark(cells: Iterable[Any]) -> str:
    """Return the decimal mark by which more of the cells can be read, or ""."""
    texts = {cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)}
    plain = list(map(plain_text, texts))
    points, commas = (sum(map(bool, map(re.compile(_AMOUNT[m]).fullmatch, plain))) for m in ".,")
    return "" if points == commas else "." if points > commas else ","


def settle_marks(proven: Mapping[str, str], schemas: Mapping[str, Schema | None]) -> dict[str, str]:
    """Give each number column the decimal mark of training, unless the cells prove another.

    A column's own cells come first. Then a change that other columns prove holds for it too.
    """
    usual = {name: schema.decimal for name, schema in schemas.items() if schema}
    changed = {
        proven[name] for name, mark in usual.items() if mark and proven[name] not in ("", mark)
    }
    shown = changed or {proven[name] for name in usual} - {""}
    common = min(shown) if len(shown) == 1 else ""
    return {
        name: proven[name] or (common if changed or not mark else "") or mark
        for name, mark in usual.items()
    }


def is_blank(cell: Any) -> bool:
    """Recognise None and the NaN, NA and NaT of numpy and pandas."""
    return cell is None or (not isinstance(cell, str) and str(cell) in _NULLS)


_NULLS = frozenset({"nan", "NaN", "<NA>", "NaT"})


def level_name(value: object) -> str:
    """Spell a category so that 3, 3.0 and " 3" are one level."""
    is_float = isinstance(value, float) or _dtype(value).startswith("float")
    if is_float and (number := float(value)).is_integer():  # type: ignore[arg-type]
        return str(int(number))
    return str(value).strip()


def level_key(name: str) -> str:
    """Reduce a level to what survives a change of case, of locale, or a trip through a sheet."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
    if re.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?", key):
        whole, _, decimals = key.replace(",", ".").partition(".")
        return f"{whole.lstrip('0') or 0}.{decimals.rstrip('0')}"
    # pandas writes bytes to a CSV as b'...'.
    return {"true": "1.", "false": "0."}.get(key) or re.sub(r"^b'(.*)'$", r"\1", key)


@lru_cache(maxsize=2**14, typed=True)
def name_key(name: object) -> str:
    """Spell a column's name without regard to case, spacing, underscores or Unicode form."""
    # A tuple taken from a pandas MultiIndex prints its numbers as np.int64(2).
    text = re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", str(name))
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").split())


def find_names(name: str, names: Iterable[Any]) -> list[Any]:
    """Return those of ``names`` that are this one or, failing that, differ only by `name_key`."""
    names = list(names)
    exact = [other for other in names if str(other).strip() == name.strip()]
    exact = [other for other in exact if str(other) == name] or exact
    return exact or [other for other in names if name_key(other) == name_key(name)]


def plain_text(cell: str | bytes) -> str:
    """Strip a cell, and replace typographic spaces, digits, minus signs and apostrophes."""
    text = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2019", "'")
        # Before a digit, this letter is the pound sign of a Windows file taken for Polish.
        text = re.sub("Ł(?=[0-9])", "£", text)
    return text.strip()


def split_amount(text: str) -> tuple[str, str, str] | None:
    """Split ``($1,200.50)`` into its sign, digits and unit; None if it is not written so."""
    bracketed = re.fullmatch(r"([^0-9(]{0,4})\((.*)\)([^0-9)]{0,4})", text)
    parts = _PARTS.fullmatch("".join(bracketed.groups()).strip() if bracketed else text)
    if not parts or (parts["before"] and parts["after"]):
        return None
    signs = parts["sign"] + parts["inner"] + parts["last"] + "-" * bool(bracketed)
    if len(signs) > 1:
        return None
    return signs, parts["digits"], parts["before"] or parts["after"] or ""


def unit_key(unit: str) -> str:
    """Spell a unit so that "1 Year" and "2 years" share it."""
    return unit.casefold().removesuffix("s") if len(unit) > 2 else unit.casefold()


def written_seconds(text: str) -> float | None:
    """Read ``00:04:23``, ``2 days 01:30:00`` or ``PT4M23S``; None if it is no duration."""
    match = _CLOCK.fullmatch(text) or _ISO_DURATION.fullmatch(text)
    if not match or not any(match.groups()):
        return None
    days, sign, *clock = match.groups()
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in clock)
    within_day = (hours * 3600 + minutes * 60 + seconds) * (-1 if sign == "-" else 1)
    return round(int(days or 0) * 86400 + within_day, 6)


@lru_cache(maxsize=1024)
def blank_numbers(schema: Schema) -> tuple[float, ...]:
    """Return the missing marks that are numbers, such as -999, however a file spells them."""
    return tuple(float(m) for m in schema.missing if re.fullmatch(r"[-+]?\d+\.?\d*", m))


def _from_text(text: str, schema: Schema, mark: str) -> float:
    word = text.lower()
    if word in NO_NUMBER or word in schema.missing:
        return math.nan
    for known, code in schema.words:
        if word == known:
            return code
    if word in ("true", "false"):
        return float(word == "true")
    if schema.duration and (seconds := written_seconds(text)) is not None:
        return seconds / SECONDS[schema.duration]
    if (parts := split_amount(text)) is None:
        if schema.rare_words and word.lstrip("+-") not in ("inf", "infinity"):
            return math.nan
        raise ValueError(f"{text!r} is not a number")
    sign, digits, unit = parts
    # A spreadsheet shows a currency or a percent sign that its cells do not hold.
    shown = re.fullmatch(CURRENCY, unit) or (unit == "%" and schema.share_limit)
    if unit and unit_key(unit) != unit_key(schema.unit) and (schema.unit or not shown):
        raise ValueError(f"{text!r} is in another unit")
    value = _from_digits(digits, mark, schema.decimal)
    if unit == "%" and schema.share_limit:
        # Dividing by 100 would not always give the float that a spreadsheet holds.
        mantissa, _, exponent = value.lower().partition("e")
        value = f"{mantissa}e{int(exponent or 0) - 2}"
    return float(sign + value)


def _from_digits(digits: str, mark: str, usual: str) -> str:
    readings = {
        each: re.sub(rf"[^-+0-9eE{each}]", "", digits).replace(",", ".")
        for each in mark or ".,"
        if re.fullmatch(DIGITS[each], digits)
    }
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if readings and (usual or "," not in digits):
        return readings[usual or "."]
    raise ValueError(f"The marks in {digits!r} could stand for decimals or for thousands")


def _typed_seconds(cell: Any) -> float | None:
    if _dtype(cell).startswith("timedelta"):
        cell = cell.astype("timedelta64[us]").item()
    if isinstance(cell, datetime.time):
        return written_seconds(cell.replace(tzinfo=None).isoformat())
    return round(cell.total_seconds(), 6) if isinstance(cell, datetime.timedelta) else None


def _shortest_float32(value: float) -> float:
    def narrowed(number: float) -> float:
        return struct.unpack("f", struct.pack("f", number))[0]

    if not abs(value) < 3e38 or narrowed(value) != value:
        return value
    shorter = (float(f"{value:.{digits}g}") for digits in range(6, 10))
    return next(number for number in shorter if narrowed(number) == value)


def _dtype(cell: object) -> str:
    return str(getattr(cell, "dtype", ""))


_RESPELL = [(re.compile(pattern).sub, spelling) for pattern, spelling in RESPELLINGS.items()]


def _respelt(name: str) -> str:
    for replace, spelling in _RESPELL:
        name = replace(spelling, name)
    return name


@lru_cache(maxsize=256)
def _spellings(levels: tuple[str, ...]) -> Any:
    known = set(levels)
    by_key: dict[str, list[str]] = {}
    for level in levels:
        by_key.setdefault(level_key(level), []).append(level)

    def spell(name: str) -> str:
        alike = [] if name in known else by_key.get(level_key(name), [])
        return alike[0] if len(alike) == 1 else name

    return spell
