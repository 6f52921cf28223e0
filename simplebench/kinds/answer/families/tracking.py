"""Follows objects between people, or amounts between containers."""

from simplebench.kinds.answer.listing import list_item
from simplebench.kinds.family import Draw, Family
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import COLOURS, NAMES, THINGS, listed, numbered, with_article
from simplebench.records.items import AnswerItem

EVENTS = (2, 3, 5, 8, 12, 18, 27, 40, 60, 90)
HOLDERS = (4, 4, 4, 5, 5, 6, 7, 8, 10, 12)
CONTAINERS = ("jar", "box", "bag", "basket", "bowl", "tin")
CONTENTS = ("marbles", "beads", "coins", "buttons", "tokens", "pebbles")


def generate(draw: Draw) -> AnswerItem:
    return draw.rng.choice((_objects, _amounts))(draw.rng, draw.level)


def _objects(rng: Rng, level: int) -> AnswerItem:
    names = rng.sample(NAMES, HOLDERS[level - 1])
    held = dict(zip(names, rng.sample(THINGS, len(names)), strict=True))
    start = listed([f"{name} has {with_article(thing)}" for name, thing in held.items()])
    events, a = [], names[0]
    for _ in range(EVENTS[level - 1]):
        # One person of each event takes part in the next, so that the events build on each other.
        b = a
        a, c = rng.sample((name for name in names if name != b), 2)
        form = rng.between(0, min((level - 1) // 2, 3))
        if form == 1:
            events.append(f"{a} swaps with whoever has the {held[b]}.")
        elif form == 2:
            events.append(f"All at once, {a} passes to {b}, {b} to {c}, and {c} to {a}.")
            held[a], held[b], held[c] = held[c], held[a], held[b]
            continue
        elif form == 3:
            thing = held[c] if rng.chance(0.5) else held[rng.choice(names)]
            other = rng.choice([name for name in names if name not in (a, b)])
            events.append(
                f"If {c} has the {thing}, {a} swaps with {b}; otherwise {a} swaps with {other}."
            )
            b = b if held[c] == thing else other
        else:
            events.append(f"{a} swaps with {b}.")
        held[a], held[b] = held[b], held[a]
    asked = rng.shuffled([a, b]) if level <= 2 else rng.sample(names, len(names) // 2 + 1)
    prompt = (
        f"At the start, {start}. Then they exchange what they are holding, in this order:\n"
        f"{numbered(events)}\n\nWhat do {listed(asked)} have at the end? Name the objects in "
        "that order, one word each, separated by commas."
    )
    return list_item(prompt, [held[name] for name in asked])


def _amounts(rng: Rng, level: int) -> AnswerItem:
    container, things = rng.choice(CONTAINERS), rng.choice(CONTENTS)
    places = [f"the {colour} {container}" for colour in rng.sample(COLOURS, HOLDERS[level - 1] - 1)]
    count = {place: rng.between(8, 30 * level) for place in places}
    start = listed([f"{place} holds {count[place]} {things}" for place in places])
    events, target = [], places[0]
    for _ in range(EVENTS[level - 1]):
        source = target
        target, third = rng.sample((place for place in places if place != source), 2)
        form = rng.between(0, min(level // 2 + 1, 4))
        moved = rng.between(2, max(2, count[source] // 2))
        if count[source] < 4:
            events.append(f"Add {(added := rng.between(5, 30 * level))} {things} to {source}.")
            count[source], target = count[source] + added, source
            continue
        if form == 2:
            events.append(f"Swap the contents of {source} and {target}.")
            moved = count[source] - count[target]
        elif form == 3:
            events.append(f"Move half of the {things} in {source}, rounded down, to {target}.")
            moved = count[source] // 2
        elif form == 4:
            events.append(
                f"Move {moved} {things} from {source} to {target} if {target} holds fewer than "
                f"{third}; otherwise move them to {third}."
            )
            target = target if count[target] < count[third] else third
        else:
            events.append(f"Move {moved} {things} from {source} to {target}.")
        count[source] -= moved
        count[target] += moved
    prompt = (
        f"At the start, {start}. Follow these steps in order:\n{numbered(events)}\n\n"
        f"How many {things} does {target} hold at the end?"
    )
    return AnswerItem(prompt=prompt, expected=str(count[target]), match="number")


FAMILY = Family("tracking", "answer", "Object and state tracking", generate)
