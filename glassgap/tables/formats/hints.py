"""What is known about a file before it is read."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Hints:
    """What the options, or a model, say about a file.

    Attributes
    ----------
    wanted : collection of str
        Names of columns, by which the header and the worksheet are found.
    encoding : str or None
        That of the file's text; else it is detected, or taken from the file.
    known_encodings : collection of str
        If there are any, the text is in one of these or in Unicode.
    bare_na : bool
        Whether ``NA`` without quotes is missing in a text file that quotes its text, as R does.
    """

    wanted: Collection[str] = ()
    encoding: str | None = None
    known_encodings: Collection[str] = ()
    bare_na: bool = True
