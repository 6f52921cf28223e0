"""Fills the templates, and embeds scripts and data. Anything not marked as markup is escaped."""

import base64
import hashlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from simplebench.errors import SimplebenchError
from simplebench.report import formats
from simplebench.resources import data_folder

FOLDER = data_folder("templates") / "report"

_SCRIPTS = (
    *("dom.js", "address.js", "page.js"),
    *("exchange.js", "search.js", "filters.js", "item.js", "items.js"),
)
_FORMATS = (
    *(formats.percent, formats.interval, formats.points, formats.points_interval),
    *(formats.probability, formats.duration, formats.rate, formats.count, formats.money),
)
# What a headline keeps on one line: a command, a number with its unit, or else a word.
_PHRASE = re.compile(r"\S*`[^`]*`\S*|[(+-]?(?:\d[\d.,-]*)?\d (?![^\s`]*`)\S+|\S+")


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        {show.__name__: show for show in _FORMATS}, day=_day, phrases=_PHRASE.findall
    )
    return environment


def _printable(value: object) -> object:
    if value is None or (isinstance(value, str) and not isinstance(value, Markup)):
        return formats.plain(value)
    return value


def _day(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d}"


def as_json(value: object) -> Markup:
    """Return one line of JSON that cannot end its script element, or open a comment in it."""
    text = to_json(value, inf_nan_mode="strings", fallback=str).decode()
    return Markup(text.replace("<", "\\u003c"))


def page_scripts(has_charts: bool) -> list[str]:
    """Return the script for the page's head, and then those for the end of its body."""
    theme, *others = ((FOLDER / name).read_text("utf-8") for name in ("theme.js", *_SCRIPTS))
    scripts = [theme, "\n".join(others)]
    return [*scripts, plotly_script()] if has_charts else scripts


def plotly_script() -> str:
    # Found without importing plotly, which takes longer than writing a report.
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise SimplebenchError("The report needs plotly. Run: pip install plotly")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8")


def content_policy(scripts: Iterable[str]) -> str:
    """Return a policy that forbids all requests, and all scripts except these."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()) for script in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
