"""Numbers as people write them: decimal commas, thousands marks, units and words for "none"."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glassgap.errors import InputError
from glassgap.readable.cells import NO_NUMBER, Floats, Mask
from glassgap.tables.sheet import Sheet

#: A number, by its decimal mark.
_WRITTEN = {
    mark: rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+]?\d+)?"
    for mark, other in (".,", ",.")
}
_UNITS = "%$€£¥"
_USUAL_BLANKS = pa.array([case(word) for word in NO_NUMBER for case in (str.lower, str.upper)])
_PROBE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers.

    Attributes
    ----------
    values : ndarray
        NaN where a cell is missing or stray.
    stray : ndarray
        Marks the cells that are neither a finite number nor a way to say that there is none.
    doubtful : ndarray
        Marks the cells, such as ``1,234``, that nothing in the table tells how to read.
    """

    values: Floats
    stray: Mask
    doubtful: Mask
    note: str = ""

    @classmethod
    def plain(cls, values: Floats) -> Numbers:
        infinite = np.isinf(values)
        # Adding zero turns -0.0 into 0.0, so that equal numbers hash alike.
        return cls(np.where(infinite, np.nan, values + 0.0), infinite, np.zeros_like(infinite))


class NumberReader:
    """Reads the columns of one sheet, so that one can settle what another leaves open."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def read(self, name: str) -> Numbers:
        cells = self._sheet.frame[name]
        if cells.dtype.kind in "iuf":
            return Numbers.plain(cells.to_numpy(dtype=float, na_value=np.nan))
        cells = cells.astype("str")
        if self._mark == "." or (self._mark is None and self._sheet.separator != ";"):
            text = pa.array(cells)
            bare = pc.if_else(pc.is_in(text, _USUAL_BLANKS), None, text)
            try:
                # Arrow is slow to fail, so a few cells go first.
                bare[:_PROBE_ROWS].cast(pa.float64())
                return Numbers.plain(np.asarray(bare.cast(pa.float64())))
            except pa.ArrowInvalid:
                pass
        return self._written(cells)

    def checked(self, name: str, numbers: Numbers, fix: str) -> Floats:
        """Return the values, or refuse at the first cell that is not clearly a number."""
        if numbers.stray.any():
            count = np.count_nonzero(numbers.stray)
            more = f", nor are {count - 1:,} more of its cells" if count > 1 else ""
            raise InputError(
                f"{self._sheet.first(name, numbers.stray)}, which is not a finite number{more}. "
                f"{fix}"
            )
        if numbers.doubtful.any():
            raise InputError(
                f"{self._sheet.first(name, numbers.doubtful)}, whose mark could stand for decimals "
                "or for thousands. Write the column without thousands marks, or with more or "
                "fewer than three decimals."
            )
        return numbers.values

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark that the first rows show beyond doubt, if they show just one."""
        head = self._sheet.frame.head(_PROBE_ROWS)
        texts = [cells for _, cells in head.items() if cells.dtype == "str"]
        if not texts:
            return None
        text = pd.concat(texts)
        point, comma = (text.str.fullmatch(_WRITTEN[mark]) for mark in ".,")
        shown = [m for m, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()]
        return shown[0] if len(shown) == 1 else None

    def _written(self, cells: pd.Series) -> Numbers:
        positions, distinct = pd.factorize(cells)
        text, unit = _undressed(pd.Series(distinct))
        fits = {mark: text.str.fullmatch(pattern) for mark, pattern in _WRITTEN.items()}
        marked = fits["."] & fits[","] & text.str.contains("[.,]")
        mark = max(fits, key=lambda candidate: fits[candidate].sum())
        doubtful = np.zeros(len(text), dtype=bool)
        if fits["."].sum() == fits[","].sum() and marked.any():
            settled = self._mark or self._custom(text[marked], (fits["."] & ~marked).any())
            mark, doubtful = settled or mark, marked.to_numpy() & (settled is None)
        digits = text.where(fits[mark]).str.replace(rf"[^-+\deE{mark}]", "", regex=True)
        values = np.asarray(pa.array(digits.str.replace(",", ".")).cast(pa.float64())) + 0.0
        values[np.isinf(values)] = np.nan
        stray = np.isnan(values) & ~text.str.lower().isin(NO_NUMBER).to_numpy()
        grouped = text[fits[mark]].str.contains("," if mark == "." else ".", regex=False).any()
        notes = {
            "decimal commas": mark == "," and text.str.contains(",").any(),
            "thousands marks": grouped,
            f"in {unit}": unit,
        }
        return Numbers(
            np.append(values, np.nan)[positions],
            np.append(stray, False)[positions],
            np.append(doubtful, False)[positions],
            ", ".join(note for note, applies in notes.items() if applies),
        )

    def _custom(self, marked: pd.Series, among_whole_numbers: bool) -> str | None:
        """Go by the separator: semicolons are the custom where the comma marks decimals."""
        commas = marked.str.contains(",").any()
        if self._sheet.separator == ";":
            return None if among_whole_numbers else "," if commas else "."
        return None if commas and self._sheet.separator != "," else "."


def _undressed(text: pd.Series) -> tuple[pd.Series, str]:
    """Remove the unit that all amounts share, and put every minus sign first."""
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
    amounts = text[text.str.contains("[1-9]")]
    candidates = (unit for unit in _UNITS if unit in "".join(amounts.head(1)))
    unit = next((unit for unit in candidates if amounts.str.contains(unit, regex=False).all()), "")
    if unit:
        text = text.str.replace(f" ?[{unit}] ?", "", regex=True)
    if text.str.endswith((")", "-")).any():
        for negative in (r"^\(([\d., ]+)\)$", r"^([\d., ]+)-$"):
            text = text.str.replace(negative, r"-\1", regex=True)
    return text, unit
