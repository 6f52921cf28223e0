"""The research families."""

from simplebench.kinds.family import Family, WorldFamily
from simplebench.kinds.research.families import grounded_research

FAMILIES: tuple[Family | WorldFamily, ...] = (grounded_research.FAMILY,)
