"""A small points table, and raw cells with the numbers that they stand for."""

import pandas as pd

from glassgap.readable import (
    Bin,
    Block,
    Categories,
    Column,
    Interval,
    LinearTerm,
    PointsTable,
    Scorecard,
)
from glassgap.readable.schema import Schema

AGE = Column("age", label="Age")
DEBT = Column("debt", blanks=True, schema=Schema(".", "%", share_limit=2.0), label="Debt ratio")
JOB = Column("job", "category", levels=("clerk", "nurse", "sales"), schema=Schema())
ARREARS = Column("months", special=((-9.0, "no record"),), reason="R12 Recent arrears")
OWNER = Column("owner", flag=True)
SALES = frozenset({"sales"})


def block(*bins):
    """Take each bin as its condition, its points, and its good and bad rows."""
    made = tuple(Bin(test, (points,), (good, bad), good + bad) for test, points, good, bad in bins)
    return Block(made[0].condition.column, made)


TABLE = PointsTable(
    blocks=(
        block(
            (Interval(DEBT, high=0.35), 0, 560, 40),
            (Interval(DEBT, low=0.35, high=0.45), 2, 170, 30),
            (Interval(DEBT, low=0.45), 8, 40, 60),
            (Interval(DEBT).blank, 6, 30, 70),
        ),
        block(
            (Interval(ARREARS, high=12), 4, 100, 100),
            (Interval(ARREARS, True, low=12, codes=frozenset({-9.0})), 0, 700, 100),
        ),
        block(
            (Categories(JOB, levels=SALES), 2, 60, 40),
            (Categories(JOB, True, SALES, negated=True), 0, 740, 160),
        ),
        block((Interval(AGE, high=30), 2, 210, 90), (Interval(AGE, True, low=30), 0, 590, 110)),
        block(
            (Interval(OWNER, True, high=0.5), 2, 380, 120), (Interval(OWNER, low=0.5), 0, 420, 80)
        ),
    ),
    intercept=(-3.5,),
    slope=0.4,
    classes=("good", "bad"),
    target="loan",
    cutoff=0.3,
)
APPLICANTS = pd.DataFrame(
    [
        (0.5, 3, "sales", 25, 0),
        (None, -9, "pilot", 40, 0),
        (0.2, 40, "nurse", 50, 1),
        (0.4, None, None, None, 1),
    ],
    columns=["debt", "months", "job", "age", "owner"],
)

BLANK = -1.0
READABLE = [
    (None, ["10", " 2.5 ", "-1e3", "", " ", "N/A", "?", None], [10, 2.5, -1000, *[BLANK] * 5]),
    (Schema(".", "$"), ["$7,730.50", "-$1,234,567", "12", "$ 0.5"], [7730.5, -1234567, 12, 0.5]),
    (Schema(",", "€"), ["7.500 €", "1.234,5", "0,125", "1 200,5"], [7500, 1234.5, 0.125, 1200.5]),
    (Schema(","), [1.234, 7.5], [1.234, 7.5]),
    (Schema(".", "%", 1), ["58%", "0.07", "120 %", "1.1%"], [0.58, 0.07, 1.2, 0.011]),
    (Schema(unit="years"), ["1 Year", "2 years", "3"], [1, 2, 3]),
    (Schema(missing=("-999", "refused")), ["-999.0", "Refused", "\\N", "4"], [*[BLANK] * 3, 4]),
    (Schema(missing=("-999",)), [-999.0, 4.0], [BLANK, 4]),
    (Schema(words=((">20", -77.0),)), [">20", "5"], [-77, 5]),
    (Schema(rare_words=True), ["unknown", "<1", "5"], [BLANK, BLANK, 5]),
    (Schema(), [True, False], [1, 0]),
    (Schema(duration="hours"), [1.5], [1.5]),
]
UNREADABLE = [
    *((None, cell) for cell in ("twelve", "12abc", "1-2", "1,234", "inf", float("inf"))),
    *((Schema(".", "kg"), cell) for cell in ("5 lb", "(5)", "1,5", "0,123", "1234,567", "kg")),
    (Schema(".", "%", 1), 58.0),
    (Schema(duration="hours"), "01:30:00"),
    (Schema(rare_words=True), "5 lb"),
]


def echo(schema, flag=False):
    """Make a model whose points are the number that it reads, or ``BLANK``."""
    term = LinearTerm(Column("amount", flag=flag, schema=schema), BLANK, (1.0,))
    return Scorecard(terms=(term,), intercept=(0.0,), slope=0.001, classes=("no", "yes"))
