"""Solvers for `scheduling` and `planning` that know only the prompt."""

import heapq
import re
from itertools import permutations, product

from simplebench.kinds.answer.plans.timetable import Search, Task, competing_pairs

IMPOSSIBLE = {"impossible": True}
STEP = r"([A-Z]\d)"


def read_shop(prompt):
    work, rules = prompt.split("Rules:")
    rows = re.findall(rf"{STEP}(?: \| | \(| needs )(the .*?)(?: \| |, | for )(\d+)", work)
    names = [name for name, _, _ in rows]
    at, length = names.index, {name: int(time) for name, _, time in rows}
    ready = dict(re.findall(rf"{STEP} cannot start before \w+ (\d+)", rules))
    tasks = [
        Task(length[name], tuple(needs.split(" and ")), int(ready.get(name, 0)))
        for name, needs, _ in rows
    ]
    for name, start, end in re.findall(r"The (.*) is unavailable from \w+ (\d+) \D+(\d+)", rules):
        tasks.append(Task(int(end) - int(start), (f"the {name}",), int(start), fixed=True))
    after = [(b, 0, a) for a in names if (b := f"{a[0]}{int(a[1]) + 1}") in names]
    after += re.findall(rf"{STEP} cannot start until (){STEP}", rules)
    after += re.findall(rf"{STEP} must start at least (\d+) \w+ after {STEP}", rules)
    gaps = [(at(a), at(b), length[a] + int(wait or 0)) for b, wait, a in after]
    soon = re.findall(rf"{STEP} must start at (?:most (\d+)|the moment) \D*{STEP}", rules)
    gaps += [(at(b), at(a), -length[a] - int(wait or 0)) for b, wait, a in soon]
    deadline = int(re.search(r"(?:by|deadline is) \w+ (\d+)", rules)[1])
    return names, tasks, gaps, deadline


def scheduling(prompt):
    names, tasks, gaps, deadline = read_shop(prompt)
    starts = dict(zip(names, Search(tasks, gaps, 10**6).shortest_schedule(), strict=False))
    end = max(start + task.duration for start, task in zip(starts.values(), tasks, strict=False))
    return {"starts": starts} if end <= deadline else IMPOSSIBLE


def every_schedule(tasks, gaps):
    """Yield the earliest starts for each order of each competing pair, without any pruning."""
    for order in product(*map(permutations, competing_pairs(tasks))):
        edges = gaps + [(a, b, tasks[a].duration) for a, b in order]
        starts = [task.earliest for task in tasks]
        for _ in tasks:
            for a, b, gap in edges:
                starts[b] = max(starts[b], starts[a] + gap)
        moved = any(t.fixed and at != t.earliest for t, at in zip(tasks, starts, strict=True))
        if not moved and all(starts[b] >= starts[a] + gap for a, b, gap in edges):
            yield starts


ON = {"open", "running", "lit", "locked", "enabled", "raised"}
TURNS_ON = {"opens", "starts", "lights", "locks", "enables", "raises"}
THINGS = r"the ([a-z, ]+?) (?:valve|service|lamp|door|flag|barrier)s?\b"


def _names(text):
    return frozenset(re.split(", | and ", text))


def _states(text):
    """Return the things that the text says are on, and those that it says are off."""
    sides = {True: frozenset(), False: frozenset()}
    for names, word in re.findall(rf"{THINGS} (?:is|are) (\w+)", text):
        sides[word in ON] |= _names(names)
    return sides[True], sides[False]


def read_actions(prompt):
    for name, cost, text in re.findall(r"^[-|] (\w+)(?: \((\d) \w+\))?(.* the .*)", prompt, re.M):
        effects = {"on": frozenset(), "off": frozenset(), "flips": frozenset()}
        for verb, names in re.findall(rf"(\w+s) {THINGS}", text):
            side = "flips" if verb == "flips" else "on" if verb in TURNS_ON else "off"
            effects[side] = _names(names)
        condition = re.search(r"(?:^ \| |only when |requires that )([^|.]*)", text)
        yield name, int(cost or 1), *_states(condition[1] if condition else ""), *effects.values()


def planning(prompt):
    actions = list(read_actions(prompt))
    start, _ = _states(re.search(r"^Now .*", prompt, re.M)[0])
    goal_on, goal_off = _states(re.search(r"^Goal: .*", prompt, re.M)[0])
    queue, seen = [(0, (), start)], set()
    while queue:
        total, plan, state = heapq.heappop(queue)
        if goal_on <= state and not goal_off & state:
            return {"plan": list(plan)}
        if state not in seen:
            seen.add(state)
            for name, cost, needs_on, needs_off, on, off, flips in actions:
                if needs_on <= state and not needs_off & state:
                    following = ((state | on) - off) ^ flips
                    heapq.heappush(queue, (total + cost, (*plan, name), following))
    return IMPOSSIBLE
