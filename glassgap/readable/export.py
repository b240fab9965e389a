"""The exports' entry points. Each imports its writer on first use, since serving needs none."""

from collections.abc import Sequence

from .model import Model
lazy from .exports.pmml import write_pmml
lazy from .exports.python import write_python
lazy from .exports.sql import write_sql


def to_python(model: Model) -> str:
    """Write a module, in ASCII, that needs only the standard library.

    Its ``predict(row)`` takes a dict of raw cells, reads them as :meth:`Model.predict` does, and
    returns a dict of ``prediction``, ``probability``, ``reason`` and ``points``.

    Parameters
    ----------
    model : Model

    Examples
    --------
    >>> from glassgap.readable import Column, Interval, Leaf, Split, Tree
    >>> young = Interval(Column("age"), high=30)
    >>> tree = Tree(root=Split(young, Leaf((1, 3)), Leaf((9, 1))), classes=("good", "bad"))
    >>> exec(to_python(tree), module := {})
    >>> module["predict"]({"age": "25"})
    {'prediction': 'bad', 'probability': 0.75, 'reason': 'age <= 30', 'points': None}
    """
    return write_python(model)


def to_sql(model: Model, dialect: str | None = None, ids: str | Sequence[str] = ()) -> str:
    """Write a query that scores each row of a table or view named ``data``.

    Its columns are the ids, then ``prediction``, ``probability``, ``reason`` and ``points``.

    Parameters
    ----------
    model : Model
    dialect : str, optional
        "sqlite", "duckdb", "postgres", "tsql", "bigquery", "snowflake", "spark" or "databricks".
        Without one, the query runs in both SQLite and DuckDB.
    ids : str or sequence of str, optional
        The columns to carry through, so that answers can be joined back.

    Raises
    ------
    ModelError
        If the dialect is unknown, or SQL cannot spell a name or tell two of them apart.

    Examples
    --------
    >>> import sqlite3
    >>> from glassgap.readable import Column, Interval, Leaf, Split, Tree
    >>> young = Interval(Column("age"), high=30)
    >>> tree = Tree(root=Split(young, Leaf((1, 3)), Leaf((9, 1))), classes=("good", "bad"))
    >>> data = "WITH data AS (SELECT 'A7' AS loan, 25 AS age) "
    >>> sqlite3.connect(":memory:").execute(data + to_sql(tree, ids="loan")).fetchall()
    [('A7', 'bad', 0.75, 'age <= 30', None)]
    """
    return write_sql(model, dialect, [ids] if isinstance(ids, str) else ids)


def to_pmml(model: Model) -> str:
    """Write a PMML 4.4 document that gives the four answers of :meth:`Model.predict`.

    Parameters
    ----------
    model : Model

    Raises
    ------
    ModelError
        If one of the model's names holds a character that XML cannot.

    Examples
    --------
    >>> from glassgap.readable import Leaf, Tree
    >>> "<TreeModel" in to_pmml(Tree(root=Leaf((9, 1)), classes=("good", "bad")))
    True
    """
    return write_pmml(model)
