"""Routes support tickets by written rules.

At middle levels, full teams pass tickets on. At the top, the tickets must fit both the time and
the money that each team has.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import add
from typing import Any, NamedTuple

from simplebench.kinds.answer.documents import tickets as wording
from simplebench.kinds.answer.documents.fields import FieldsQuestion, chosen
from simplebench.kinds.answer.documents.short_answer import REQUEST, ShortQuestion, one_of
from simplebench.kinds.family import Draw, World, WorldFamily
from simplebench.kinds.rng import Rng
from simplebench.kinds.search_effort import is_hard_to_pack
from simplebench.kinds.words import NAMES, bullets, listed, numbered

TICKETS = (1, 3, 4, 6, 9, 14, 22, 16, 24, 32)
# Rules that come before the table of topics.
OVERRIDES = (0, 1, 2, 3, 4, 4, 5)
SCORING_RULES = (0, 0, 0, 0, 0, 2, 3)
MISLEADING_FROM, EXCEPTIONS_FROM = 3, 4
# At least this many sets of tickets use up each limit of each team, so no team is an easy start.
FILLINGS = {8: 2, 9: 40, 10: 1000}
# The fewest nodes in which a backtracking search may find a routing.
SEARCH_NODES = {8: 30, 9: 1000, 10: 10_000}
MAX_PASSES = 4
BACKLOG = "Backlog"


@dataclass
class Ticket:
    number: int
    customer: str
    plan: str
    channel: str
    topic: str
    amount: int
    days: int
    score: int = 0
    passes: int = 0
    team: str = ""


class Condition(NamedTuple):
    text: str
    holds: Callable[[Ticket], bool]


@dataclass(frozen=True)
class Workload(FieldsQuestion):
    """Any routing that keeps the rules passes. `expected` holds one of them."""

    allowed: dict[str, list[str]]
    # For each unit, such as minutes, what each ticket needs and what each team has.
    needs: dict[str, dict[str, int]]
    limits: dict[str, dict[str, int]]

    def verdict(self, given: dict[str, Any]) -> tuple[bool, str]:
        plan = {ticket: chosen(given, ticket, teams) for ticket, teams in self.allowed.items()}
        for ticket, teams in self.allowed.items():
            if plan[ticket] is None:
                return False, f"{ticket} must go to {listed(teams, 'or')}."
        for unit, limits in self.limits.items():
            for team, limit in limits.items():
                used = sum(n for ticket, n in self.needs[unit].items() if plan[ticket] == team)
                if used > limit:
                    return False, f"{team} gets {used} {unit} of tickets, but has only {limit}."
        return True, "Every ticket goes to a team that may take it and has the time and money."


def build(draw: Draw) -> World:
    rng, level = draw.rng, draw.level
    desk = rng.choice(wording.DESKS)
    topics = rng.shuffled(desk.topics)
    if level == 1:
        return _one_message(rng, desk.business, topics)
    teams = rng.sample(wording.TEAMS, 6)
    if level in FILLINGS:
        return _workload(rng, desk.business, topics, sorted(teams[:4]), level)
    by_topic = dict(zip(topics, teams + rng.sample(teams, 2), strict=True))
    overrides = [
        (_rule(rng, topics, level), rng.choice(teams)) for _ in range(OVERRIDES[level - 1])
    ]
    scoring = [(one, rng.between(1, 5)) for one in _conditions(rng, topics)]
    scoring = scoring[: SCORING_RULES[level - 1]]
    tickets = _tickets(rng, topics, TICKETS[level - 1])
    backups = dict(zip(rng.shuffled(teams), teams, strict=True))
    while any(team == backup for team, backup in backups.items()):
        backups = dict(zip(rng.shuffled(teams), teams, strict=True))
    capacity = max(2, len(tickets) // 7) if scoring else len(tickets)

    for ticket in tickets:
        ticket.score = sum(points for condition, points in scoring if condition.holds(ticket))
        team = by_topic[ticket.topic]
        ticket.team = next((to for rule, to in overrides if rule.holds(ticket)), team)
        _pass_on(tickets, ticket.team, capacity, backups)

    rules = [f"If {rule.text}, it goes to {team}." for rule, team in overrides]
    table = "; ".join(f"{topic}: {by_topic[topic]}" for topic in desk.topics)
    rules.append(f"Otherwise it goes by its topic ({table}).")
    sections = [
        f"You route support tickets for {desk.business}. A ticket's topic is what the customer "
        f"wants help with now. For each ticket, the first rule that fits decides.",
        numbered(rules),
        *(_capacity_rules(scoring, capacity, backups) if scoring else []),
        "\n".join(_written(rng, ticket, topics, level) for ticket in tickets),
        f"Where {'is each ticket after the last has been handled' if scoring else 'does each go'}? "
        'Reply with a JSON object that has every ticket, such as {"T1": "Zephyr", "T2": "Willow"}.',
    ]
    return FieldsQuestion("\n\n".join(sections), {f"T{one.number}": one.team for one in tickets})


def _one_message(rng: Rng, business: str, topics: list[str]) -> ShortQuestion:
    people, position = rng.sample(NAMES, len(topics)), rng.between(0, len(topics) - 1)
    rules = (
        f"{person} handles {topic} questions." for person, topic in zip(people, topics, strict=True)
    )
    message = rng.choice(wording.REQUESTS).format(topic=topics[position])
    prompt = (
        f"These people work at {business}.\n{bullets(rules)}\n\n"
        f'A customer writes: "{message}"\n\n'
        f"Which of these people should get this message? {REQUEST}"
    )
    return ShortQuestion(prompt, people[position], one_of(people))


def _workload(rng: Rng, business: str, topics: list[str], teams: list[str], level: int) -> Workload:
    skilled = {
        topic: [team for team in teams if team != teams[position % len(teams)]]
        for position, topic in enumerate(topics)
    }
    while True:
        bans = {team: _rule(rng, topics, level) for team in teams}
        tickets = {f"T{one.number}": one for one in _tickets(rng, topics, TICKETS[level - 1])}
        minutes = dict(zip(tickets, rng.sample(range(15, 140), len(tickets)), strict=True))
        needs = {"minutes": minutes, "dollars": {name: one.amount for name, one in tickets.items()}}
        limits = {unit: dict.fromkeys(teams, 0) for unit in needs}
        allowed, plan = {}, {}
        for name, ticket in tickets.items():
            able = skilled[ticket.topic]
            allowed[name] = [team for team in able if not bans[team].holds(ticket)] or able
            # Filling the emptier of two teams keeps the loads even, but gives no rule to follow.
            plan[name] = min(rng.shuffled(allowed[name])[:2], key=limits["minutes"].__getitem__)
            for unit in needs:
                limits[unit][plan[name]] += needs[unit][name]
        things = [
            ((minutes[name], one.amount), [teams.index(team) for team in allowed[name]])
            for name, one in tickets.items()
        ]
        rooms = [(limits["minutes"][team], limits["dollars"][team]) for team in teams]
        if all(
            _fillings([n for name, n in needs[unit].items() if team in allowed[name]], limit)
            >= FILLINGS[level]
            for unit in needs
            for team, limit in limits[unit].items()
        ) and is_hard_to_pack(things, rooms, SEARCH_NODES[level]):
            break
    table = "; ".join(f"{topic}: {listed(skilled[topic], 'or')}" for topic in sorted(topics))
    times = "; ".join(f"{team}: {limit}" for team, limit in limits["minutes"].items())
    budgets = "; ".join(f"{team}: ${limit}" for team, limit in limits["dollars"].items())
    rules = [
        f"Each ticket goes to one of the teams for its topic ({table}).",
        *(f"{team} refuses a ticket if {bans[team].text}." for team in teams),
        "A ticket may not go to a team that refuses it. If all three teams for its topic refuse "
        "it, it may go to any of the three.",
        f"The tickets of a team may not take more minutes in all than it has today ({times}).",
        "A team pays each of its tickets' amounts in full, and may not pay more in all than its "
        f"budget ({budgets}).",
    ]
    sections = [
        f"You route support tickets for {business}. A ticket's topic is what the customer wants "
        "help with now, and its amount is the sum in dollars that it names. The time that it takes "
        "is in square brackets.",
        numbered(rules),
        "\n".join(
            f"{_written(rng, ticket, topics, level)} [{minutes[name]} minutes]"
            for name, ticket in tickets.items()
        ),
        "Route every ticket. It can be done, with no minute and no dollar to spare, and any "
        "routing that keeps the rules is right. Reply with a JSON object that has every ticket, "
        'such as {"T1": "Zephyr", "T2": "Willow"}.',
    ]
    return Workload("\n\n".join(sections), plan, allowed, needs, limits)


def _fillings(sizes: list[int], limit: int) -> int:
    """Count the sets of sizes that add up to the limit."""
    ways = [1] + [0] * limit
    for size in sizes:
        ways[size:] = map(add, ways[size:], ways[:-size])
    return ways[limit]


def _tickets(rng: Rng, topics: list[str], count: int) -> list[Ticket]:
    customers = [(name, rng.choice(wording.PLANS)) for name in rng.sample(NAMES, count // 3 + 3)]
    return [
        Ticket(
            number,
            *rng.choice(customers),
            rng.choice(wording.CHANNELS),
            rng.choice(topics),
            10 * rng.between(1, 90),
            rng.between(2, 20),
        )
        for number in range(1, count + 1)
    ]


def _conditions(rng: Rng, topics: list[str]) -> list[Condition]:
    """One condition on each property of a ticket, in random order."""
    plan, channel = rng.choice(wording.PLANS), rng.choice(wording.CHANNELS)
    some, amount, days = rng.sample(topics, 3), 50 * rng.between(9, 14), rng.between(6, 11)
    conditions = [
        Condition(f"the plan is {plan}", lambda ticket: ticket.plan == plan),
        Condition(f"it came by {channel}", lambda ticket: ticket.channel == channel),
        Condition(f"the topic is {listed(some, 'or')}", lambda ticket: ticket.topic in some),
        Condition(f"the amount is over ${amount}", lambda ticket: ticket.amount > amount),
        Condition(f"the wait is under {days} days", lambda ticket: ticket.days < days),
        Condition("the ticket number is even", lambda ticket: ticket.number % 2 == 0),
    ]
    return rng.shuffled(conditions)


def _rule(rng: Rng, topics: list[str], level: int) -> Condition:
    first, second, exception, *_ = _conditions(rng, topics)
    if level == 2:
        return first
    both = Condition(
        f"{first.text} and {second.text}", lambda one: first.holds(one) and second.holds(one)
    )
    if level < EXCEPTIONS_FROM:
        return both
    return Condition(
        f"{both.text} (skip this rule when {exception.text})",
        lambda one: both.holds(one) and not exception.holds(one),
    )


def _pass_on(tickets: list[Ticket], team: str, capacity: int, backups: dict[str, str]) -> None:
    while team != BACKLOG and len(held := [one for one in tickets if one.team == team]) > capacity:
        lowest = min(held, key=lambda one: (one.score, -one.number))
        lowest.team = team = BACKLOG if lowest.passes == MAX_PASSES else backups[team]
        lowest.passes += 1
        lowest.score += 2


def _capacity_rules(
    scoring: list[tuple[Condition, int]], capacity: int, backups: dict[str, str]
) -> list[str]:
    points = bullets(f"{points} if {condition.text}" for condition, points in scoring)
    chain = "; ".join(f"{team} passes to {backup}" for team, backup in backups.items())
    return [
        f"A ticket starts with a score that is the sum of these points:\n{points}",
        f"The teams start empty, and tickets are handled in order. A team can hold {capacity} "
        "tickets. Whenever a team has one too many, counting the one that has just come, it passes "
        "on its ticket with the lowest score (among equals, the one with the highest number). That "
        "ticket gains 2 points, and the team that receives it may then have one too many in turn. "
        f"A ticket that has already been passed on {MAX_PASSES} times goes to {BACKLOG} instead of "
        f"being passed on again, and stays there. {BACKLOG} has no limit. All passing ends before "
        f"the next ticket is handled.\n{chain}.",
    ]


def _written(rng: Rng, ticket: Ticket, topics: list[str], level: int) -> str:
    misleads = level >= MISLEADING_FROM and rng.chance(0.4)
    request = rng.choice(wording.MISLEADING_REQUESTS if misleads else wording.REQUESTS)
    other = rng.choice([topic for topic in topics if topic != ticket.topic])
    details = rng.shuffled([rng.choice(wording.AMOUNTS), rng.choice(wording.WAITS)])
    text = " ".join([request, *details]).format(other=other, **vars(ticket))
    return f"T{ticket.number} from {ticket.customer} ({ticket.plan} plan, {ticket.channel}): {text}"


FAMILY = WorldFamily("routing", "answer", "Route support tickets by written rules", build)
