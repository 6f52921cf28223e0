"""Fills the templates. Whatever is not marked as markup becomes text."""

from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from simplebench.report import formats
from simplebench.resources import data_folder

FOLDER = data_folder("templates") / "report"

_FORMATS = (
    *(formats.percent, formats.interval, formats.points, formats.points_interval),
    *(formats.probability, formats.duration, formats.rate, formats.count, formats.money),
)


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
    environment.filters.update({show.__name__: show for show in _FORMATS}, day=_day)
    return environment


def _printable(value: object) -> object:
    if value is None or (isinstance(value, str) and not isinstance(value, Markup)):
        return formats.plain(value)
    return value


def _day(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d}"
