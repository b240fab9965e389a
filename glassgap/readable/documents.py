"""The JSON format of a model, as pydantic validates it.

Format 2 only adds optional fields to format 1, so these classes read both.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from .cells import Column
from .model import Label
from .points_table import Scale
from .reference import Reference

Counts = tuple[Annotated[float, Field(ge=0, le=1e300)], ...]
Rows = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
#: Far more than any table needs, and few enough that totals stay exact.
MAX_POINTS = 10**9


class Document(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _by_field(name: str, present: str, absent: str) -> Discriminator:
    """Tell two kinds of part apart by a field, so that errors speak only of the kind meant."""

    def tag(part: Any) -> str:
        return (
            present if (name in part if isinstance(part, dict) else hasattr(part, name)) else absent
        )

    return Discriminator(tag)


class IntervalDocument(Document):
    column: str
    interval: tuple[float | None, float | None] | None
    codes: tuple[float, ...] = ()
    missing: bool = False


class CategoriesDocument(Document):
    column: str
    levels: tuple[str, ...]
    negated: bool = False
    missing: bool = False


ConditionDocument = Annotated[
    Annotated[CategoriesDocument, Tag("<levels>")] | Annotated[IntervalDocument, Tag("<interval>")],
    _by_field("levels", "<levels>", "<interval>"),
]


class LeafDocument(Document):
    counts: Counts
    rows: Rows = 0


class SplitDocument(Document):
    condition: ConditionDocument
    yes: NodeDocument
    no: NodeDocument


NodeDocument = Annotated[
    Annotated[LeafDocument, Tag("<leaf>")] | Annotated[SplitDocument, Tag("<split>")],
    _by_field("counts", "<leaf>", "<split>"),
]


class RuleDocument(Document):
    conditions: Annotated[tuple[ConditionDocument, ...], Field(min_length=1)]
    counts: Counts = ()
    rows: Rows = 0


class RuleTermDocument(RuleDocument):
    points: tuple[float, ...]
    mean: Share | None = None


class LinearTermDocument(Document):
    column: str
    fill: float
    points: tuple[float, ...]
    mean: float | None = None


TermDocument = Annotated[
    Annotated[RuleTermDocument, Tag("<rule>")] | Annotated[LinearTermDocument, Tag("<linear>")],
    _by_field("conditions", "<rule>", "<linear>"),
]


class BinDocument(Document):
    condition: ConditionDocument
    points: tuple[Annotated[int, Field(ge=0, le=MAX_POINTS)], ...]
    counts: Counts = ()
    rows: Rows = 0


class BlockDocument(Document):
    column: str
    bins: tuple[BinDocument, ...]


class ModelDocument(Document):
    """Its fields after ``columns`` are those of ``Model``, and are copied to and fro by name."""

    format_version: int
    kind: str
    columns: tuple[Column, ...]
    target: str
    classes: Annotated[tuple[Label, ...], Field(min_length=2)]
    cutoff: Share
    reference: Reference | None = None


class TreeDocument(ModelDocument):
    kind: Literal["tree"]
    root: NodeDocument


class RuleListDocument(ModelDocument):
    kind: Literal["rule_list"]
    rules: tuple[RuleDocument, ...]
    default: Counts
    default_rows: Rows = 0


class AdditiveDocument(ModelDocument):
    intercept: tuple[float, ...]
    slope: float


class ScorecardDocument(AdditiveDocument):
    kind: Literal["scorecard"]
    terms: tuple[TermDocument, ...]


class PointsTableDocument(AdditiveDocument):
    kind: Literal["points_table"]
    blocks: tuple[BlockDocument, ...]
    base: Annotated[int, Field(ge=-MAX_POINTS, le=MAX_POINTS)] = 0
    scale: Scale | None = None
