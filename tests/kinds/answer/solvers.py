"""Solves each family's items from the prompt alone. Nothing here comes from the generators."""

import ast
import calendar
import contextlib
import csv
import heapq
import io
import itertools
import operator
import re
from collections import defaultdict
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache

import numpy as np


def steps(prompt):
    return re.findall(r"^(?:\d+\.|-) (.+)$", prompt, re.MULTILINE)


def numbers(text):
    return [int(digits) for digits in re.findall(r"\d+", text)]


def split_list(text):
    return re.split(r", | and ", text)


def arithmetic(prompt):
    if not steps(prompt):
        operators = {
            ast.Add: operator.add,
            ast.Sub: operator.sub,
            ast.Mult: operator.mul,
            ast.Div: operator.truediv,
        }

        def value(node):
            if isinstance(node, ast.Constant):
                return Fraction(node.value)
            return operators[type(node.op)](value(node.left), value(node.right))

        return value(ast.parse(re.search(r"[(\d].*[)\d]", prompt)[0], mode="eval").body)
    total = numbers(prompt)[0]
    for step in steps(prompt):
        (n,) = numbers(step)
        total = {"A": total + n, "S": total - n, "M": total * n, "D": total // n}[step[0]]
    return total


def word_problems(prompt):
    story, question = prompt.split("\n\n")
    noun, asked = re.match(r"How many (\w+) did (\w+(?: and \w+)?)", question).groups()
    factors = {"twice": 2, "three times": 3, "four times": 4, "five times": 5}
    factors |= {
        share: Fraction(1, n)
        for n, share in enumerate(("half", "a third", "a quarter", "a fifth"), 2)
    }
    # Each is linear: the coefficient of each name, and the constant on the right.
    equations = []
    for fact in story.rstrip(".").split(". "):
        name, _, rest = fact.split(" ", 2)
        if noun not in rest.split():
            continue
        factor = next((value for word, value in factors.items() if f"{word} as many" in rest), 1)
        terms = {name: 1} | dict.fromkeys(re.findall(r"[A-Z]\w+", rest), -factor)
        equations.append((terms, sum(numbers(rest)) * (-1 if "fewer" in rest else 1)))
    known = {}
    for terms, constant in equations * len(equations):
        unknown = [name for name in terms if name not in known]
        rest = constant - sum(terms[name] * known.get(name, 0) for name in terms)
        if len(unknown) == 1:
            known[unknown[0]] = Fraction(rest) / terms[unknown[0]]
        assert unknown or rest == 0
    assert all(value > 1 and value.denominator == 1 for value in known.values())
    return sum(known[name] for name in split_list(asked))


def ordering(prompt):
    names = split_list(re.match(r"(.+? and \w+)", prompt)[1])

    def rule(clue):
        if "either" in clue:
            return lambda a: a in numbers(clue)
        if "Exactly" in clue:
            gap = numbers(clue)[0] + 1
            return lambda a, b: abs(a - b) == gap
        return next(
            test
            for words, test in (
                ("At least one", lambda a, b: abs(a - b) > 1),
                ("in some order", lambda a, b: abs(a - b) == 1),
                ("immediately before", lambda a, b: a + 1 == b),
                ("immediately after", lambda a, b: a == b + 1),
                (" before ", operator.lt),
                (" after ", operator.gt),
            )
            if words in clue
        )

    clues = [
        ([word for word in re.findall(r"\w+", clue) if word in names], rule(clue))
        for clue in steps(prompt)
    ]

    def solutions(placed):
        if len(placed) == len(names):
            yield sorted(placed, key=placed.get)
            return
        free = [place for place in range(1, len(names) + 1) if place not in placed.values()]
        options = {name: free for name in names if name not in placed}
        for who, test in clues:
            if len(unplaced := [name for name in who if name not in placed]) == 1:
                options[unplaced[0]] = [
                    place
                    for place in options[unplaced[0]]
                    if test(*(placed.get(name, place) for name in who))
                ]
        name = min(options, key=lambda name: len(options[name]))
        for place in options[name]:
            yield from solutions(placed | {name: place})

    (only,) = solutions({})
    return ", ".join(only)


def liars(prompt):
    honest = re.search(r"Everything a (\S+) says is true", prompt)[1]
    names = split_list(re.search(r"You meet (.+)\.", prompt)[1])
    worlds = np.arange(2 ** len(names))
    truthful = {name: (worlds >> bit) % 2 == 1 for bit, name in enumerate(names)}

    def holds(claim):
        named = [word for word in re.findall(r"\w+", claim) if word in names]
        count = sum(truthful[name] == (honest in claim) for name in named)
        counts = (
            ("same kind", (0, 2)),
            ("either no", (0, 2, 3)),
            ("xactly one", (1,)),
            ("Each of", (2,)),
            ("At least one", (1, 2)),
            ("more than one", (2, 3)),
            ("at most one", (0, 1)),
            (" is a ", (1,)),
        )
        return np.isin(count, next(allowed for words, allowed in counts if words in claim))

    possible = worlds >= 0
    for line in steps(prompt):
        speaker, says, claim = line.partition(" says: ")
        possible &= holds(claim) == truthful[speaker] if says else holds(line)
    (world,) = worlds[possible]
    wanted = f"who is a {honest}," in prompt
    return ", ".join(sorted(name for name in names if truthful[name][world] == wanted))


def tracking(prompt):
    return _amounts(prompt) if "How many" in prompt else _objects(prompt)


def _objects(prompt):
    held = dict(re.findall(r"(\w+) has an? (\w+)", prompt))
    for step in steps(prompt):
        if branch := re.match(r"If (\w+) has the (\w+), (.+); otherwise (.+)", step):
            step = branch[3] if held[branch[1]] == branch[2] else branch[4]
        if passes := re.findall(r"(\w+) (?:passes )?to (\w+)", step):
            held |= {taker: held[giver] for giver, taker in passes}
            continue
        a, *_, b = step.rstrip(".").split()
        b = b if b in held else next(name for name in held if held[name] == b)
        assert a != b
        held[a], held[b] = held[b], held[a]
    return ", ".join(held[name] for name in split_list(re.search("What do (.+) have", prompt)[1]))


def _amounts(prompt):
    count = {colour: int(n) for colour, n in re.findall(r"the (\w+) \w+ holds (\d+)", prompt)}
    for step in steps(prompt):
        named = [word for word in re.findall(r"\w+", step) if word in count]
        if step.startswith("Add"):
            count[named[0]] += numbers(step)[0]
        elif step.startswith("Swap"):
            count[named[0]], count[named[1]] = count[named[1]], count[named[0]]
        else:
            moved = count[named[0]] // 2 if "half" in step else numbers(step)[0]
            otherwise = " if " in step and count[named[2]] >= count[named[3]]
            count[named[0]] -= moved
            count[named[4] if otherwise else named[1]] += moved
        assert min(count.values()) >= 0
    return count[re.search(r"does the (\w+)", prompt)[1]]


def dates(prompt):
    return _clock(prompt) if "HH:MM" in prompt else _calendar(prompt)


def _clock(prompt):
    time = datetime.strptime(re.search(r"\d\d:\d\d", prompt)[0], "%H:%M")
    for count, unit in re.findall(r"(\d+) (hour|minute)", prompt):
        time += timedelta(**{f"{unit}s": int(count)})
    if zones := [datetime.strptime(zone, "%z") for zone in re.findall(r"UTC(.{6})", prompt)]:
        time += zones[-1].utcoffset() - zones[0].utcoffset()
    return f"{time:%H:%M}"


def _calendar(prompt):
    weekday, written = re.search(r"for (\w+), (\d+ \w+ \d+)", prompt).groups()
    day = datetime.strptime(written, "%d %B %Y")
    assert f"{day:%A}" == weekday
    for move in re.findall(r"It was moved (.+?)\.", prompt):
        step = timedelta(-1 if "earlier" in move or "before" in move else 1)
        count = (numbers(move) or [1])[0]
        if "following month" in move:
            day = day.replace(day=calendar.monthrange(day.year, day.month)[1])
        if "same day of the month" in move:
            counts = lambda other, start=day: other.day == start.day  # noqa: E731
        elif "working" in move:
            counts = lambda other: other.weekday() < 5  # noqa: E731
        elif move.startswith("to the"):
            counts = lambda other, move=move: f"{other:%A}" in move  # noqa: E731
        else:
            day += step * count * (7 if "week" in move else 1)
            continue
        while count:
            day += step
            count -= counts(day)
    return f"{day:%Y-%m-%d}"


def units(prompt):
    def singular(word):
        return {"feet": "foot", "inches": "inch"}.get(word, word.removesuffix("s"))

    rules = dict(line.removeprefix("1 ").split(" = ") for line in steps(prompt))
    asked = singular(re.search(r"How many (\w+)", prompt)[1])

    @cache
    def size(text):
        return sum(
            int(count) * (1 if singular(unit) == asked else size(rules[singular(unit)]))
            for count, unit in re.findall(r"(\d+) (\w+)", text)
        )

    total = 0
    for sentence in prompt.split("\n\n")[1].split(". "):
        amount, _, repeats = sentence.partition(" on each of ")
        sign = -1 if re.search(" (uses|sells|gives) ", sentence) else 1
        total += sign * size(amount) * (numbers(repeats) or [1])[0]
        assert total > 0
    return total


def strings(prompt):
    letters = list(re.search(r'"(\w+)"', prompt)[1])
    for step in steps(prompt):
        quoted, at = re.findall(r'"(\w+)"', step), [n - 1 for n in numbers(step)]
        if step.startswith("Add"):
            letters = [*letters, *quoted[0]] if "the end" in step else [*quoted[0], *letters]
        elif step.startswith("Replace"):
            letters = [quoted[1] if letter == quoted[0] else letter for letter in letters]
        elif step.startswith("Delete every"):
            letters = [letter for letter in letters if letter != quoted[0]]
        elif step.startswith("Delete"):
            letters.pop(*at)
        elif step.startswith("Swap"):
            letters[at[0]], letters[at[1]] = letters[at[1]], letters[at[0]]
        elif step.startswith("Reverse"):
            part = slice(at[0], at[1] + 1) if at else slice(None)
            letters[part] = reversed(letters[part])
        elif step.startswith("Change"):
            letters[at[0]] = "a" if letters[at[0]] == "z" else chr(ord(letters[at[0]]) + 1)
        elif "even positions" in step:
            letters = [letter for _, letter in sorted(enumerate(letters), key=lambda p: p[0] % 2)]
        else:
            for _ in range((numbers(step) or [1])[0]):
                letters.append(letters.pop(0))
    return "".join(letters)


def graph_paths(prompt):
    start, goal = re.search(r"from (\w+) to (\w+)\?", prompt).groups()
    onward = defaultdict(list)
    for line in steps(prompt):
        a, _, b = re.findall(r"\w+", line)[:3]
        onward[a].append((b, sum(numbers(line))))
        if "both directions" in prompt:
            onward[b].append((a, sum(numbers(line))))

    @cache
    def routes(town):
        return 1 if town == goal else sum(routes(other) for other, _ in onward[town])

    @cache
    def longest(town):
        lengths = [length + longest(other) for other, length in onward[town] if routes(other)]
        return max(lengths, default=0)

    if "smallest" not in prompt:
        return longest(start) if "largest" in prompt else routes(start)
    queue, seen = [(0, start)], set()
    while queue[0][1] != goal:
        distance, town = heapq.heappop(queue)
        if town not in seen:
            seen.add(town)
            for other, length in onward[town]:
                heapq.heappush(queue, (distance + length, other))
    return queue[0][0]


def tables(prompt):
    def read(block):
        lines = [line.strip("| ").replace(" | ", ",") for line in block.split("\n")]
        return list(csv.DictReader(line for line in lines if "---" not in line))

    _, table, *second, question = prompt.split("\n\n")
    rows = read(table)
    if second:
        lookup = read(second[1])
        key = next(iter(lookup[0]))
        rows = [row | next(other for other in lookup if other[key] == row[key]) for row in rows]
    tests = {
        "is": operator.eq,
        "is not": operator.ne,
        "is at least": lambda cell, bound: int(cell) >= int(bound),
        "is below": lambda cell, bound: int(cell) < int(bound),
    }
    for condition in split_list(re.search(r"where (.+?)\.", question)[1]):
        column, test, value = re.fullmatch(r"the (\w+) (.+) (\w+)", condition).groups()
        rows = [row for row in rows if tests[test](row[column], value)]
    term = re.search(r"dd up the (?:product of )?(\w+)(?: and (?:the \S+ )?(\w+))? over", question)
    group = re.search(r"For each (\w+)", question)
    totals = defaultdict(int)
    for row in rows:
        totals[group and row[group[1]]] += int(row[term[1]]) * int(row.get(term[2], 1))
    return max(totals.values()) - (min(totals.values()) if group else 0)


def program_output(prompt):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(prompt.split("```")[1].removeprefix("python"), {})
    (line,) = output.getvalue().splitlines()
    return line


def cause_effect(prompt):
    rules = dict(re.findall(r"The (\w+) is on exactly when (.+)\.", prompt))
    start = dict(re.findall(r"(\w+ switch) is (on|off)", prompt.partition("At first")[2]))
    part, state = re.search(r"Now the (.+) is (?:turned|forced) (on|off)", prompt).groups()

    def settle(fixed):
        @cache
        def is_on(name):
            if name in fixed:
                return fixed[name] == "on"
            rule = rules[name]
            on = [is_on(cause) for cause in re.findall(r"the (\w+(?: switch)?)", rule)]
            counts = (
                ("both on or both off", (0, 2)),
                ("both on", (2,)),
                ("or both", (1, 2)),
                ("just one", (1,)),
                ("at least two", (2, 3)),
            )
            for words, allowed in counts:
                if words in rule:
                    return sum(on) in allowed
            return on == [word == "on" for word in re.findall(r"is (on|off)", rule)]

        return {device: is_on(device) for device in rules}

    before, after = settle(start), settle(start | {part: state})
    return ", ".join(sorted(d for d in rules if d != part and before[d] != after[d]))


def long_context(prompt):
    _, document, question = prompt.split("\n\n")
    facts = defaultdict(list)
    for label, person, value in itertools.chain(
        re.findall(r"^The ([a-z ]+) of (\w+ \w+) is (.+)\.$", document, re.MULTILINE),
        (
            (label, person, value)
            for person, label, value in re.findall(r"(?m)^(\w+ \w+)'s (.+) is (.+)\.$", document)
        ),
    ):
        facts[person, label].append(value)
    found = re.search(r"(?:with|of) ([A-Z]\w+ \w+)", question)[1]
    labels = re.findall(r"person's (\w+)", question) + re.findall(r"What is the (.+?) of", question)
    for label in labels:
        (found,) = facts[found, label]
    return found
