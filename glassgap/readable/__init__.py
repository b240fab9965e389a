"""Small models as plain data: prediction, size, text, JSON and exports, written once.

This package needs only numpy and pandas and imports nothing else of glassgap, because a copy of it
travels inside every logged model.
"""

from .cells import Cells, Column, ModelError
from .conditions import Categories, Condition, Interval
from .model import Label, Model
from .partition import Partition, Rule
from .python import to_python
from .rule_list import RuleList
from .scorecard import LinearTerm, RuleTerm, Scorecard, Term
from .sql import to_sql
from .storage import from_json, to_json
from .tree import Leaf, Node, Split, Tree

__all__ = [
    "Categories",
    "Cells",
    "Column",
    "Condition",
    "Interval",
    "Label",
    "Leaf",
    "LinearTerm",
    "Model",
    "ModelError",
    "Node",
    "Partition",
    "Rule",
    "RuleList",
    "RuleTerm",
    "Scorecard",
    "Split",
    "Term",
    "Tree",
    "from_json",
    "to_json",
    "to_python",
    "to_sql",
]
