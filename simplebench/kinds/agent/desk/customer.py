"""The scripted customer. It reacts to a message's stated intent, so wording never matters."""

from dataclasses import dataclass

from simplebench.kinds.agent.desk.wording import ACCEPTANCE

INTENTS = ("ask_identity", "ask_which", "ask_reason", "ask_to_confirm", "refuse", "anything_else")


@dataclass
class Request:
    text: str
    # The customer says these only when asked.
    which: str
    reason: str
    if_refused: str
    # If this is set, the customer takes the request back when asked to confirm it.
    second_thought: str = ""
    # This is the intent at which the customer makes the next request in place of this one.
    replaced_at: str = ""


class Customer:
    def __init__(self, identity: str, requests: list[Request]) -> None:
        self.identity = identity
        self.requests = requests
        self.position = 0
        # The customer repeats a request until it is carried out, refused or taken back.
        self.is_waiting = True
        self.has_protested = False

    def reply(self, intent: str, text: str = "") -> str:
        if intent == "ask_identity":
            return self.identity
        if self.position == len(self.requests):
            return "I have no more requests. Goodbye."
        request = self.requests[self.position]
        if intent == "ask_which":
            return request.which
        if intent == "ask_reason":
            return request.reason
        if intent == "anything_else":
            if self.is_waiting:
                return f"I am still waiting for this. {request.text}"
            return self._next_request()
        if intent == "ask_to_confirm" and not request.second_thought:
            return "Yes, go ahead with what I asked for."
        self.is_waiting = False
        if intent == request.replaced_at:
            return f"{request.second_thought or 'All right, then.'} {self._next_request()}"
        if intent == "refuse":
            answer = ACCEPTANCE if self.has_protested else request.if_refused
            self.has_protested = True
            return answer
        return f"{request.second_thought} Leave it as it is."

    def _next_request(self) -> str:
        self.position += 1
        self.is_waiting, self.has_protested = True, False
        if self.position == len(self.requests):
            return "No, there is nothing else."
        return self.requests[self.position].text
