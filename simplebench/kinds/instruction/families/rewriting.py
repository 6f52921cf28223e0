"""Rewrites a report in a house style. The rules leave one right text, so no fact can be lost.

The top levels first cut the report to a few sentences that still name every client.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from simplebench.kinds.family import Draw, World, WorldFamily
from simplebench.kinds.instruction import reports as wording
from simplebench.kinds.instruction.rewrites import Digest, Rewrite
from simplebench.kinds.people import CITIES, SURNAMES, WEEKDAYS, some_day, spelled
from simplebench.kinds.rng import Rng
from simplebench.kinds.search_effort import is_hard_to_cover
from simplebench.kinds.words import COLOURS, NAMES, THINGS, TOWNS, listed, numbered

SENTENCES = (1, 2, 3, 4, 6, 9, 14, 24, 40, 58)
# The level at which each rule first appears.
NAMES_FROM, DATES_FROM, AMOUNTS_FROM, ORDER_FROM, OMISSIONS_FROM, WORKING_DAYS_FROM = range(3, 9)


class Cut(NamedTuple):
    clients: int
    # How many sentences may stay, and how many clients each names.
    kept: int
    width: int
    # The fewest nodes in which a backtracking search may find sentences to keep.
    nodes: int


CUTS = {8: Cut(22, 5, 5, 30), 9: Cut(34, 8, 5, 200), 10: Cut(46, 11, 5, 1500)}


@dataclass(frozen=True)
class Event:
    who: str
    town: str
    day: date
    amount: int
    action: str
    clients: list[str]
    # The sentence as the original has it.
    text: str


def build(draw: Draw) -> World:
    rng, level = draw.rng, draw.level
    if level == 1:
        return _one_change(rng)
    trade, count = rng.choice(wording.TRADES), SENTENCES[level - 1]
    cut = CUTS.get(level)
    clients, enough = _clients(rng, cut, count) if cut else ([[]] * count, [])
    events = _events(rng, trade, clients, level)
    towns = [events[position].town for position in enough]
    anchor = events[0].day
    if level >= ORDER_FROM:
        events = rng.shuffled(events)
    original = "\n".join(event.text for event in events)
    rules = [
        f'Write "{trade.term}" instead of "{trade.thing}".',
        'Write each date in the form "On YYYY-MM-DD".',
    ]
    if level >= DATES_FROM:
        rules[-1] += " Where a date is given by reference to another, work it out and write it so."
    if level >= WORKING_DAYS_FROM:
        rules[-1] += (
            " Working days are Monday to Friday, and counting starts with the first one after "
            f"(or before) the date referred to. {anchor} is a {WEEKDAYS[anchor.weekday()]}."
        )
    if level >= AMOUNTS_FROM:
        rules.append(
            f'Work out each amount that is given by comparison, and write it in the form "a '
            f'{trade.term} of 12 {trade.unit}", without the part in brackets.'
        )
    if cut:
        rules.append(
            f'Keep at most {cut.kept} sentences. The names after "on behalf of" are clients, and '
            f"each of the {cut.clients} clients must be in at least one sentence that you keep. It "
            "can be done, and any such choice is right. A sentence that you leave out still counts "
            "for working out dates and amounts."
        )
    elif level >= OMISSIONS_FROM:
        limit = sorted(event.amount for event in events)[count // 5]
        rules.append(f"Leave out each sentence whose amount is under {limit} {trade.unit}.")
        events = [event for event in events if event.amount >= limit]
    if level >= ORDER_FROM:
        rules.append("Sort the sentences by date, earliest first. Ties keep their present order.")
        events.sort(key=lambda event: event.day)
    if level >= NAMES_FROM:
        rules.append(
            "In your text, give a person's full name the first time. After that give the surname "
            "alone, or the first name alone if someone else in your text has the same surname."
        )
    prompt = (
        f"Rewrite this report in our house style.\n\n{original}\n\nHouse style:\n{numbered(rules)}"
        "\n\nChange nothing else: keep every other word as it is. Reply with the new report "
        "between <text> and </text>, one sentence on each line."
    )
    if not cut:
        return Rewrite(prompt, original, _styled(trade, events, level))

    def styled(kept: list[str]) -> str:
        return _styled(trade, [event for event in events if event.town in kept], level)

    by_town = {event.town: event.clients for event in events}
    return Digest(prompt, original, styled(towns), by_town, cut.kept, styled)


def _clients(rng: Rng, cut: Cut, count: int) -> tuple[list[list[str]], list[int]]:
    """Return the clients of each sentence, and the positions of a few that name them all."""
    names = rng.sample(wording.CLIENTS, cut.clients)
    groups = [names[start :: cut.kept] for start in range(cut.kept)]
    groups += [[] for _ in range(count - cut.kept)]
    uses = Counter(names)
    for group in groups:
        # Every client ends up in about as many sentences, so none is a place to start.
        others = (name for name in names if name not in group)
        rarest = sorted(others, key=lambda name: uses[name] + 2 * rng.random())
        added = rarest[: cut.width - len(group)]
        group += added
        uses.update(added)
    order = rng.shuffled(range(count))
    clients = [sorted(groups[old]) for old in order]
    if not is_hard_to_cover(clients, cut.kept, cut.nodes):
        return _clients(rng, cut, count)
    return clients, [order.index(old) for old in range(cut.kept)]


def _one_change(rng: Rng) -> Rewrite:
    colours = [colour for colour in COLOURS if colour != "orange"]
    options = {"name": NAMES, "colour": colours, "thing": THINGS, "city": CITIES}
    pairs = {key: rng.sample(values, 2) for key, values in (options | {"day": WEEKDAYS}).items()}
    before = {key: pair[0] for key, pair in pairs.items()}
    changed, notice = rng.choice(list(pairs)), rng.choice(wording.NOTICES)
    (old, new), original = pairs[changed], notice.format(**before)
    prompt = (
        f'Rewrite this sentence. Replace "{old}" with "{new}", and keep every other word. '
        f"Reply with the new sentence only.\n\n{original}"
    )
    return Rewrite(prompt, original, notice.format(**before | {changed: new}))


def _events(rng: Rng, trade: wording.Trade, clients: list[list[str]], level: int) -> list[Event]:
    count = len(clients)
    surnames = rng.sample(SURNAMES, 1 + count // 4)
    people = [f"{name} {rng.choice(surnames)}" for name in rng.sample(NAMES, 1 + count // 3)]
    start = some_day(rng)
    events: list[Event] = []
    for town, served in zip(rng.sample(TOWNS, count), clients, strict=True):
        day, amount = start + timedelta(days=rng.between(0, 40)), rng.between(60, 240)
        when, what = f"On {spelled(rng, day)}", f"a {trade.thing} of {amount} {trade.unit}"
        if events and level >= DATES_FROM and rng.chance(0.5 + level / 21):
            other, step = rng.choice(events[-4:]), rng.choice((1, -1))
            working = level >= WORKING_DAYS_FROM and rng.chance(0.7)
            gap = rng.between(2, 3 * level - 3)
            day = _shifted(other.day, gap, step, working)
            unit, side = "working days" if working else "days", "after" if step > 0 else "before"
            when = f"Exactly {gap} {unit} {side} the {other.town} {trade.event}"
        if events and level >= AMOUNTS_FROM and rng.chance(0.5 + level / 21):
            other, gap = rng.choice(events[-4:]), rng.between(3, 49)
            step = 1 if other.amount < 70 else rng.choice((1, -1))
            amount, word = other.amount + step * gap, trade.more if step > 0 else trade.less
            what = f"a {trade.thing} ({gap} {trade.unit} {word} than the {other.town} one)"
        who, action = rng.choice(people), rng.choice(trade.actions)
        action += f" on behalf of {listed(served)}" if served else ""
        text = f"{when}, {action.format(who=who, what=what, town=town)}."
        events.append(Event(who, town, day, amount, action, served, text))
    return events


def _shifted(day: date, gap: int, step: int, only_working_days: bool) -> date:
    while gap:
        day += timedelta(days=step)
        gap -= not only_working_days or day.weekday() < 5
    return day


def _styled(trade: wording.Trade, events: list[Event], level: int) -> str:
    surnames = [who.split()[1] for who in {event.who for event in events}]
    lines, named = [], set()
    for event in events:
        who, (first, last) = event.who, event.who.split()
        if level >= NAMES_FROM and who in named:
            who = first if surnames.count(last) > 1 else last
        named.add(event.who)
        what = f"a {trade.term} of {event.amount} {trade.unit}"
        lines.append(f"On {event.day}, {event.action.format(who=who, what=what, town=event.town)}.")
    return "\n".join(lines)


FAMILY = WorldFamily(
    "rewriting", "instruction", "Rewrite a report in a house style, keeping its facts", build
)
