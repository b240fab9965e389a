"""The plain records that travel from a study to the tracking store and on to the reports.

None of them holds anything about a single row.
"""

from glassgap.records.diagnostics import Diagnostics
from glassgap.records.entry import Record
from glassgap.records.estimate import Estimate
from glassgap.records.evaluation import Evaluation
from glassgap.records.findings import Champion, Choice, Design, Findings
from glassgap.records.profile import ColumnProfile, DataProfile
from glassgap.records.results import StudyResults
from glassgap.records.roles import CONTEST_ROLES, GAPS, SMALL_ROLES, Role, relative_gap
from glassgap.records.verdict import Ruling, Verdict

__all__ = [
    "CONTEST_ROLES",
    "GAPS",
    "SMALL_ROLES",
    "Champion",
    "Choice",
    "ColumnProfile",
    "DataProfile",
    "Design",
    "Diagnostics",
    "Estimate",
    "Evaluation",
    "Findings",
    "Record",
    "Role",
    "Ruling",
    "StudyResults",
    "Verdict",
    "relative_gap",
]
