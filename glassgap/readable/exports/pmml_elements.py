"""The small pieces of a PMML document."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element


def element(tag: str, *children: Element, **attributes: object) -> Element:
    made = Element(tag, {name: _spell(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def data_type(value: object) -> str:
    kinds = {bool: "boolean", int: "integer", float: "double"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), "string")


def constant(value: object) -> Element:
    if value is None:
        return element("Constant", missing=True)
    made = element("Constant", dataType=data_type(value))
    made.text = _spell(value)
    return made


def call(function: str, *arguments: object) -> Element:
    """Apply a built-in function; an argument that is no element is a constant."""
    parts = (part if isinstance(part, Element) else constant(part) for part in arguments)
    return element("Apply", *parts, function=function)


def first_of(branches: Sequence[tuple[Element, object]], otherwise: Element) -> Element:
    for test, value in reversed(branches):
        otherwise = call("if", test, value, otherwise)
    return otherwise


def _spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
