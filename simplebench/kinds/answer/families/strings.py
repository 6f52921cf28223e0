"""Edits a string of letters step by step."""

from string import ascii_lowercase

from simplebench.kinds.family import Draw, Family
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES, THINGS, counted, numbered, ordinal
from simplebench.records.items import AnswerItem

STEPS = (2, 2, 3, 4, 6, 9, 13, 19, 28, 40)
WORDS = (1, 1, 2, 2, 2, 3, 3, 4, 5, 6)
# How many of the edits, which are listed from the easiest, a level draws from.
EDITS = (4, 6, 7, 8, 9, 10, 11, 12, 12, 12)
OPENINGS = (
    'Start with the string "{text}" and apply these steps in order.',
    '{name} types "{text}" and then edits it with these steps, in order.',
    '{name} makes a password from "{text}" by following these steps in order.',
)


def generate(draw: Draw) -> AnswerItem:
    rng, level = draw.rng, draw.level
    text = "".join(rng.sample(THINGS, WORDS[level - 1]))
    opening = rng.choice(OPENINGS).format(text=text, name=rng.choice(NAMES))
    steps, seen, usual_length = [], {text}, len(text)
    for _ in range(STEPS[level - 1]):
        edits = _edits(rng, text)[: EDITS[level - 1]]
        # Adding a word always gives a new string; it is kept rare once the string has grown.
        useful = [
            (step, result)
            for step, result in edits
            if result not in seen and max(3, usual_length - 3) <= len(result) <= usual_length + 12
        ]
        step, text = rng.choice(useful or edits[:1])
        steps.append(step)
        seen.add(text)
    prompt = f"{opening}\n{numbered(steps)}\n\nWhat is the final string? Write it without spaces."
    return AnswerItem(prompt=prompt, expected=text, match="text")


def _edits(rng: Rng, text: str) -> list[tuple[str, str]]:
    word, old, new = rng.choice(THINGS), rng.choice(text), rng.choice(ascii_lowercase)
    i, j = sorted(rng.sample(range(len(text)), 2))
    ith, jth = ordinal(i + 1), ordinal(j + 1)
    moved = rng.between(1, min(6, len(text) - 1))
    front = f"first {counted(moved, 'letter').removeprefix('1 ')}"
    following = ascii_lowercase[(ascii_lowercase.index(text[j]) + 1) % 26]
    return [
        (f'Add "{word}" to the end.', text + word),
        (f'Add "{new}" to the start.', new + text),
        (f'Replace every "{old}" with "{new}".', text.replace(old, new)),
        ("Delete the last letter.", text[:-1]),
        ("Reverse the whole string.", text[::-1]),
        (f'Delete every "{old}".', text.replace(old, "")),
        (f"Move the {front} to the end.", text[moved:] + text[:moved]),
        (f"Delete the {jth} letter.", text[:j] + text[j + 1 :]),
        (
            f"Swap the {ith} and {jth} letters.",
            text[:i] + text[j] + text[i + 1 : j] + text[i] + text[j + 1 :],
        ),
        (
            f"Reverse the part from the {ith} to the {jth} letter, both included.",
            text[:i] + text[i : j + 1][::-1] + text[j + 1 :],
        ),
        (
            f"Change the {jth} letter to the next one in the alphabet (z becomes a).",
            text[:j] + following + text[j + 1 :],
        ),
        (
            "Move the letters in even positions (2nd, 4th and so on) to the end, in their order.",
            text[::2] + text[1::2],
        ),
    ]


FAMILY = Family("strings", "answer", "String operations", generate)
