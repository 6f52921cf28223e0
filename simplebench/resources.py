"""Finds the data that ships with simplebench."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent


def data_folder(name: Literal["tasks", "sequences", "templates"]) -> Path:
    """The folder lies inside the package in a wheel, and beside it in a checkout."""
    packaged = _PACKAGE / "data" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name
