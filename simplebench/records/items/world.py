"""Items that need a simulated world, which is built again from its seed."""

from pydantic import Field

from simplebench.records.items.base import MAX_LEVEL, BaseItem


class WorldItem(BaseItem):
    family: str
    level: int = Field(ge=1, le=MAX_LEVEL)
    version: int
    seed: int
    index: int = Field(ge=0)
