"""Items whose answer is a list of words."""

from simplebench.kinds.words import listed
from simplebench.records.items import AnswerItem


def list_item(prompt: str, parts: list[str]) -> AnswerItem:
    """The prompt fixes the order and asks for commas; every usual way to place them is right."""
    forms = [", ".join(parts), ",".join(parts), listed(parts)]
    if len(parts) > 2:
        forms.append(f"{', '.join(parts[:-1])}, and {parts[-1]}")
    return AnswerItem(prompt=prompt, expected=list(dict.fromkeys(forms)), match="text")
