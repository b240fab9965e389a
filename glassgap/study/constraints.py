"""What the columns file asks of small models."""

from dataclasses import replace

from glassgap.readable import Column


def unconstrained(column: Column) -> Column:
    free = column.direction == "free"
    return replace(
        column, direction="free" if free else None, bins=(), required=False, neutral_blank=False
    )


def is_constrained(column: Column) -> bool:
    return column != unconstrained(column)


def needs_points_table(column: Column) -> bool:
    """Whether a column has a constraint that no other shape of model can honour."""
    return column.required or bool(column.bins)
