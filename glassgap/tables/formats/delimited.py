"""CSV, TSV and their kin. Arrow reads the records; the ``csv`` module says on which line one is."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from glassgap.errors import InputError
from glassgap.tables.formats.header import HEAD_ROWS, Row, find_header, skipped
from glassgap.tables.formats.hints import Hints
from glassgap.tables.formats.text import decode
from glassgap.tables.limits import LIMITS, check_limit, check_shape
from glassgap.tables.sheet import Sheet

SEPARATORS = ",;\t|"
_QUOTED = '"[^"]*(?:""[^"]*)*"'

csv.field_size_limit(max(csv.field_size_limit(), LIMITS["bytes"]))


def read_delimited(content: bytes, hints: Hints) -> Sheet:
    """Read every cell as text, under the header that holds the wanted names."""
    wanted = hints.wanted
    line_ends = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    check_limit("rows", line_ends - HEAD_ROWS)
    text, encoding = decode(content, hints)
    separator = _separator(text, wanted)
    if separator == " ":
        text = re.sub(rf"(?m)({_QUOTED})|^ +| +$|( ) +", r"\1\2", text)
    elif '"' in text and (f'{separator} "' in text or f'" {separator}' in text):
        # Arrow takes a quote for a quote only when no space comes before it.
        text = re.sub(rf"(?<![^{separator}\n]) *({_QUOTED}) *", r"\1", text)
    head = list(_head(text, separator))
    header = find_header(head, wanted, "line")
    above = list(islice(_lines(text), header.number + "".join(header.cells).count("\n")))
    has_quotes = text.find('"', sum(map(len, above))) >= 0
    quotes_text = has_quotes and above[-1].count('"') >= 2 * len(header.cells)
    body = pa.py_buffer(text.encode()).slice(len("".join(above).encode()))
    names = _names(header, head[head.index(header) + 1 :], quotes_text)
    check_shape(0, len(names))

    def records(strict: bool = False) -> Iterator[Row]:
        for row in _rows(text, separator, header.number, strict):
            if row.number > header.number and len(row.cells) == len(names):
                yield row
            elif row.number > header.number and row.filled:
                raise InputError(_ragged(row, len(names), separator))

    try:
        frame = _parse(body, separator, len(names), quotes_text and hints.bare_na)
    except pa.ArrowInvalid as error:
        _exhaust(records(strict=True))
        raise InputError(f"The file cannot be read as a table: {error}") from error
    # Arrow lets a stray quote swallow the lines after it.
    if has_quotes and any(
        cells.str.contains("\n", regex=False).any() for _, cells in frame.items()
    ):
        _exhaust(records(strict=True))
    return Sheet.of(
        frame.set_axis(names, axis="columns"),
        place=lambda record: f"line {next(islice(records(), record, None)).number}",
        notices=skipped(head, header, "line"),
        separator=separator,
        encoding=encoding,
    )


def _separator(text: str, wanted: Collection[str]) -> str:
    fits = {separator: _fit(text, separator, wanted) for separator in SEPARATORS}
    # Spaces also stand within names and cells, so they separate only where nothing else does.
    if not max(fits.values())[:2] > (0, False):
        fits[" "] = _fit(text, " ", wanted)
    return max(fits, key=fits.__getitem__)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*\n", text))


def _rows(text: str, separator: str, start: int = 1, strict: bool = False) -> Iterator[Row]:
    lines = islice(_lines(text), start - 1, None)
    reader, number = csv.reader(lines, delimiter=separator, strict=strict), start
    try:
        for cells in reader:
            yield Row(number, cells)
            number = start + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {number} has a quote that is not closed where its field ends ({error}). "
            'Close it, and write a quote within a quoted field as "".'
        ) from None


def _head(text: str, separator: str) -> Iterator[Row]:
    return islice((row for row in _rows(text, separator) if row.filled), HEAD_ROWS)


def _fit(text: str, separator: str, wanted: Collection[str]) -> tuple[float, ...]:
    """Score a separator: it should bring out the wanted names and give rows of one width."""
    head: list[Row] = []
    # The rows before a stray quote still tell the separator, and the quote is reported later.
    with suppress(InputError):
        head.extend(_head(text, separator))
    if not head:
        return ()
    mentions = max(row.mentions(wanted) for row in head)
    width, rows = Counter(len(row.cells) for row in head).most_common(1)[0]
    return mentions, mentions > 0 or width > 1, rows / len(head), width


def _names(header: Row, below: list[Row], quoted: bool) -> list[str]:
    """Fit the header to records that have row names, or where only one side ends in separators."""
    widths = {len(row.cells) for row in below}
    if len(widths) != 1:
        return header.cells
    width = widths.pop()
    shared = min(width, len(header.cells))
    if not any(cell.strip() for row in (header, *below) for cell in row.cells[shared:]):
        return header.cells[:shared] + [""] * (width - shared)
    # R's write.table gives no name to its column of row names.
    firsts = [row.cells[0] for row in below]
    counts_up = firsts == [str(i + 1) for i in range(len(firsts))]
    if width == shared + 1 and (counts_up or (quoted and len(set(firsts)) == len(firsts))):
        return ["", *header.cells]
    return header.cells


def _parse(body: pa.Buffer, separator: str, width: int, bare_na: bool) -> pd.DataFrame:
    names = [str(j) for j in range(width)]
    return pyarrow.csv.read_csv(
        body if body.size else pa.py_buffer(b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            invalid_row_handler=lambda row: (
                "error" if row.text.strip(f' \t"{separator}') else "skip"
            ),
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            check_utf8=False,
            null_values=["", "NA"] if bare_na else [""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    ).to_pandas()


def _exhaust(records: Iterator[Row]) -> None:
    for _ in records:
        pass


def _ragged(row: Row, width: int, separator: str) -> str:
    fix = (
        "Add what is missing or delete the line."
        if len(row.cells) < width
        else f"Put quotes around a value that holds {separator!r}, or name every column."
    )
    fields = f"{len(row.cells)} field{'s' if len(row.cells) > 1 else ''}"
    return f"Line {row.number} has {fields}, but the header has {width}. {fix}"
