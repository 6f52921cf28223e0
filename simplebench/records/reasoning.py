"""Separates reasoning that a model wrote inline from its answer."""

from simplebench.records.messages import Message

OPEN, CLOSE = "<think>", "</think>"


def split_reasoning(text: str) -> tuple[str, str]:
    """Returns (reasoning, answer). Reasoning is each block, and all before a lone closing tag."""
    thoughts: list[str] = []
    answer: list[str] = []
    *closed, tail = text.split(CLOSE)
    for part in closed:
        before, opened, inside = part.partition(OPEN)
        answer.append(before)
        if not opened:
            inside, answer = "".join(answer), []
        thoughts.append(inside)
    before, _, unclosed = tail.partition(OPEN)
    answer.append(before)
    thoughts.append(unclosed)
    return "\n".join(filter(None, map(str.strip, thoughts))), "".join(answer)


def without_inline_reasoning(message: Message) -> Message:
    """The message with inline reasoning moved from `content` to `reasoning`."""
    if OPEN not in message.content and CLOSE not in message.content:
        return message
    inline, answer = split_reasoning(message.content)
    reasoning = "\n".join(filter(None, (message.reasoning, inline))) or None
    return message.model_copy(update={"content": answer.lstrip(), "reasoning": reasoning})
