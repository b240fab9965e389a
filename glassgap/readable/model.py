"""What every readable model can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import Cells, Column, Floats, Integers, Mask
from .conditions import Categories, Condition
from .decimals import spell
from .evidence import Counter, Evidence
from .notes import protected_notes
from .parsing import as_pandas
from .reference import Reference
from .wording import abridged, level_items, printable, title, wrapped

Label = str | bool | int | float
ON_BLANKS = 'A blank meets a test only where it says "or missing" or "is missing".'


def decide(probabilities: Floats, cutoff: float | None = None) -> Integers:
    """Pick the likeliest class or, given a cut-off, the second class wherever it is above that."""
    if probabilities.shape[1] != 2:
        return probabilities.argmax(axis=1)
    return (probabilities[:, 1] > (0.5 if cutoff is None else cutoff)).astype(np.intp)


class Explanation(NamedTuple):
    """A model's answers. Rows share few reasons, so each row holds a position in ``texts``."""

    probabilities: Floats
    reasons: Integers
    texts: Sequence[str]
    points: NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A small model as plain data, in the user's own column names, units and labels.

    Attributes
    ----------
    classes : tuple
        The labels. Of two, the second is the positive class.
    target : str
        The name of the column that is predicted.
    cutoff : float
        With two classes, the positive one is predicted where its probability is above this.
    reference : Reference or None
        How the training rows were spread, to measure drift against.
    """

    classes: tuple[Label, ...]
    target: str = "target"
    cutoff: float = 0.5
    reference: Reference | None = field(default=None, repr=False, compare=False)

    @property
    @abstractmethod
    def size(self) -> int:
        """Leaves, rules apart from the default one, terms, or a points table's variables."""

    @property
    @abstractmethod
    def conditions(self) -> tuple[Condition, ...]:
        """The tests printed. A linear term stands here as a test that any amount meets."""

    @property
    def n_conditions(self) -> int:
        """The number of tests or bins printed; an interval or a linear term counts once."""
        return len(self.conditions)

    @property
    def columns(self) -> tuple[Column, ...]:
        """The raw columns that the model reads."""
        return tuple({c.column.name: c.column for c in self.conditions}.values())

    @abstractmethod
    def probabilities(self, cells: Cells) -> Floats:
        """Return an array of shape (rows, classes)."""

    @abstractmethod
    def explain(self, cells: Cells) -> Explanation:
        """Give each row's probabilities, reason and points."""

    @abstractmethod
    def counted(self, cells: Cells, labels: Integers, weights: Floats | None = None) -> Self:
        """Return the model with these as its training rows.

        Every shape records the rows behind its parts, and the averages that reasons need. A tree
        or rule list also takes its rates from them, and drops the tests that do no work on them.

        Parameters
        ----------
        cells : Cells
        labels : ndarray of shape (rows,)
            Positions in ``classes``.
        weights : ndarray of shape (rows,), optional
            Their scale changes nothing.
        """

    @property
    @abstractmethod
    def evidence(self) -> tuple[Evidence, ...]:
        """The training rows behind each bin, rule or leaf, in printed order."""

    @abstractmethod
    def _members(self, cells: Cells) -> Iterable[Mask]:
        """Mark the rows in each part of :attr:`evidence`."""

    @abstractmethod
    def _lines(self) -> Iterable[str]:
        """Yield the body of the printed model."""

    def evidence_on(
        self, cells: Cells, labels: Integers | None = None, weights: Floats | None = None
    ) -> tuple[Evidence, ...]:
        """Count other rows in the parts of :attr:`evidence`, leaving the model as it is.

        The parameters are those of :meth:`counted`. Without ``labels``, ``counts`` are empty.
        """
        known = np.zeros(len(cells), dtype=np.intp) if labels is None else labels
        counter = Counter.of(known, weights, len(self.classes))
        counted = map(counter.count, self._members(cells))
        return tuple(
            part._replace(counts=() if labels is None else counts, rows=rows)
            for part, (counts, rows) in zip(self.evidence, counted, strict=True)
        )

    def answer(self, counts: tuple[float, ...]) -> tuple[int, int]:
        """Find the class that rows with these counts get, and the one whose rate is shown."""
        chosen = int(decide(np.array([counts]) / sum(counts), self.cutoff)[0])
        return chosen, 1 if len(counts) == 2 else chosen

    def reasons(self, cells: Cells) -> NDArray[Any]:
        """Say for each row why it gets its prediction."""
        explanation = self.explain(cells)
        return np.array(explanation.texts, dtype=object)[explanation.reasons]

    def predict(self, frame: Any) -> pd.DataFrame:
        """Score raw rows.

        Parameters
        ----------
        frame : DataFrame
            Of pandas, polars or Arrow. Columns are found by name, and others are ignored.

        Returns
        -------
        DataFrame
            ``prediction`` in the user's labels; ``probability`` of the positive class or, beyond
            two classes, of the predicted one; ``reason``; and that class's total ``points``, which
            are missing for a tree or a rule list.

        Examples
        --------
        >>> from glassgap.readable import Column, Interval, Leaf, Split, Tree
        >>> young = Interval(Column("age"), high=30)
        >>> tree = Tree(root=Split(young, Leaf((1, 3)), Leaf((9, 1))), classes=("good", "bad"))
        >>> tree.predict(pd.DataFrame({"age": [25, 60]}))
          prediction  probability     reason  points
        0        bad         0.75  age <= 30     NaN
        1       good         0.10   age > 30     NaN
        """
        frame = as_pandas(frame)
        return self.answers(Cells.from_frame(frame, self.columns)).set_axis(frame.index)

    def answers(self, cells: Cells, categorical: bool = False) -> pd.DataFrame:
        """Score rows that are already read, as :meth:`predict` does.

        With ``categorical``, each distinct reason is held once, which is faster to write.
        """
        probabilities, reasons, texts, points = self.explain(cells)
        chosen = decide(probabilities, self.cutoff)
        two = len(self.classes) == 2
        codes, distinct = pd.factorize(pd.array(texts, dtype="str"))
        reason = pd.Categorical.from_codes(codes[reasons], pd.Index(distinct), validate=False)
        answers = {
            "prediction": pd.Series(self.classes).array.take(chosen),
            "probability": probabilities[:, 1] if two else probabilities.max(axis=1),
            "reason": reason if categorical else distinct.take(reason.codes),
            "points": points,
        }
        return pd.DataFrame(answers, copy=False)

    @property
    def decision_rule(self) -> str:
        """One sentence on how a probability becomes a prediction."""
        target = printable(self.target)
        if len(self.classes) != 2:
            return f"Predict the likeliest {target}."
        negative, positive = map(printable, self.classes)
        return (
            f"Predict {target} = {positive} (the positive class) when its probability is above "
            f"the cut-off {spell(self.cutoff)}, else {negative}."
        )

    @property
    def blank_rule(self) -> str:
        """One sentence on where blanks go, if the tests leave that unsaid; else empty."""
        unsaid = dict.fromkeys(
            str(c) for c in self.conditions if c.takes_unseen_blank and c.has_ordinary
        )
        if not unsaid:
            return ON_BLANKS if any(column.blanks for column in self.columns) else ""
        return f"A blank in a column that had none in training meets only: {'; '.join(unsaid)}."

    @property
    def level_lists(self) -> dict[str, list[str]]:
        """In full, each list of levels that is too long for its test, under its abridged form."""
        lists = {}
        for condition in self._listed():
            items = level_items(condition.column, condition.levels)
            if short := abridged(items, len(condition.levels)):
                lists[f"{title(condition.column)}, {short}"] = items
        return lists

    def _listed(self) -> Iterator[Categories]:
        """Yield the tests that are printed with their levels."""
        return (c for c in self.conditions if isinstance(c, Categories))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reviewer should check before signing the model, a sentence or two each."""
        return tuple(protected_notes(self.columns))

    def __str__(self) -> str:
        lines = [*self._lines(), "", self.decision_rule, *filter(None, [self.blank_rule])]
        for head, items in self.level_lists.items():
            lines += wrapped(f"{head}:", items)
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])
