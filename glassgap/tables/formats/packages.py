"""The files of statistics packages: Stata, SPSS, SAS and Weka. Value labels become levels."""

from pathlib import Path
from typing import Any

import pandas as pd
lazy import arff
lazy import pyreadstat

from glassgap.tables.formats.hints import Hints
from glassgap.tables.formats.text import decode
from glassgap.tables.limits import check_limit, check_shape
from glassgap.tables.sheet import Sheet

#: pyreadstat's reader for each extension.
PACKAGES = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_package(path: Path, encoding: str | None) -> Sheet:
    """Read a Stata, SPSS or SAS file. SAS keeps its labels in a catalogue of the same stem."""
    read = getattr(pyreadstat, PACKAGES[path.suffix.lower()])
    labelled: dict[str, Any] = {}
    if read in (pyreadstat.read_dta, pyreadstat.read_sav):
        labelled = {"apply_value_formats": True, "formats_as_category": False}
    elif read is pyreadstat.read_sas7bdat and (catalog := path.with_suffix(".sas7bcat")).exists():
        labelled = {"catalog_file": str(catalog), "formats_as_category": False}
    try:
        about = read(str(path), metadataonly=True, encoding=encoding)[1]
        check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(str(path), encoding=encoding, **labelled)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(str(error)) from error
    # Stata stores fractions in single precision unless told otherwise.
    narrow = [
        name
        for name, stored in about.readstat_variable_types.items()
        if stored == "float" and frame[name].dtype.kind == "f"
    ]
    return Sheet.of(frame.astype(dict.fromkeys(narrow, "float32")))


def read_arff(content: bytes, hints: Hints) -> Sheet:
    """Read Weka's format, where a nominal attribute is a category even if its levels are digits."""
    check_limit("rows", content.count(b"\n"))
    text, encoding = decode(content, hints)
    try:
        parsed = arff.loads(text, return_type=arff.DENSE_GEN)
        check_shape(text.count("\n"), len(parsed["attributes"]))
        frame = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]])
    except arff.ArffException as error:
        raise ValueError(str(error)) from error
    nominal = [name for name, levels in parsed["attributes"] if isinstance(levels, list)]
    return Sheet.of(frame.astype(dict.fromkeys(nominal, "category")), encoding=encoding)
