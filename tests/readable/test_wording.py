from dataclasses import replace

import pandas as pd
import pytest

from glassgap.readable import Categories, Column, Interval, LinearTerm, RuleTerm, Scorecard
from glassgap.readable.notes import is_protected, protected_notes
from glassgap.readable.schema import Schema
from tests.readable.strategies import stump

MALE, COUNT = Column("male", flag=True), Column("n", whole=True)
GRADE = Column("grade", "category", order=tuple("ABCDEFG"), levels=tuple("ABCDEFG"))
WORDS = Column("x", special=((-77.0, ">20"),), schema=Schema(words=((">20", -77.0),)))


def measured(**schema):
    return Column("x", schema=Schema(**schema))


@pytest.mark.parametrize(
    ("condition", "sentence", "label"),
    [
        (Interval(MALE, low=0.5), "male = 1", "1 (yes)"),
        (Interval(MALE, True, high=0), "male = 0", "0 (no)"),
        (Interval(COUNT, high=0), "n = 0", "0"),
        (Interval(COUNT, low=0.5, high=1.5), "n = 1", "1"),
        (Interval(COUNT, low=1, high=3), "1 < n <= 3", "2 to 3"),
        (Interval(COUNT, low=3), "n > 3", "4 or more"),
        (Interval(COUNT, high=3), "n <= 3", "up to 3"),
        (
            Interval(Column("x", label="Pay", blanks=True), True, 5),
            "Pay > 5 or missing",
            "over 5, or missing",
        ),
        (Interval(measured(unit="$"), low=-5, high=9), "-$5 < x <= $9", "over -$5 up to $9"),
        (Interval(measured(unit="%", share_limit=1), high=0.07), "x <= 7%", "up to 7%"),
        (Interval(measured(unit="kg"), low=2.5), "x > 2.5 kg", "over 2.5 kg"),
        (Interval(measured(duration="hours"), low=2), "x > 2 hours", "over 2 hours"),
        (Interval(WORDS, low=9, codes=frozenset({-77.0})), 'x > 9 or ">20"', 'over 9, or ">20"'),
        (Categories(GRADE, levels=frozenset("BCDE")), 'grade is "B" to "E"', '"B" to "E"'),
        (
            Categories(GRADE, True, frozenset("ABC"), True),
            'grade is not "A" to "C"',
            '"D" to "G" or any other',
        ),
    ],
)
def test_a_condition_reads_as_its_column_does(condition, sentence, label):
    assert (str(condition), condition.label) == (sentence, label)


def test_a_long_list_of_levels_is_abridged_and_given_in_full_below():
    levels = frozenset(f"dealer number {i}" for i in range(40))
    text = str(stump(Categories(Column("dealer", "category"), levels=levels)))
    assert text.startswith(
        'if dealer is one of 40 levels ("dealer number 0", "dealer number 1", ...)'
    )
    assert all(f'"{level}"' in text for level in levels)
    assert max(len(line) for line in text.splitlines() if "dealer" in line) <= 100


def test_blanks_that_training_never_saw_are_mentioned_once_and_to_a_row_that_has_one():
    tree = stump(Interval(Column("age"), True, high=30))
    assert "missing" not in str(tree)
    assert tree.blank_rule == "A blank in a column that had none in training meets only: age <= 30."
    reasons = tree.predict(pd.DataFrame({"age": [20, None]}))["reason"].tolist()
    assert reasons == ["age <= 30", "age <= 30 or missing"]


def test_a_flag_in_a_scorecard_is_no_amount():
    card = Scorecard(terms=(LinearTerm(MALE, 0, (2.0,)),), intercept=(0.0,), classes=(0, 1))
    assert str(card).splitlines()[1] == "    +2  if male = 1"
    assert "male looks like a protected characteristic" in card.notes[0]


def test_a_scorecards_risk_table_skips_totals_of_rules_that_cannot_hold_together():
    tests = Interval(COUNT, high=1), Interval(COUNT, low=1), Interval(COUNT, low=4)
    terms = tuple(RuleTerm((test,), (p,)) for test, p in zip(tests, (1, 2, 4), strict=True))
    card = Scorecard(terms=terms, intercept=(-3.0,), classes=(0, 1))
    assert [risk.total for risk in card.risks()] == [0, 1, 2, 6]
    assert card.cutoff_points == 6
    assert replace(card, terms=(*terms, LinearTerm(COUNT, 0, (1.0,)))).risks() == ()


def test_protected_names_are_whole_words():
    assert all(map(is_protected, ["race", "applicant_sex", "IsFemale", "Ethnicity 2"]))
    assert not any(map(is_protected, ["trace", "Essex", "grace_period"]))
    people, cars = (
        Column("colour", "category", levels=("Black", "White", *more)) for more in ([], ["red"])
    )
    assert [len(list(protected_notes([column]))) for column in (people, cars)] == [1, 0]
