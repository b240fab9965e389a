"""The columns file: what the user knows about columns, validated."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError, field_validator

from glassgap.errors import InputError
from glassgap.readable.schema import Schema, read_level
from glassgap.tables.sheet import Sheet, listed

FORMAT_VERSION = 1


class StatedColumn(BaseModel):
    """One column's entry. docs/columns.md gives the meaning of each field."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    kind: Literal["number", "category"] | None = None
    order: tuple[str, ...] = ()
    special: dict[FiniteFloat, str] = {}
    use: bool | None = None
    label: str = ""
    direction: Literal["up", "down", "free"] | None = None
    bins: tuple[str, ...] = ()
    required: bool = False
    blank: Literal["neutral", "learn"] = "learn"
    reason: str = ""

    @field_validator("order", mode="before")
    @classmethod
    def _levels(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        levels = [read_level(level, Schema()) for level in given]
        if repeated := [level for level, count in Counter(levels).items() if count > 1]:
            raise ValueError(f"it lists {listed(repeated)} twice")
        return levels

    @field_validator("special", mode="before")
    @classmethod
    def _codes(cls, given: Any) -> Any:
        return dict.fromkeys(given, "") if isinstance(given, list | tuple) else given


UNSTATED = StatedColumn()


class _Loader(yaml.BaseLoader):
    """Keeps every value as text, so that ``no`` and ``007`` stay levels and names."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = Counter(str(key.value) for key, _ in node.value)
        if repeated := [key for key, count in keys.items() if count > 1]:
            raise yaml.YAMLError(f"{listed(repeated)} is given twice")
        return super().construct_mapping(node, deep)


def read_columns_file(given: Any, sheet: Sheet) -> dict[str, StatedColumn]:
    """Return the entries of a file, or of its ``columns`` mapping, by their names in the sheet."""
    entries: dict[str, StatedColumn] = {}
    for name, entry in _entries(given).items():
        column = sheet.find(str(name), "The columns file")
        if column in entries:
            raise InputError(f"The columns file has two entries for {column!r}. Merge them.")
        try:
            entries[column] = StatedColumn.model_validate(entry or {})
        except ValidationError as error:
            raise InputError(f"The columns file, under {column!r}: {_fault(error)}.") from None
    return entries


def content_hash(entries: Mapping[str, StatedColumn]) -> str:
    """Hash what the entries say, or return "". They may name rare levels, so are not stored."""
    said = {name: entry.model_dump(exclude_defaults=True) for name, entry in entries.items()}
    said = {name: fields for name, fields in said.items() if fields}
    return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:16] * bool(said)


def _entries(given: Any) -> Mapping[Any, Any]:
    if given is None:
        return {}
    if isinstance(given, str | PathLike):
        try:
            given = yaml.load(Path(given).expanduser().read_bytes(), _Loader) or {}
        except (OSError, yaml.YAMLError) as error:
            cause = getattr(error, "strerror", None) or " ".join(str(error).split())
            raise InputError(f"Cannot read the columns file {given}: {cause}.") from None
    elif isinstance(given, Mapping) and "format_version" not in given:
        given = {"columns": given}
    columns = (given.get("columns") or {}) if isinstance(given, Mapping) else None
    if not isinstance(columns, Mapping) or set(given) - {"format_version", "columns"}:
        raise InputError(
            "A columns file holds `format_version: 1` and `columns:`, with an entry such as "
            "`age: {bins: [50, 65]}` for each column. `inspect --write-columns` writes one."
        )
    if str(version := given.get("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(
            f"The columns file has format_version {version}, but this glassgap reads "
            f"{FORMAT_VERSION}. Upgrade glassgap, or correct the number."
        )
    return columns


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    fields = ", ".join(StatedColumn.model_fields)
    if not first["loc"]:
        return f"an entry is a mapping of some of {fields}"
    if first["type"] == "extra_forbidden":
        return f"there is no field {first['loc'][0]!r}; choose from {fields}"
    problem = first["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f"`{first['loc'][0]}` cannot be {first['input']!r:.80} ({problem})"
