"""SQL that reads raw cells as a column's schema does, and fails on those that it cannot read.

A query cannot know how a table stores a column, so every cell is looked at as text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

from sqlglot import exp

from ..cells import Column
from ..model import Model
from ..schema import Schema, blank_numbers
from ..wording import quoted
from .spellings import blank_words, level_spellings, number_words, units, widened
from .sql_dialects import Database

_PADDING = " \t\u00a0\r\n"

#: The layers that read a column, each with its named expressions. The last name is ``value``.
Reading = list[dict[str, exp.Expr]]
_Branches = list[tuple[exp.Expr, exp.Expr]]


def first_of(branches: Iterable[tuple[exp.Expr, exp.Expr]], otherwise: exp.Expr) -> exp.Expr:
    ifs = [exp.If(this=test, true=value) for test, value in branches]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise


def double(value: exp.Expr) -> exp.Expr:
    return exp.Cast(this=value, to=exp.DataType.build("double"))


@dataclass(frozen=True)
class Reader:
    """Writes the reading of one column; ``number`` tells its steps from those of the others."""

    model: Model
    column: Column
    number: int
    database: Database

    def layers(self, raw: exp.Expr) -> Reading:
        as_text = exp.Cast(this=raw.copy(), to=exp.DataType.build(self.database.text_type))
        text = exp.Trim(this=as_text, expression=self.database.text(_PADDING))
        if self.column.kind == "category":
            return [{"raw": raw, "text": text}, {"value": self._level()}]
        return [
            {"raw": raw, "word": exp.Lower(this=text)},
            {"bare": self._without_unit()},
            {"digits": self._digits()},
            {"amount": self._amount()},
            {"value": self._checked()},
        ]

    def name(self, step: str) -> str:
        return f"{step}_{self.number}"

    @property
    def _schema(self) -> Schema:
        return self.column.schema or Schema()

    def _step(self, step: str) -> exp.Expr:
        return exp.column(self.name(step))

    def _sql(self, source: str, **parts: exp.Expr) -> exp.Expr:
        steps = {step: self._step(step) for step in ("raw", "word", "bare", "digits", "amount")}
        return self.database.snippet(source, **(steps | parts))

    def _among(self, value: exp.Expr, texts: Sequence[str]) -> exp.Expr:
        return exp.In(this=value.copy(), expressions=list(map(self.database.text, texts)))

    def _replace(self, value: exp.Expr, olds: Iterable[str], new: str = "") -> exp.Expr:
        text = self.database.text
        return reduce(lambda v, old: exp.func("replace", v, text(old), text(new)), olds, value)

    def _level(self) -> exp.Expr:
        text, literal = self._step("text"), self.database.text
        word = exp.Lower(this=text.copy())
        typed = exp.not_(self._sql(self.database.is_text))
        branches: _Branches = [(self._among(word, blank_words(self.column)), exp.null())]
        if self.column.schema is None and self.database.has_booleans:
            branches.append((exp.and_(typed, self._among(word, ["nan", "-nan"])), exp.null()))
        for level, spellings in level_spellings(self.model, self.column).items():
            ways = [self._among(word, spellings.any_case)] if spellings.any_case else []
            if spellings.exact:
                ways.append(self._among(text, spellings.exact))
            if spellings.typed and self.database.has_booleans:
                ways.append(exp.and_(typed, self._among(word, spellings.typed)))
            if ways:
                branches.append((exp.or_(*ways), literal(level)))
        return first_of(branches, text)

    def _without_unit(self) -> exp.Expr:
        if not units(self.column):
            return self._step("word")
        bare = self._replace(self._step("word"), units(self.column))
        return exp.Trim(this=bare, expression=self.database.text(_PADDING + "\u202f"))

    def _digits(self) -> exp.Expr:
        """Drop the thousands marks, but only from where such marks can stand."""
        digits, mark = self._step("bare"), self._schema.decimal
        if mark:
            group = "," if mark == "." else "."
            if mark == ",":
                digits = self._replace(digits, " \u00a0\u202f")
            starts = " OR ".join(
                f"x LIKE '{start}{group}%'" for start in ("_", "__", "___", "-___")
            )
            grouped = self._sql(
                f"(x LIKE '%{group}___' OR x LIKE '%{group}___{mark}%') AND ({starts}) "
                f"AND NOT (x LIKE '%{mark}%{group}%' OR x LIKE '0%' OR x LIKE '-0%')",
                x=self._step("bare"),
            )
            if mark == ",":  # A stored 1.234 is no thousand.
                grouped = exp.and_(grouped, self._sql(self.database.is_text))
            digits = first_of([(grouped, self._replace(self._step("bare"), group))], digits)
            digits = self._replace(digits, ",", ".") if mark == "," else digits
        if not self._schema.share_limit:
            return digits
        hundredths = first_of(
            [(self._percent(), exp.Literal.string("e-2"))], exp.Literal.string("")
        )
        return exp.DPipe(this=digits, expression=hundredths)

    def _percent(self) -> exp.Expr:
        return self._replace(self._step("word"), "%").neq(self._step("word"))

    def _amount(self) -> exp.Expr:
        word, number = self._step("word"), self.database.number
        blank = exp.or_(self._sql("word IS NULL"), self._among(word, blank_words(self.column)))
        branches: _Branches = [(blank, exp.null())]
        for text, code in number_words(self.column).items():
            branches.append((word.eq(self.database.text(text)), number(code)))
        if self._schema.rare_words:
            digit = " OR ".join(f"word LIKE '%{digit}%'" for digit in range(10))
            wordy = f"NOT ({digit} OR word LIKE '%inf' OR word LIKE '%infinity')"
            branches.append((self._sql(f"{wordy} OR word LIKE '<%' OR word LIKE '>%'"), exp.null()))
        rest = exp.Trim(this=self._step("digits"), expression=exp.Literal.string("0123456789.e+-"))
        branches.append((self._sql("digits = '' OR rest <> ''", rest=rest), self._fail()))
        if self.database.keeps_raw:
            branches.append((self._sql(self.database.keeps_raw), double(self._step("raw"))))
        amount = double(self._step("digits"))
        tests = filter(None, [self.database.is_number, "ABS(x) < 1e308"])
        branches.append((self._sql(" AND ".join(tests), x=amount), amount))
        return first_of(branches, self._fail())

    def _checked(self) -> exp.Expr:
        amount, number, schema = self._step("amount"), self.database.number, self._schema
        branches: _Branches = [(amount.eq(number(x)), exp.null()) for x in blank_numbers(schema)]
        if schema.unit == "%":
            large = [amount > number(schema.share_limit), exp.not_(self._percent())]
            large += [amount.neq(number(code)) for code in self.column.codes]
            branches.append((exp.and_(*large), self._fail()))
        for wide, meant in widened(self.model, self.column).items():
            branches.append((amount.eq(number(wide)), number(meant)))
        return first_of(branches, amount)

    def _fail(self) -> exp.Expr:
        start = self.database.text(f"Column {quoted(self.column.name)} has an unreadable number: ")
        message = exp.DPipe(this=start, expression=self._step("word"))
        return self._sql(self.database.fail, message=message)
