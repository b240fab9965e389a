"""The roles in a contest, and the gaps between their winners."""

from typing import Any, Literal

import numpy as np

Role = Literal["black_box", "white_box", "surrogate", "other"]
SMALL_ROLES: tuple[Role, ...] = ("white_box", "surrogate")
CONTEST_ROLES: tuple[Role, ...] = ("black_box", *SMALL_ROLES)

#: Each gap's name, and the roles whose winners' scores it subtracts.
GAPS = {
    "cost_of_comprehensibility": ("black_box", "white_box"),
    "cost_of_explainability": ("black_box", "surrogate"),
    "benefit_of_explaining": ("surrogate", "white_box"),
}


def relative_gap(first: Any, second: Any) -> Any:
    """Divide ``first - second`` by the better of the two, as the paper does; 0 if both are 0."""
    better = np.maximum(first, second)
    return (first - second) / np.where(better == 0, 1, better)
