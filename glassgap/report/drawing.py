"""What the templates of the validator's page and the monitoring page both call."""

import html

from glassgap.evaluation.means import wilson
from glassgap.evaluation.segments import MIN_SEGMENT_ROWS
from glassgap.readable.decimals import spell
from glassgap.report import glossary, phrases
from glassgap.report.axes import Axis
from glassgap.report.layout import lay_out
from glassgap.report.pages import render
from glassgap.report.worked_example import worked_example


def draw_page(template: str, **context: object) -> str:
    """Render a page that draws a model and its diagnostics."""
    return render(
        template,
        say=phrases,
        glossary=glossary,
        spell=spell,
        Axis=Axis,
        wilson=wilson,
        lay_out=lay_out,
        worked_example=worked_example,
        min_segment_rows=MIN_SEGMENT_ROWS,
        **context,
    )


def in_frame(page: str) -> str:
    """Wrap a page for a notebook, whose own styles it must neither take nor change."""
    style = "width:100%;height:800px;border:0"
    return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'
