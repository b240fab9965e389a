"""A model as PMML 4.4, in the element that a decision engine expects for its shape."""

import re
from xml.etree.ElementTree import Element, indent, tostring
from xml.sax.saxutils import unescape

from ..additive import Additive
from ..blocks import Block
from ..cells import Column, ModelError
from ..model import Label, Model
from ..partition import Partition
from ..points_table import PointsTable
from ..reasons import MAX_REASONS
from ..schema import blank_numbers
from ..tree import Leaf, Node, Tree
from ..wording import printable, quoted
from .formulas import OUTPUTS, Ref, formulas
from .pmml_elements import data_type, element
from .pmml_fields import Fields
from .pmml_reading import is_text
from .spellings import readable_forms

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TEXT_CONSTANT = re.compile(r'(?<="string">)[^<]+(?=</Constant>)')


def write_pmml(model: Model) -> str:
    """See :func:`glassgap.readable.to_pmml`."""
    writer = _Writer(model)
    header = element(
        "Header", element("Application", name="glassgap"), description=_description(model)
    )
    root = element(
        "PMML", header, *writer.parts(), xmlns="http://www.dmg.org/PMML-4_4", version="4.4"
    )
    indent(root)
    text = tostring(root, encoding="unicode")
    if found := _NOT_IN_XML.search(text):
        raise ModelError(
            f"XML cannot hold the character {found[0]!r} in one of this model's names."
        )
    text = _TEXT_CONSTANT.sub(lambda found: _in_one_piece(found[0]), text)
    text = text.replace("\r", "&#13;")  # A parser would read a bare one as a line feed.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _in_one_piece(escaped: str) -> str:
    """Turn text into CDATA if a parser may hand it over in pieces: PMML4S keeps only the last."""
    text = unescape(escaped)
    if "\r" in text or "]]>" in text or not re.search(r"[^ -~]|[<>&\]]", text):
        return escaped
    return f"<![CDATA[{text}]]>"


