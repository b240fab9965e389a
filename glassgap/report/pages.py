"""Fill the HTML templates. Every value is escaped, and a missing one is an error."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("glassgap.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **context: object) -> str:
    """Render a file of ``glassgap/report/templates``."""
    return _TEMPLATES.get_template(template).render(context)
