"""Render a report as HTML: a self-contained page, or a summary for notebooks."""

from base64 import b64encode
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from supplylab.version import __version__

_TEMPLATES = Environment(
    loader=PackageLoader("supplylab.reports"), autoescape=True, trim_blocks=True, undefined=StrictUndefined
)


def render_page(report: object, charts: Iterable[tuple[str, bytes]]) -> str:
    """Each of `charts` is a title and an SVG. Embedded as an image, an SVG cannot run scripts."""
    images = [(title, b64encode(svg).decode()) for title, svg in charts]
    return _TEMPLATES.get_template("report.html").render(report=report, charts=images, version=__version__)


def render_summary(report: object) -> str:
    return _TEMPLATES.get_template("summary.html").render(report=report)
