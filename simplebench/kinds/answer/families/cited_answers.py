"""Answers questions from several passages, cites them, and says when they do not settle one.

Every passage states one linear fact. Up to level 7 no fact follows from the others, so a figure
that can be worked out rests on exactly one smallest set of passages. Above that the passages
overlap, and the work is to find a few that suffice.
"""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from simplebench.kinds.answer.documents import passages as wording
from simplebench.kinds.answer.documents.fields import FieldsQuestion, cited
from simplebench.kinds.answer.documents.short_answer import REQUEST, ShortQuestion
from simplebench.kinds.family import Draw, World, WorldFamily
from simplebench.kinds.rng import Rng
from simplebench.kinds.search_effort import is_hard_to_isolate
from simplebench.kinds.words import TOWNS, listed

QUESTIONS = (1, 2, 2, 3, 3, 4, 4)
# The number of figures that the passages settle, and the number that they leave open.
SETTLED = (8, 4, 4, 5, 7, 9, 12)
OPEN = (0, 1, 2, 3, 4, 5, 7)
# The most figures that one fact relates.
WIDTH = (1, 1, 2, 2, 2, 3, 3)
# How many places ahead a fact may reach. Above 0, facts have to be solved together.
REACH = (0, 0, 0, 0, 0, 0, 1)
PAIRS_FROM = 6
NEEDED_SOURCES = (
    "For each question, give the number and cite the passages that are needed to work it out, "
    "and no others."
)
FEW_SOURCES = (
    "The passages overlap, and the person who checks your answers will read at most {limit} for "
    "each. For each question, give the number and cite at most {limit} passages from which it "
    "follows without any other passage. Every question that the passages settle has such a set, "
    "and any such set is right."
)
# A fact about three figures can cancel out, so a natural working may use more than is needed.
SMALLEST_SET = (
    "The citations must be the smallest set of passages from which the number follows, and only "
    "one set is smallest. It can be smaller than the set that your working used: leave out a "
    "passage whose contribution cancels out. For example, A + B = 9 and A + B + C = 12 settle C "
    "without a passage that gives A."
)


class Overlap(NamedTuple):
    figures: int
    facts: int
    # The most passages that an answer may cite.
    citations: int
    # The fewest nodes in which a backtracking search may find such passages.
    nodes: int


OVERLAPS = {8: Overlap(15, 20, 5, 50), 9: Overlap(22, 34, 8, 1000), 10: Overlap(32, 54, 11, 5000)}

# A fact is the sign of each name in a sum whose value the passage gives.
Fact = dict[str, int]
# A row has a coefficient for each name, and for the position of each fact that went into it.
Row = dict[str | int, Fraction]


class Knowledge:
    """Facts, kept in reduced row echelon form."""

    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self._rows: dict[str, Row] = {}

    def add(self, fact: Fact) -> bool:
        """Add the fact and return True, unless it follows from the others."""
        row: Row = {name: Fraction(sign) for name, sign in fact.items()}
        row[len(self.facts)] = Fraction(1)
        for name in fact:
            if name in self._rows:
                row = _eliminated(row, name, self._rows[name])
        pivot = next((key for key in row if isinstance(key, str)), None)
        if pivot is None:
            return False
        self._rows = {name: _eliminated(old, pivot, row) for name, old in self._rows.items()}
        self._rows[pivot] = row
        self.facts.append(fact)
        return True

    def sources(self, name: str) -> list[int]:
        """The positions of the facts that settle a figure, or none if it is open."""
        row = self._rows.get(name, {})
        if any(isinstance(key, str) and key != name for key in row):
            return []
        return [key for key in row if isinstance(key, int)]


def _eliminated(row: Row, name: str, other: Row) -> Row:
    if name not in row:
        return row
    factor, result = row[name] / other[name], dict(row)
    for key, value in other.items():
        result[key] = result.get(key, 0) - factor * value
    return {key: value for key, value in result.items() if value}