def _description(model: Model) -> str:
    lines = [f"A readable model of {quoted(model.target)}.", model.decision_rule]
    for column in model.columns:
        if column.kind == "number":
            forms = readable_forms(column) if is_text(column) else "takes plain numbers"
            lines.append(f"{quoted(column.name)} {forms}.")
    return " ".join([*lines, "Any other text in a number field is invalid."])


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model = model
        *self.layers, answers = formulas(model)
        self.answers = {step.name: step for step in answers}
        self.fields = Fields(model)
        self.label_type = data_type(model.classes[0])
        self.is_scorecard = (
            isinstance(model, PointsTable) and len(model.classes) == 2 and model.size
        )
        taken = {*OUTPUTS, *(column.name for column in model.columns)}
        self.target = self.fields.name("target") if model.target in taken else model.target

    def parts(self) -> list[Element]:
        model = self.model
        declared = list(map(_data_field, model.columns))
        if isinstance(model, PointsTable) and self.is_scorecard:
            main = self._scorecard(model)
        else:
            values = [element("Value", value=label) for label in model.classes]
            kinds = {"optype": "categorical", "dataType": self.label_type}
            declared.append(element("DataField", *values, name=self.target, **kinds))
            main = self._tree(model) if isinstance(model, Partition) else self._regression()
        return [element("DataDictionary", *declared), main]

    def _model(
        self, tag: str, outputs: list[Element], *body: Element, **settings: object
    ) -> Element:
        mined = [
            element(
                "MiningField",
                name=column.name,
                invalidValueTreatment="asIs" if is_text(column) else "returnInvalid",
            )
            for column in self.model.columns
        ]
        if not self.is_scorecard:
            mined.append(element("MiningField", name=self.target, usageType="target"))
        steps = [step for layer in self.layers for step in layer]
        steps.append(self.answers["reason"]._replace(name="reasons"))
        return element(
            tag,
            element("MiningSchema", *mined),
            element("Output", *outputs),
            element("LocalTransformations", *self.fields.derived(steps)),
            *body,
            functionName="regression" if self.is_scorecard else "classification",
            **settings,
        )

    def _output(self, name: str, *content: Element, **settings: object) -> Element:
        kind = {"prediction": self.label_type, "probability": "double", "points": "double"}
        settings = {"feature": "transformedValue", "dataType": kind.get(name, "string")} | settings
        optype = "continuous" if name in ("probability", "points") else "categorical"
        return element(
            "OutputField", *content, name=self.fields.name(name), optype=optype, **settings
        )

    def _computed(self, name: str) -> Element:
        formula = Ref("reasons") if name == "reason" else self.answers[name].formula
        return self._output(name, self.fields.expression(formula))

    def _tree(self, model: Partition) -> Element:
        """Write a tree as it is, and a rule list as a root whose first true child answers."""

        def leaf(predicate: Element, counts: tuple[float, ...]) -> Element:
            shares = [
                element(
                    "ScoreDistribution", value=label, recordCount=n, probability=n / sum(counts)
                )
                for label, n in zip(model.classes, counts, strict=True)
            ]
            score = model.classes[model.answer(counts)[0]]
            return element("Node", predicate, *shares, score=score, recordCount=sum(counts))

        def branch(predicate: Element, node: Node) -> Element:
            if isinstance(node, Leaf):
                return leaf(predicate, node.counts)
            yes = branch(self.fields.predicate([node.condition]), node.yes)
            return element("Node", predicate, yes, branch(element("True"), node.no))

        if isinstance(model, Tree):
            root = branch(element("True"), model.root)
        else:
            rules = (leaf(self.fields.predicate(c.conditions), c.counts) for c in model.cases)
            root = element("Node", element("True"), *rules)
        positive: dict[str, Label] = {"value": model.classes[1]} if len(model.classes) == 2 else {}
        outputs = [
            self._output("prediction", feature="predictedValue"),
            self._output("probability", feature="probability", **positive),
            *map(self._computed, ["reason", "points"]),
        ]
        return self._model("TreeModel", outputs, root, missingValueStrategy="none")

    def _scorecard(self, table: PointsTable) -> Element:
        def characteristic(block: Block) -> Element:
            attributes = [
                element("Attribute", self.fields.predicate([b.condition]), partialScore=b.points[0])
                for b in block.bins
            ]
            return element(
                "Characteristic",
                *attributes,
                name=self.fields.name(f"points for {block.column.name}"),
                reasonCode=printable(block.column.reason) or block.title,
                baselineScore=round(float(block.shares @ block.points[:, 0]), 6),
            )

        ranks = range(1, min(MAX_REASONS, table.size) + 1)
        outputs = [
            *map(self._computed, ["prediction", "probability", "reason"]),
            self._output("points", feature="predictedValue"),
            *(self._output(f"reason_code_{r}", feature="reasonCode", rank=r) for r in ranks),
        ]
        return self._model(
            "Scorecard",
            outputs,
            element("Characteristics", *map(characteristic, table.blocks)),
            initialScore=table.base,
            useReasonCodes=True,
            reasonCodeAlgorithm="pointsBelow" if table.slope < 0 else "pointsAbove",
            baselineMethod="mean",
        )

    def _regression(self) -> Element:
        """Write a logistic regression on each class's total."""
        model = self.model
        assert isinstance(model, Additive)
        two = len(model.classes) == 2
        tables = [
            element(
                "RegressionTable",
                element(
                    "NumericPredictor", name=self.fields.name(total.name), coefficient=model.slope
                ),
                intercept=intercept,
                targetCategory=label,
            )
            for label, intercept, total in zip(
                model.classes[two:], model.intercept, self.layers[0], strict=True
            )
        ]
        if two:
            tables.append(element("RegressionTable", intercept=0, targetCategory=model.classes[0]))
        outputs = list(map(self._computed, OUTPUTS))
        method = "logit" if two else "softmax"
        return self._model("RegressionModel", outputs, *tables, normalizationMethod=method)


def _data_field(column: Column) -> Element:
    if is_text(column):
        return element("DataField", name=column.name, optype="categorical", dataType="string")
    marks = blank_numbers(column.schema) if column.schema else ()
    blanks = [element("Value", value=mark, property="missing") for mark in marks]
    return element("DataField", *blanks, name=column.name, optype="continuous", dataType="double")
