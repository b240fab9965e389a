"""Small models as plain data: prediction, size, text, JSON and exports, written once.

A copy of this package, without ``exports``, travels inside every logged model. So it imports
nothing else of glassgap, and only libraries that MLflow itself brings.
"""

from .additive import Additive, Risk
from .blocks import Bin, Block
from .cells import Cells, Column, ModelError
from .conditions import Categories, Condition, Interval
from .evidence import Evidence
from .export import to_pmml, to_python, to_sql
from .model import Label, Model
from .partition import Partition, Rule
from .points_table import PointsTable, Scale
from .rule_list import RuleList
from .scorecard import LinearTerm, RuleTerm, Scorecard, Term
from .storage import from_json, to_json
from .tree import Leaf, Node, Split, Tree

__all__ = [
    "Additive",
    "Bin",
    "Block",
    "Categories",
    "Cells",
    "Column",
    "Condition",
    "Evidence",
    "Interval",
    "Label",
    "Leaf",
    "LinearTerm",
    "Model",
    "ModelError",
    "Node",
    "Partition",
    "PointsTable",
    "Risk",
    "Rule",
    "RuleList",
    "RuleTerm",
    "Scale",
    "Scorecard",
    "Split",
    "Term",
    "Tree",
    "from_json",
    "to_json",
    "to_pmml",
    "to_python",
    "to_sql",
]
