"""Plays a recorded reply through simplebench's own prompt, extraction and grader."""

import asyncio
from dataclasses import dataclass, field

from simplebench.kinds.exchange import Ask, Exchange
from simplebench.kinds.grade import Grade
from simplebench.kinds.play import play
from simplebench.records.items import Item
from simplebench.records.messages import Message
from simplebench.sandbox.base import Sandbox


@dataclass(frozen=True)
class Agreement:
    """One row of the published table."""

    measure: str
    agreed: int
    total: int
    target: float
    # One line for each disagreement: which record, and the grader's reason.
    disagreements: list[str] = field(default_factory=list)

    @property
    def met(self) -> bool:
        return self.total > 0 and self.agreed / self.total >= self.target


def replay(item: Item, reply: str | Message, sandbox: Sandbox | None = None) -> Grade:
    if isinstance(reply, str):
        reply = Message(role="assistant", content=reply, finish="stop")
    return asyncio.run(play(item, Exchange(_always(reply), sandbox)))


def _always(reply: Message) -> Ask:
    async def ask(*_: object) -> Message:
        return reply

    return ask
