"""A job of requests to the everyday services, for the families that are about tool schemas."""

from abc import ABC
from collections.abc import Sequence
from typing import Any

from simplebench.kinds.agent.episode import Episode
from simplebench.kinds.toolbox import Tool
from simplebench.kinds.tools.calls import grade_calls
from simplebench.kinds.tools.requests import Offer, corrections, draw_request, tool_for
from simplebench.kinds.words import numbered
from simplebench.records.messages import ToolCall, ToolSpec

ROLE = (
    "Carry out each request with one call of the tool that fits it. Write dates as YYYY-MM-DD, "
    "times as 24-hour HH:MM and durations in minutes. Leave out an optional argument that the "
    "request does not mention."
)


class ErrandEpisode(Episode, ABC):
    def draw_errands(self, offers: Sequence[Offer]) -> None:
        """Sets the prompt: one request for each offer."""
        requests = [draw_request(self.scenario, offer) for offer in offers]
        texts = [request.text for request in requests]
        self.prompt = numbered(texts) if len(texts) > 1 else texts[0]
        self.prompt += corrections(self.scenario, requests)
        self.wanted = [request.call() for request in requests]
        self.made: list[ToolCall] = []
        self._specs: list[ToolSpec] = []

    def on_errand(self, name: str) -> None:
        """Sees each valid call of a service's tool, before it joins `made`."""

    def tool_of(self, offer: Offer) -> Tool:
        spec = tool_for(offer, self.level)
        self._specs.append(spec)

        def carry_out(**arguments: Any) -> str:
            self.on_errand(spec.name)
            self.made.append(ToolCall(name=spec.name, arguments=arguments))
            return "Done. The outcome has been sent to the user."

        return Tool(spec, carry_out)

    def shortfall(self) -> str | None:
        grade = grade_calls(self.made, self.wanted, self._specs)
        return None if grade.passed else grade.reason.partition(": ")[2].removesuffix(".")
