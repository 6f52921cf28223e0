"""Counts and adds up records in a long log, joining each to where its author worked.

At the top levels, only two audits show where some of the authors work.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from simplebench.kinds.answer.documents import logs as wording
from simplebench.kinds.answer.documents.fields import FieldsQuestion
from simplebench.kinds.answer.documents.short_answer import REQUEST, ShortQuestion
from simplebench.kinds.family import Draw, World, WorldFamily
from simplebench.kinds.people import SURNAMES
from simplebench.kinds.rng import Rng
from simplebench.kinds.search_effort import is_hard_to_pack
from simplebench.kinds.words import NAMES, TOWNS, listed

SIZES = (270, 800, 1_200, 2_000, 3_000, 5_000, 8_000, 11_000, 14_000, 18_000)
# Entries about the people and sites in the question. The rest of the size is about others.
ENTRIES = (1, 4, 8, 14, 24, 44, 90, 150, 240, 340)
PEOPLE = (1, 1, 2, 3, 4, 5, 7, 7, 7, 7)
SITES = (1, 1, 1, 2, 2, 3, 3, 3, 3, 3)
# Further people, whose site the log never states.
UNPLACED = (0, 0, 0, 0, 0, 0, 0, 9, 15, 22)
# For each number of them, the fewest nodes in which a backtracking search may place them.
SEARCH_NODES = {15: 40, 22: 3000}
# The level at which each type of entry first appears, and its weight.
EVENTS = {
    "enter": (1, 8), "cancel": (4, 2), "place": (5, 2), "correct": (5, 1), "swap": (6, 3),
    "join": (7, 1), "restore": (8, 1), "rebook": (8, 2),
}  # fmt: skip
# The estimate of tokens is rough, so a margin keeps the prompt within its size.
FILL = 0.95
QUESTION_TOKENS = 200
TOKENS_PER_ENTRY = 24
_PIECE = re.compile(r"[A-Za-z]+|\S|\n")
_CAPITAL = re.compile(r" [A-Z][a-z]")


@dataclass
class Record:
    author: str
    # Empty if it counts for the site of an author whom the log never places.
    town: str
    amount: int
    stands: bool = True


@dataclass
class Company:
    """Some people and their sites. They have nothing to do with those of another `Company`."""

    rng: Rng
    log: wording.Log
    level: int
    people: list[str]
    towns: list[str]
    ids: Iterator[int]
    # The site of each person whom the log never places.
    unplaced: dict[str, str] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)

    def entries(self) -> Iterator[str]:
        """Yield entries without end. The state always matches the entries yielded so far."""
        types = [
            name for name, (since, weight) in EVENTS.items() if since <= self.level
            for _ in range(weight)
        ]  # fmt: skip
        while True:
            if entry := self._entry(self.rng.choice(types)):
                yield entry

    def standing(self, town: str) -> list[Record]:
        records = (record for record in self.records.values() if record.stands)
        return [one for one in records if (one.town or self.unplaced[one.author]) == town]

    def _entry(self, name: str) -> str | None:
        rng, places = self.rng, self.places
        a, b, town = rng.choice(self.people), rng.choice(self.people), rng.choice(self.towns)
        amount, id_ = rng.between(11, 99), ""
        if self.level > 2 and a not in places:
            name = "place"
        if name == "place":
            if places.get(a) == town:
                return None
            places[a] = town
        elif name == "enter":
            if self.unplaced and rng.chance(0.8):
                a = rng.choice(list(self.unplaced))
            id_ = f"R-{next(self.ids)}"
            self.records[id_] = Record(a, places.get(a, ""), amount)
        elif name in ("swap", "join"):
            if places.get(b, places[a]) == places[a]:
                return None
            places[a], places[b] = places[b], places[a if name == "swap" else b]
        else:
            id_ = rng.choice(list(self.records) or [""])
            record = self.records.get(id_)
            if record is None or record.stands == (name == "restore"):
                return None
            record.stands = name != "cancel"
            record.amount = amount if name == "correct" else record.amount
            record.town = places[a] if name == "rebook" else record.town
        template = rng.choice(wording.EVENTS[name])
        return template.format(a=a, b=b, town=town, id=id_, n=amount, **self.log._asdict())


def build(draw: Draw) -> World:
    level, size = draw.level, draw.size or SIZES[draw.level - 1]
    # Each size has its own draws, or a log would begin like a shorter one in a server's cache.
    rng = Rng(draw.rng.random(), size)
    log, room = rng.choice(wording.LOGS), int(size * FILL) - (40 if level == 1 else QUESTION_TOKENS)
    count = min(ENTRIES[level - 1], room // TOKENS_PER_ENTRY)
    cast, sites = min(PEOPLE[level - 1], 1 + count // 5), SITES[level - 1]
    extra = min(UNPLACED[level - 1], count // 10)
    everyone = [f"{first} {last}" for first in rng.sample(NAMES, 20) for last in SURNAMES[::2]]
    people = rng.sample(everyone, cast + extra + 8 + size // 400)
    towns = rng.sample(TOWNS, sites + 5)
    relevant: list[str] = []
    while not relevant:
        ids = iter(rng.shuffled(range(100, 1000 + size // 10)))
        homes = rng.shuffled(towns[position % sites] for position in range(extra))
        unplaced = dict(zip(people[cast:], homes, strict=False))
        asked = Company(rng, log, level, people[:cast], towns[:sites], ids, unplaced)
        relevant = _audited(asked, count) if unplaced else _plain(asked, count)
    others = Company(rng, log, level, people[cast + extra :], towns[sites:], ids)
    room -= round(_tokens("\n".join(relevant) + _unplaced_rule(asked)))
    noted, padding = [one for one in people if one not in unplaced], []
    for entry in others.entries():
        lines = [entry, _note(rng, log, noted, towns)] if rng.chance(0.3) else [entry]
        room -= round(_tokens("\n".join([*lines, ""])))
        if room < 0:
            break
        padding += lines
    turns = rng.shuffled([iter(relevant)] * len(relevant) + [iter(padding)] * len(padding))
    heading = f"{rng.between(10**5, 10**6 - 1)}: {log.title}, oldest entry first"
    return _question(asked, "\n".join([heading, "", *map(next, turns)]))


def _plain(company: Company, count: int) -> list[str]:
    source = company.entries()
    entries = list(islice(source, count))
    while not any(record.stands for record in company.records.values()):
        entries.append(next(source))
    return entries


def _audited(company: Company, count: int) -> list[str]:
    """Return entries with two audits among them, or none if they settle too little or easily."""
    source, entries = company.entries(), list[str]()
    # What each unplaced person adds to each audit.
    shares = {person: [0, 0] for person in company.unplaced}
    for audit in range(2):
        entries += islice(source, count * 9 // 20)
        totals = []
        for town in company.towns:
            records = company.standing(town)
            totals.append(f"{town} {sum(record.amount for record in records)}")
            for record in records:
                if not record.town:
                    shares[record.author][audit] += record.amount
        entries.append(wording.AUDIT.format(unit=company.log.unit, totals="; ".join(totals)))
    homes = [company.towns.index(town) for town in company.unplaced.values()]
    # Both audits' shares fit in one number, so that one sum checks both.
    if _placings([first + (second << 15) for first, second in shares.values()], homes) > 1:
        return []
    things = [(tuple(share), range(3)) for share in shares.values()]
    limits = [
        tuple(
            sum(shares[one][audit] for one in shares if company.unplaced[one] == town)
            for audit in range(2)
        )
        for town in company.towns
    ]
    is_hard = is_hard_to_pack(things, limits, SEARCH_NODES.get(len(shares), 0))
    return [*entries, *islice(source, count // 10)] if is_hard else []


def _placings(shares: list[int], homes: list[int]) -> int:
    """Count the ways to split the shares among three sites that give the same sums as `homes`."""
    import numpy as np

    weights = np.array([0, 1, 1 << 30], np.int64)
    sums = [np.zeros(1, np.int64), np.zeros(1, np.int64)]
    for position, share in enumerate(shares):
        sums[position % 2] = np.add.outer(sums[position % 2], share * weights).ravel()
    wanted, found = np.sort(weights[homes] @ shares - sums[0]), np.sort(sums[1])
    return int((found.searchsorted(wanted, "right") - found.searchsorted(wanted)).sum())


def _unplaced_rule(company: Company) -> str:
    if not company.unplaced:
        return ""
    people, towns = listed(sorted(company.unplaced)), listed(company.towns, "or")
    return wording.UNPLACED.format(people=people, towns=towns) + "\n"


def _question(company: Company, document: str) -> World:
    log, person = company.log, company.people[0]
    records = [record for record in company.records.values() if record.stands]
    if company.level == 1:
        question = f"How many {log.unit} was {person}'s {log.record} for? {REQUEST}"
        return ShortQuestion(f"{document}\n\n{question}", str(records[0].amount))

    def figures(some: list[Record]) -> dict[str, int]:
        return {"count": len(some), "total": sum(record.amount for record in some)}

    if company.level == 2:
        question = (
            f"How many {log.record}s did {person} enter, and for how many {log.unit} in total? "
            'Reply with a JSON object such as {"count": 1, "total": 7}.'
        )
        return FieldsQuestion(f"{document}\n\n{question}", figures(records))
    question = (
        f"Each {log.record} counts for the {log.site} where its author worked when entering it, "
        f"unless a later entry books that {log.record} elsewhere. It does not follow people who "
        f"move. Leave out any that is cancelled at the end of the log, and use corrected amounts.\n"
        f"{_unplaced_rule(company)}"
        f"For {listed(company.towns)}, give the number of {log.record}s and their total in "
        f"{log.unit}. Reply with a JSON object that has an entry for each {log.site} asked about, "
        f'such as {{"{company.towns[0]}": {{"count": 1, "total": 7}}}}.'
    )
    expected = {town: figures(company.standing(town)) for town in company.towns}
    return FieldsQuestion(f"{document}\n\n{question}", expected)


def _note(rng: Rng, log: wording.Log, people: list[str], towns: list[str]) -> str:
    a, b = rng.sample(people, 2)
    fields = {"a": a, "b": b, "town": rng.choice(towns), "n": rng.between(11, 99)}
    return (
        rng.choice(wording.NOTES).format(**fields, **log._asdict()).replace(" a order", " an order")
    )


def _tokens(text: str) -> float:
    """Estimate for SmolLM2's tokenizer, which splits numbers into digits and names into parts."""
    numbers = len(re.findall(r" \d", text))
    return len(_PIECE.findall(text)) + numbers + 1.5 * len(_CAPITAL.findall(text))


FAMILY = WorldFamily(
    "long-document", "answer", "Count and join facts in a long log", build, takes_size=True
)
