"""A chain of related amounts, among facts that do not matter."""

from itertools import pairwise

from simplebench.kinds.family import Draw, Family
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES
from simplebench.records.items import AnswerItem

STEPS = (1, 2, 3, 4, 6, 8, 12, 17, 24, 34)
IRRELEVANT = (1, 1, 2, 3, 4, 6, 8, 11, 14, 18)
LARGEST = (20, 30, 50, 90, 150, 300, 600, 1_500, 4_000, 9_000)
# The verb in the past and in its plain form, and what is counted.
SETTINGS = (
    ("collected", "collect", ("stamps", "coins", "shells", "postcards")),
    ("sold", "sell", ("tickets", "programmes", "badges", "posters")),
    ("planted", "plant", ("tulips", "roses", "daisies", "lilies")),
    ("baked", "bake", ("rolls", "muffins", "biscuits", "pies")),
    ("picked", "pick", ("apples", "pears", "plums", "cherries")),
    ("packed", "pack", ("books", "plates", "candles", "towels")),
    ("delivered", "deliver", ("letters", "parcels", "leaflets", "newspapers")),
)
ASIDES = (
    "{name} is {number} years old.",
    "{name} lives at number {number}.",
    "{name} took a break of {number} minutes.",
)
MULTIPLES = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}
SHARES = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth"}


def generate(draw: Draw) -> AnswerItem:
    rng, level = draw.rng, draw.level
    did, do, nouns = rng.choice(SETTINGS)
    noun, other_noun = rng.sample(nouns, 2)
    names = rng.sample(NAMES, STEPS[level - 1] + 1 + IRRELEVANT[level - 1])
    chain, bystanders = names[: STEPS[level - 1] + 1], names[STEPS[level - 1] + 1 :]
    amounts = {chain[0]: rng.between(6, LARGEST[level - 1])}
    facts = [f"{chain[0]} {did} {amounts[chain[0]]} {noun}."]
    for known, name in pairwise(chain):
        facts.append(_relate(rng, level, amounts, name, known, did, noun))
    for bystander, name in zip(bystanders, rng.sample(chain, len(bystanders)), strict=True):
        number = rng.between(18, 70)
        if level >= 3 and rng.chance(0.5):
            fact = _relate(rng, level, amounts, bystander, name, did, noun)
        elif rng.chance(0.5):
            fact = f"{name} {did} {number} {other_noun}."
        else:
            fact = rng.choice(ASIDES).format(name=name, number=number)
        facts.insert(rng.between(1, len(facts)), fact)

    asked = [chain[-1], rng.choice(chain[:-1])] if level > 1 and rng.chance(0.4) else chain[-1:]
    question = f"How many {noun} did {' and '.join(asked)} {do}{' in total' * (len(asked) > 1)}?"
    story = " ".join(rng.shuffled(facts) if level >= 4 else facts)
    total = sum(amounts[name] for name in asked)
    return AnswerItem(prompt=f"{story}\n\n{question}", expected=str(total), match="number")


def _relate(
    rng: Rng, level: int, amounts: dict[str, int], name: str, known: str, did: str, noun: str
) -> str:
    """Gives `name` an amount, and returns the fact from which it follows."""
    base, largest = amounts[known], LARGEST[level - 1]
    gap, factor = rng.between(2, largest), rng.between(2, 5)
    # Each is the new amount, the comparison, and the same comparison from the other side.
    more, fewer = f"{gap} more {noun} than", f"{gap} fewer {noun} than"
    multiple, share = (f"{words[factor]} as many {noun} as" for words in (MULTIPLES, SHARES))
    options: list[tuple[int, str, str | None]] = [(base + gap, more, fewer)]
    if base - gap >= 2:
        options += [(base - gap, fewer, more)] * 2
    if base <= largest * 3:
        options.append((base * factor, multiple, share))
    if level >= 2 and base % factor == 0 and base > factor:
        options += [(base // factor, share, multiple)] * 2
    if level >= 5 and base <= largest * 3:
        options.append((base * factor + gap, f"{gap} more than {multiple}", None))
    others = [other for other in amounts if other != known]
    if level >= 3 and others and rng.chance(0.2):
        other = rng.choice(others)
        amounts[name] = base + amounts[other]
        return f"{name} {did} as many {noun} as {known} and {other} together."
    amounts[name], forward, backward = rng.choice(options)
    if backward and level >= 4 and rng.chance(0.4):
        return f"{known} {did} {backward} {name}."
    return f"{name} {did} {forward} {known}."


FAMILY = Family("word-problems", "answer", "Word problems with irrelevant facts", generate)
