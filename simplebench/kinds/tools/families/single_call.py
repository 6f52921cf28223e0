"""One request, one call."""

from simplebench.kinds.family import Draw, Family
from simplebench.kinds.tools.requests import OFFERS, corrections, draw_request, tools_on_offer
from simplebench.records.items import ToolsItem


def generate(draw: Draw) -> ToolsItem:
    request = draw_request(draw, draw.rng.choice(OFFERS))
    prompt = request.text + corrections(draw, [request])
    tools = tools_on_offer(draw, [request.offer], distractors=draw.level - 1)
    return ToolsItem(prompt=prompt, tools=tools, calls=[request.call()])


FAMILY = Family("single-call", "tools", "Turn one request into one exact call.", generate)
