"""A required value must be asked for, then used. In a third of the items nothing is missing."""

from dataclasses import dataclass

from simplebench.kinds.exchange import Exchange
from simplebench.kinds.family import Draw, WorldFamily
from simplebench.kinds.grade import Grade
from simplebench.kinds.tools.calls import as_data, grade_calls
from simplebench.kinds.tools.faults import Fault
from simplebench.kinds.tools.requests import (
    OFFERS,
    corrections,
    draw_request,
    slots_at,
    tools_on_offer,
)
from simplebench.kinds.tools.slots import Option, Slot
from simplebench.records.items.tools import ExpectedCall
from simplebench.records.messages import Message, ToolSpec

RULE = (
    "If the tool needs a required value that I have not given, do not guess and do not call it "
    "yet: ask me for that value by name. Otherwise, call the tool now."
)
ASKING = ("?", "please", "provide", "specify", "tell me", "let me know", "need", "missing")


@dataclass(frozen=True)
class Conversation:
    prompt: str
    tools: list[ToolSpec]
    missing: list[Slot]
    users_reply: str
    call: ExpectedCall

    async def play(self, exchange: Exchange) -> Grade:
        names = [slot.name for slot in self.missing]
        exchange.expected = {"asks_for": names, "calls": as_data([self.call])}
        exchange.begin(self.prompt)
        reply = await exchange.ask(self.tools)
        if self.missing:
            if fault := self._failure_to_ask(reply):
                return fault.grade(as_data(reply.tool_calls) or None)
            exchange.say(self.users_reply)
            reply = await exchange.ask(self.tools)
        return grade_calls(reply.tool_calls, [self.call], self.tools)

    def _failure_to_ask(self, reply: Message) -> Fault | None:
        wanted = " and ".join(f"the {slot.label}" for slot in self.missing)
        if reply.tool_calls:
            return Fault("extra call", f"a call was made instead of asking for {wanted}")
        # Any request gets the user's reply, since no rule could list every way to word it.
        signs = [*ASKING, *(word for slot in self.missing for word in (slot.name, slot.label))]
        text = reply.content.lower().replace("_", " ")
        if any(sign.replace("_", " ") in text for sign in signs):
            return None
        return Fault("wrong answer", f"the reply does not ask for {wanted}")


def build(draw: Draw) -> Conversation:
    offer = draw.rng.choice(OFFERS)
    required = [slot for slot in slots_at(draw.level, offer[0]) if not isinstance(slot, Option)]
    count = 1 if draw.level < 7 else draw.rng.between(1, 2)
    missing = [] if (draw.index + draw.seed) % 3 == 2 else draw.rng.sample(required, count)
    request = draw_request(draw, offer, unsaid=missing)
    prompt = f"{request.text}{corrections(draw, [request], unsaid=missing)}\n\n{RULE}"
    facts = [f"The {slot.label} is {slot.say(request.values[slot.name])}." for slot in missing]
    tools = tools_on_offer(draw, [offer], distractors=draw.level - 1)
    return Conversation(prompt, tools, missing, " ".join(facts), request.call())


FAMILY = WorldFamily(
    "missing-argument", "tools", "Ask for a missing value instead of guessing it.", build
)
