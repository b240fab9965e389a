"""What differs between databases in ways that sqlglot does not translate."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import sqlglot
from sqlglot import exp

from ..cells import ModelError
from ..decimals import spell


@dataclass(frozen=True)
class Database:
    """A dialect. Its snippets are SQL in which ``raw``, ``digits`` and so on are filled in.

    Attributes
    ----------
    dialect : str
        sqlglot's name for it.
    is_text : str
        Whether the cell is stored as text.
    keeps_raw : str
        Whether to cast the cell itself to a double, since its text would have lost digits.
    is_number : str
        A further test of ``digits``, where a cast of nonsense gives a number and no error.
    fail : str
        Stops the query with ``message``.
    fence : str
        Ends a subquery, where the optimiser would otherwise copy each formula to every use of its
        name, and so multiply the work at every layer.
    """

    dialect: str
    is_text: str
    keeps_raw: str = ""
    is_number: str = ""
    fail: str = "CAST(message AS DOUBLE PRECISION)"
    fence: str = ""
    text_type: str = "text"
    has_booleans: bool = True
    misreads_decimals: bool = False

    def snippet(self, source: str, **parts: exp.Expr) -> exp.Expr:
        def fill(node: exp.Expr) -> exp.Expr:
            return parts[node.name].copy() if isinstance(node, exp.Column) else node

        return sqlglot.parse_one(source, read=self.dialect).transform(fill)

    def text(self, text: str) -> exp.Expr:
        if "\0" in text:
            raise ModelError("SQL cannot spell the NUL character in one of this model's names.")
        national = self.dialect == "tsql" and not text.isascii()
        return exp.National(this=text) if national else exp.Literal.string(text)

    def number(self, value: float) -> exp.Expr:
        """Write exactly this double. Without an exponent, most databases would read a DECIMAL."""
        text = spell(value)
        power = int(Decimal(text).normalize().as_tuple().exponent)
        # SQLite can misread by one step a decimal that is nearly midway between two doubles
        # (0.0998765), or that has a far exponent. Those are written as exact arithmetic.
        error = abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value))
        if not self.misreads_decimals or (abs(power) <= 22 and error < 0.495):
            return _literal(text if "e" in text else f"{text}e0")
        if -22 <= power < 0 and abs(digits := int(Fraction(text) * 10**-power)) < 2**53:
            quotient = exp.Div(this=_literal(digits), expression=_literal(f"1e{-power}"))
            return exp.Paren(this=quotient)
        step = math.ulp(value)
        scale = exp.func("power", _literal("2e0"), _literal(math.frexp(step)[1] - 1))
        return exp.Paren(this=exp.Mul(this=_literal(int(value / step)), expression=scale))


def _literal(number: object) -> exp.Expr:
    text = str(number)
    literal = exp.Literal(this=text.removeprefix("-"), is_string=False)
    return exp.Neg(this=literal) if text.startswith("-") else literal


_DUCKDB = Database(
    "duckdb",
    "SUBSTRING(LOWER(TYPEOF(raw)), 1, 4) IN ('text', 'varc', 'enum')",
    fail="ERROR(message)",
)
#: What both SQLite and DuckDB run. SQLite can raise an error only in a trigger, but it quotes a
#: faulty JSON path, as DuckDB does.
_PORTABLE = replace(
    _DUCKDB,
    keeps_raw="TYPEOF(raw) = 'real'",
    is_number="CAST(digits AS DOUBLE) = digits",
    fail="CAST(JSON_TYPE('0', '$ ' || message) AS DOUBLE)",
    fence="LIMIT 1000000000000000000 OFFSET 0",
    misreads_decimals=True,
)
_SPARK = Database("spark", "TYPEOF(raw) = 'string'", fail="RAISE_ERROR(message)")
DATABASES = {
    "sqlite": replace(_PORTABLE, dialect="sqlite", fence="LIMIT -1 OFFSET 0"),
    "duckdb": _DUCKDB,
    "postgres": Database(
        "postgres",
        "CAST(PG_TYPEOF(raw) AS TEXT) IN ('text', 'character varying', 'character')",
        fence="OFFSET 0",
    ),
    "tsql": Database(
        "tsql",
        "CAST(SQL_VARIANT_PROPERTY(raw, 'BaseType') AS VARCHAR(20)) LIKE '%char'",
        keeps_raw="digits = word",
        text_type="nvarchar(4000)",
        has_booleans=False,
    ),
    "bigquery": Database("bigquery", "TYPEOF(raw) = 'STRING'", fail="ERROR(message)"),
    "snowflake": Database(
        "snowflake", "TYPEOF(TO_VARIANT(raw)) = 'VARCHAR'", keeps_raw="digits = word"
    ),
    "spark": _SPARK,
    "databricks": replace(_SPARK, dialect="databricks"),
}
_ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def find_database(dialect: str | None) -> Database:
    if not dialect:
        return _PORTABLE
    name = "".join(filter(str.isalnum, dialect.lower()))
    if (name := _ALIASES.get(name, name)) not in DATABASES:
        raise ModelError(f"The dialect should be one of {', '.join(DATABASES)}, not {dialect!r}.")
    return DATABASES[name]