@dataclass(frozen=True)
class ShortEvidence(FieldsQuestion):
    """Any passages that settle a figure pass, up to the limit. `expected` holds one such set."""

    asked: dict[str, str]
    facts: dict[str, Fact]
    limit: int

    def verdict(self, given: dict[str, Any]) -> tuple[bool, str]:
        expected = dict(self.expected)
        for question, name in self.asked.items():
            if expected[question]["answer"] is None:
                continue
            ids, knowledge = cited(given, question), Knowledge()
            if len(ids) > self.limit:
                return (
                    False,
                    f"{question} cites {len(ids)} passages, but the limit is {self.limit}.",
                )
            for id_ in ids:
                knowledge.add(self.facts.get(id_, {}))
            if not knowledge.sources(name):
                return False, f"The passages cited for {question} do not settle it."
            expected[question] = {"answer": expected[question]["answer"]}
        return FieldsQuestion(self.prompt, expected).verdict(given)


def build(draw: Draw) -> World:
    rng, level, overlap = draw.rng, draw.level, OVERLAPS.get(draw.level)
    subject = rng.choice(wording.SUBJECTS)
    count = overlap.figures if overlap else SETTLED[level - 1] + OPEN[level - 1] + 1
    names = rng.sample(TOWNS, count + 1)
    values = dict(zip(names, rng.sample(range(110, 990), len(names)), strict=True))
    if overlap:
        facts, evidence = _overlapping(rng, names, overlap)
    else:
        knowledge = _knowledge(rng, names, level)
        facts = knowledge.facts
    texts = [_stated(rng, subject, fact, values) for fact in facts]
    if level == 1:
        name = rng.choice(names[: len(texts)])
        passages = "\n".join(texts)
        question = f"{_question(subject, name)} {REQUEST}"
        return ShortQuestion(f"Read these notes.\n\n{passages}\n\n{question}", str(values[name]))

    # No name is in two asides, which could contradict each other.
    aside_names = rng.shuffled(names)

    def aside() -> str:
        if not aside_names:
            return "There is nothing new to report."
        fields = {"name": aside_names.pop(), "n": rng.between(110, 990), **subject._asdict()}
        return rng.choice(wording.ASIDES).format(**fields)

    texts = [f"{text} {aside()}" if rng.chance(0.4) else text for text in texts]
    texts += [aside() for _ in range(1 + level // 3)]
    ids = rng.shuffled(range(1, len(texts) + 1))
    passages = "\n".join(
        f"[P{number}] {rng.choice(wording.SOURCES)}: {text}"
        for number, text in sorted(zip(ids, texts, strict=True))
    )
    if not overlap:
        chosen = _asked(rng, knowledge, names, QUESTIONS[level - 1])
        evidence = {name: knowledge.sources(name) for name in chosen}
    asked = {f"Q{number}": name for number, name in enumerate(evidence, 1)}
    expected: dict[str, Any] = {}
    for question, name in asked.items():
        sources = [f"P{id_}" for id_ in sorted(ids[fact] for fact in evidence[name])]
        expected[question] = {"answer": values[name] if sources else None, "sources": sources}
    request = FEW_SOURCES.format(limit=overlap.citations) if overlap else NEEDED_SOURCES
    sections = [
        f"Each place named below has one {subject.thing}. Answer from these passages alone. "
        "They are all accurate, and their figures are exact.",
        passages,
        "\n".join(f"{label}. {_question(subject, name)}" for label, name in asked.items()),
        f"{request} If the passages do not settle it, give null and cite none. Reply with a "
        'JSON object such as {"Q1": {"answer": 42, "sources": ["P98", "P99"]}, '
        '"Q2": {"answer": null, "sources": []}}.',
    ]
    if overlap:
        by_id = {str(id_): fact for id_, fact in zip(ids, facts, strict=False)}
        return ShortEvidence("\n\n".join(sections), expected, asked, by_id, overlap.citations)
    if WIDTH[level - 1] > 2:
        sections.insert(-1, SMALLEST_SET)
    return FieldsQuestion("\n\n".join(sections), expected)


def _knowledge(rng: Rng, names: list[str], level: int) -> Knowledge:
    settled, width, reach = SETTLED[level - 1], WIDTH[level - 1], REACH[level - 1]
    groups = [[name] for name in names[:-2]]
    if level >= PAIRS_FROM:
        # These two names only ever appear together, so their sum is known but neither figure is.
        groups[rng.between(1, settled // 2)].append(names[-1])
    knowledge = Knowledge()
    for position, group in enumerate(groups):
        # The first open figure gets no fact of its own, which leaves those built on it open.
        if position == settled:
            continue
        start, end = (0, settled) if position < settled else (settled, len(groups))
        window = range(max(start, position - width - reach), min(end, position + reach + 1))
        near = [groups[other] for other in window if other != position]
        for _ in range(20):
            count = min(len(near), rng.between(min(2, width), width) - 1)
            chosen = rng.sample(near, count)
            if position > settled and width > 2 and rng.chance(0.5):
                chosen = [*chosen[: width - 2], rng.choice(groups[:settled])]
            fact = dict.fromkeys(group, 1)
            for other in chosen:
                fact |= dict.fromkeys(other, rng.choice((1, -1)))
            if knowledge.add(fact):
                break
    return knowledge


def _overlapping(
    rng: Rng, names: list[str], size: Overlap
) -> tuple[list[Fact], dict[str, list[int]]]:
    """Return facts, and for each figure to ask about, the positions of a few that settle it."""
    *places, twin = names
    *targets, paired = rng.sample(places, 3)
    facts: list[Fact] = []
    evidence: dict[str, list[int]] = {}
    for target in targets:
        evidence[target] = list(range(len(facts), len(facts) + size.citations))
        facts += _cancelling(rng, target, places, size.citations)
    # Every name ends up in about as many facts, so none is a place to start.
    while len(facts) < size.facts:
        uses = Counter(name for fact in facts for name in fact)
        rarest = sorted(places, key=lambda name: uses[name] + 3 * rng.random())[:4]
        facts.append({name: rng.choice((1, -1)) for name in rarest})
    # These two names only ever appear together, so neither figure is settled.
    facts = [fact | {twin: fact[paired]} if paired in fact else fact for fact in facts]
    if not all(is_hard_to_isolate(facts, one, size.citations, size.nodes) for one in targets):
        return _overlapping(rng, names, size)
    evidence |= {twin: []} if rng.chance(0.5) else {}
    return facts, dict(rng.shuffled(evidence.items()))


def _cancelling(rng: Rng, target: str, places: list[str], count: int) -> list[Fact]:
    """Facts of four names each, whose sum is twice the target. No two share more than one name."""
    links: list[tuple[int, int]] = []
    while len({frozenset(link) for link in links}) < 2 * count:
        rings = [rng.shuffled(range(count)) for _ in range(2)]
        links = [(ring[at - 1], ring[at]) for ring in rings for at in range(count)]
    others = rng.sample([name for name in places if name != target], len(links) - 1)
    facts: list[Fact] = [{} for _ in range(count)]
    for name, (one, other) in zip([target, *others], links, strict=True):
        sign = 1 if name == target else rng.choice((1, -1))
        facts[one][name], facts[other][name] = sign, sign if name == target else -sign
    return facts


def _asked(rng: Rng, knowledge: Knowledge, names: list[str], count: int) -> list[str]:
    """Choose among the figures that take most work. At least one is settled, if any is."""
    settled = sorted(filter(knowledge.sources, names), key=lambda one: -len(knowledge.sources(one)))
    unsettled = [name for name in names[:-2] if name not in settled]
    open_count = max(rng.between(0, (count + 1) // 2), count - len(settled))
    open_count = min(open_count, len(unsettled))
    hardest = settled[: max(count, len(settled) // 2)]
    return rng.shuffled(rng.sample(hardest, count - open_count) + rng.sample(unsettled, open_count))


def _question(subject: wording.Subject, name: str) -> str:
    return f"What is the {subject.measure} of {name}, in {subject.unit}?"


def _stated(rng: Rng, subject: wording.Subject, fact: Fact, values: dict[str, int]) -> str:
    def side(sign: int) -> str:
        names = rng.shuffled(name for name in fact if fact[name] == sign)
        combined = "combined " if len(names) > 1 else ""
        return f"the {combined}{subject.measure} of {listed(names)}" if names else ""

    total = sum(sign * values[name] for name, sign in fact.items())
    left, right = (side(1), side(-1)) if total >= 0 else (side(-1), side(1))
    template = rng.choice(wording.DIFFERENCES if right else wording.VALUES)
    text = template.format(left=left, right=right, n=abs(total), unit=subject.unit)
    return text[0].upper() + text[1:]


FAMILY = WorldFamily(
    "cited-answers", "answer", "Answer from several passages, with citations", build
)
