"""What a reviewer should be told about the variables that a model uses."""

import re
from collections.abc import Iterable, Iterator

from .cells import Column
from .wording import printable, title

#: Words that name a characteristic which anti-discrimination law commonly protects.
_PROTECTED = re.compile(
    r"race|racial|ethnic\w*|hispanic|latino|caucasian|afam|minority|caste|sex|gender|male|female|"
    r"woman|women|religio\w+|nationality|citizen\w*|foreign|marital\w*|married|pregnan\w+|disab\w+"
)


def is_protected(name: str) -> bool:
    """Tell whether a column's name suggests race, sex or the like."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return any(_PROTECTED.fullmatch(word) for word in re.findall(r"[a-z]+", spaced.lower()))


def _names_people(levels: Iterable[str]) -> bool:
    """Tell whether levels are those of race or sex, whatever their column is called."""
    known = {level.casefold() for level in levels}
    racial = {"black", "white"} <= known and not known & {"red", "blue", "green", "grey", "gray"}
    return racial or {"female", "male"} <= known


def protected_notes(columns: Iterable[Column]) -> Iterator[str]:
    """Point out each variable whose name, label or levels suggest a protected characteristic."""
    for column in columns:
        if is_protected(f"{column.name} {column.label}") or _names_people(column.levels):
            yield (
                f"{title(column)} looks like a protected characteristic, which the law may forbid "
                f"in a decision. To leave it out, give {printable(column.name)} `use: false` in "
                "the columns file (--columns)."
            )
