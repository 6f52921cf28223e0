"""Solvers that read only the prompt. They know the wordings, but none of the generators' logic."""

import random
import re
from collections import Counter
from datetime import date, datetime, timedelta
from functools import cache
from itertools import chain, islice

import numpy as np

from simplebench.kinds.answer.documents import logs, mail, passages, tickets
from simplebench.kinds.answer.documents.short_answer import REQUEST

TOWN = r"[A-Z][a-z]+"
DATE = r"\d+ [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d+, \d{4}"


@cache
def pattern(template):
    def field(found):
        number = found[1] in ("n", "amount", "days", "count", "price")
        return rf"(?P<{found[1]}>\d+)" if number else rf"(?P<{found[1]}>[\w ,-]+?)"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", field, re.escape(template)), re.IGNORECASE)


def fields(templates, text, method="search"):
    found = (getattr(pattern(template), method)(text) for template in templates)
    return next((match.groupdict() for match in found if match), None)


def day_of(text):
    return datetime.strptime(text, "%d %B %Y" if text[0].isdigit() else "%B %d, %Y").date()


def holds(condition, ticket):
    if " (skip this rule when " in condition:
        rule, exception = condition[:-1].split(" (skip this rule when ")
        return holds(rule, ticket) and not holds(exception, ticket)
    if " and " in condition:
        return all(holds(part, ticket) for part in condition.split(" and "))
    if limit := re.search(r"\d+", condition):
        over = "over" in condition
        return ticket["amount"] > int(limit[0]) if over else ticket["days"] < int(limit[0])
    if "even" in condition:
        return ticket["number"] % 2 == 0
    named = re.split(", | or ", re.split(" is | by ", condition)[1])
    return any(ticket[key] in named for key in ("plan", "channel", "topic"))


def tickets_in(prompt):
    for number, plan, channel, text in re.findall(
        r"T(\d+) from \w+ \((\w+) plan, (.*?)\): (.*)", prompt
    ):
        yield fields(tickets.MISLEADING_REQUESTS + tickets.REQUESTS, text) | {
            "number": int(number),
            "plan": plan,
            "channel": channel,
            "amount": int(fields(tickets.AMOUNTS, text)["amount"]),
            "days": int(fields(tickets.WAITS, text)["days"]),
        }


def fillings(sizes, total):
    """The sets of keys (as bits) whose sizes add up to the total."""

    def subsets(bits):
        sets = [(0, 0)]
        for bit in bits:
            sets += [(some | 1 << bit, size + sizes[bit]) for some, size in sets]
        return sets

    halves = {}
    for some, size in subsets(list(sizes)[::2]):
        halves.setdefault(total - size, []).append(some)
    return [a | b for a, size in subsets(list(sizes)[1::2]) for b in halves.get(size, ())]


def splits(options):
    """Each way to give every owner one of its sets, with no bit in two of them."""
    if not options:
        yield {}
        return
    owner = min(options, key=lambda one: len(options[one]))
    for bits in options[owner]:
        rest = {o: [b for b in sets if not b & bits] for o, sets in options.items() if o != owner}
        for split in splits(rest):
            yield split | {n: owner for n in range(bits.bit_length()) if bits >> n & 1}


def workload(prompt):
    def table(before):
        return dict(
            pair.split(": ") for pair in re.search(rf"{before} \((.*)\)", prompt)[1].split("; ")
        )

    skilled, bans = (
        table("its topic"),
        dict(re.findall(r"(\w+) refuses a ticket if (.*)\.", prompt)),
    )
    minutes = [int(n) for n in re.findall(r"\[(\d+) minutes", prompt)]
    allowed, sizes = [], []
    for ticket, n in zip(tickets_in(prompt), minutes, strict=True):
        teams = re.findall(TOWN, skilled[ticket["topic"]])
        allowed.append([team for team in teams if not holds(bans[team], ticket)] or teams)
        sizes.append(complex(n, ticket["amount"]))
    options = {}
    for team, time in table("has today").items():
        able = {bit: sizes[bit] for bit, teams in enumerate(allowed) if team in teams}
        options[team] = fillings(able, complex(int(time), int(table("its budget")[team][1:])))
    return {f"T{bit + 1}": team for bit, team in next(splits(options)).items()}


def routing(prompt):
    if "square brackets" in prompt:
        return workload(prompt)
    if REQUEST in prompt:
        return re.search(rf"(\w+) handles {fields(tickets.REQUESTS, prompt)['topic']} ", prompt)[1]
    rules = re.findall(r"\d\. If (.*), it goes to (\w+)\.", prompt)
    table = dict(pair.split(": ") for pair in re.search(r"topic \((.*)\)", prompt)[1].split("; "))
    points = re.findall(r"- (\d) if (.*)", prompt)
    backups = dict(re.findall(r"(\w+) passes to (\w+)", prompt))
    capacity = int(re.search(r"can hold (\d+)", prompt)[1]) if points else 99
    where, scores, passes = {}, {}, Counter()
    for ticket in tickets_in(prompt):
        number = ticket["number"]
        scores[number] = sum(int(n) for n, condition in points if holds(condition, ticket))
        teams = [team for condition, team in rules if holds(condition, ticket)]
        where[number] = [*teams, table[ticket["topic"]]][0]
        while full := [
            t for t, n in Counter(where.values()).items() if n > capacity and t in backups
        ]:
            _, out = max((-scores[one], one) for one in where if where[one] == full[0])
            where[out] = backups[full[0]] if passes[out] < 4 else "Backlog"
            passes[out] += 1
            scores[out] += 2
    return {f"T{number}": team for number, team in where.items()}


def change(figures, name, a, b, n):
    if name in ("set count", "set price", "match count"):
        figures[a][:] = n + figures.get(b, 0)
    elif name in ("add", "raise price"):
        figures[a] += n
    elif name in ("remove", "cut price", "exchange"):
        figures[a] -= n
    if name == "exchange":
        figures[b] += n
    elif name == "swap prices":
        figures[a], figures[b] = figures[b], figures[a]


def mail_extraction(prompt):
    if REQUEST in prompt:
        return next(fields([w.replace("{}", "{n}") for w in wordings], prompt)["n"]
                    for question, *wordings in mail.SIMPLE_FACTS if question in prompt)  # fmt: skip
    _, invoice, *messages, _ = prompt.split("\n\n")
    lines = [fields(mail.INVOICE_LINES, line, "fullmatch") for line in invoice.splitlines()]
    counts = {line["item"]: int(line["count"]) for line in lines if line}
    prices = {line["item"]: int(line["price"]) for line in lines if line}
    due = day_of(re.search(rf"(?:[Dd]ue|pay by:) ({DATE})", invoice)[1])
    order = next(iter(re.findall(r"PO-\d+", invoice)), None)
    thread = []
    for message in messages:
        number, side, hour, minute, offset, body = re.match(
            r"M(\d+) from \w+ \((\w+)\), (\d+):(\d+)(?: UTC(.\d))?.*\n(.*)", message
        ).groups()
        thread.append((int(hour) - int(offset or 0), minute, number, side, body))
    thread.sort()

    def stands(number):
        withdrawals = [one for one in thread if re.search(rf"M{number}\b", one[4])]
        return not any(stands(one[2]) for one in withdrawals)

    def total(counts, prices):
        return sum(counts[item] * prices[item] for item in counts)

    def applied(body, side):
        nonlocal due, order
        name, found = next(
            (name, found)
            for name, wordings in reversed(mail.CHANGES.items())
            if (found := fields(wordings, body, "fullmatch"))
            and found.get("a", "") in {"", *counts}
        )
        is_sellers, n = "price" in name or name == "delay", int(found.get("n", 0))
        after = [dict(zip(counts, half, strict=True)) for half in figures.copy()]
        if is_sellers == (side == "seller"):
            change(after[is_sellers], name, found.get("a"), found.get("b"), n)
            due += timedelta(days=n if name == "delay" else 0)
            order = f"PO-{n}" if name == "set order" else order
        return np.array([list(half.values()) for half in after])

    # Quantities and prices, with a column for each choice of the messages that arrived.
    figures = np.array([list(counts.values()), list(prices.values())], np.int32)[..., None]
    unconfirmed = re.findall(r"M(\d+) .*unconfirmed", prompt)
    for _, _, number, side, body in filter(lambda one: stands(one[2]), thread):
        if branches := re.fullmatch(r"(If .*?:) (.*) Otherwise: (.*)", body):
            test = fields(mail.CONDITIONS.values(), branches[1])
            costs = dict(zip(counts, figures[0] * figures[1], strict=True))
            pair = [costs[test[key]] for key in "ab" if key in test]
            is_met = np.greater(*pair or (sum(costs.values()), int(test["n"])))
            after = applied(branches[2 if is_met.any() else 3], side)
            if is_met.any() != is_met.all():
                after = np.where(is_met, after, applied(branches[3], side))
        else:
            after = applied(body, side)
        figures = np.concatenate([figures, after], axis=2) if number in unconfirmed else after
    if known := re.search(r"known to be \$(\d+)", prompt):
        figures = figures[..., (figures[0] * figures[1]).sum(0) == int(known[1])]
    [outcome] = figures.transpose(2, 0, 1).tolist()
    counts, prices = (dict(zip(counts, half, strict=True)) for half in outcome)
    return {
        "invoice": re.search(r"INV-\d+", invoice)[0],
        "purchase_order": order,
        "due": str(due),
        "quantities": counts,
        "total": total(counts, prices),
    }


def few_weights(matrix, target, limit, prime=32749):
    """Swap passages in and out of a basis at random, until the answer needs few of them."""
    table = np.column_stack([matrix, target]).astype(np.int32) % prime
    draws, basis = random.Random(0), {}
    rows = chain(range(len(table)), iter(lambda: draws.choice(list(basis)), None))
    for row in islice(rows, 200_000):
        if columns := table[row, :-1].nonzero()[0].tolist():
            basis[row] = column = draws.choice(columns)
            pivot = table[row] * pow(int(table[row, column]), -1, prime) % prime
            table = (table - table[:, column, None] * pivot) % prime
            table[row] = pivot
        if np.count_nonzero(table[:, -1]) <= limit:
            used = [basis[one] for one in basis if table[one, -1]]
            weights = np.linalg.pinv(matrix * np.isin(range(matrix.shape[1]), used)) @ target
            if np.allclose(matrix @ weights, target):
                return weights
    raise AssertionError("no set of passages is small enough")


def cited_answers(prompt):
    questions = re.findall(r"What is the (.*) of (\w+), in (.*)\?", prompt)
    measure, _, unit = questions[0]
    templates = [one.replace("{unit}", unit) for one in passages.DIFFERENCES + passages.VALUES]
    facts = {}
    for position, line in enumerate(prompt.splitlines()):
        id_, text = re.match(r"(?:\[(P\d+)\] .*?: )?(.*?(?:\.|$))", line).groups()
        if f"{measure} of" in text and (found := fields(templates, text, "fullmatch")):
            signs = dict.fromkeys(re.findall(TOWN, found["left"][3:]), 1)
            signs |= dict.fromkeys(re.findall(TOWN, found.get("right", "")[3:]), -1)
            facts[id_ or position] = signs, int(found["n"])
    names = sorted(
        {name for signs, _ in facts.values() for name in signs} | {q[1] for q in questions}
    )
    matrix = np.array([[signs.get(name, 0) for signs, _ in facts.values()] for name in names])
    limit = re.search(r"cite at most (\d+)", prompt)
    assert limit or np.linalg.matrix_rank(matrix) == len(facts), "other citations could be right"
    inverse, answers = np.linalg.pinv(matrix), {}
    for number, (_, name, _) in enumerate(questions, 1):
        target = np.array([one == name for one in names], dtype=float)
        weights = inverse @ target
        answers[f"Q{number}"] = {"answer": None, "sources": []}
        if np.allclose(matrix @ weights, target):
            weights = few_weights(matrix, target, int(limit[1])) if limit else weights
            answers[f"Q{number}"] = {
                "answer": round(weights @ [n for _, n in facts.values()]),
                "sources": [id_ for id_, w in zip(facts, weights, strict=True) if abs(w) > 1e-9],
            }
    return str(answers["Q1"]["answer"]) if REQUEST in prompt else answers


def long_document(prompt):
    heading, entries, question = prompt.split("\n\n")
    log = next(log for log in logs.LOGS if log.title in heading)
    holes = {key: f"{{{key}}}" for key in ("a", "b", "town", "id", "n")}
    events = [
        (name, pattern(template.format(**holes, **log._asdict())))
        for name, templates in logs.EVENTS.items()
        for template in templates
    ]
    # Until the audits place them, these people's names stand for their sites.
    unplaced = re.findall(rf"{TOWN} {TOWN}", "".join(re.findall(r"work: (.*?)\.", question)))
    places, records, cancelled, audits = {one: one for one in unplaced}, {}, set(), []

    def figures(key):
        amounts = [one[2] for id_, one in records.items() if key in one and id_ not in cancelled]
        return {"count": len(amounts), "total": sum(amounts)}

    for line in entries.splitlines():
        matches = ((name, found) for name, form in events if (found := form.fullmatch(line)))
        name, found = next(matches, (None, None))
        if line.startswith("An audit"):
            totals = Counter()
            for id_, (_, site, amount) in records.items():
                totals[site] += amount * (id_ not in cancelled)
            left = {town: int(n) - totals[town] for town, n in re.findall(r"(\w+) (\d+)", line)}
            audits.append(dict(totals) | left)
        elif name == "place":
            places[found["a"]] = found["town"]
        elif name == "enter":
            assert found["id"] not in records
            records[found["id"]] = [found["a"], places.get(found["a"]), int(found["n"])]
        elif name in ("cancel", "restore"):
            cancelled ^= {found["id"]}
        elif name == "correct":
            records[found["id"]][2] = int(found["n"])
        elif name == "rebook":
            records[found["id"]][1] = places[found["a"]]
        elif name == "join":
            places[found["a"]] = places[found["b"]]
        elif name == "swap":
            places[found["a"]], places[found["b"]] = places[found["b"]], places[found["a"]]
    if audits:
        sizes = {key: complex(*(one.get(key, 0) for one in audits)) for key in [*unplaced, *left]}
        everyone = dict(enumerate(map(sizes.get, unplaced)))
        [homes] = splits({town: fillings(everyone, sizes[town]) for town in left})
        for record in records.values():
            record[1] = homes[unplaced.index(record[1])] if record[1] in unplaced else record[1]
    if person := re.search(r"was (\w+ \w+)'s", question):
        return str(figures(person[1])["total"])
    if person := re.search(r"did (.*) enter", question):
        return figures(person[1])
    return {
        town: figures(town) for town in re.findall(TOWN, re.search("For (.*?), give", question)[1])
    }


def cover(groups, limit):
    """Swap one sentence at a time, and weigh a client more each time that it is left out."""
    names = sorted({name for group in groups for name in group})
    table = np.array([[name in group for name in names] for group in groups], float)
    kept, weights, last = list(range(limit)), np.ones(len(names)), 0
    while not (uses := table[kept].sum(0)).all():
        weights += uses == 0
        gains = ((uses == table[kept]) * weights) @ table.T
        gains -= gains[range(limit), kept][:, None]
        gains[:, kept] = gains[last] = -np.inf
        last, new = divmod(gains.argmax(), len(groups))
        kept[last] = new
    return sorted(kept)


def rewriting(prompt):
    text = prompt.split("\n\n")[1]
    if swap := re.search(r'Replace "(\w+)" with "(\w+)"', prompt):
        return re.sub(rf"\b{swap[1]}\b", swap[2], text)
    term, thing = re.search(r'Write "(\w+)" instead of "(\w+)"', prompt).groups()
    amount_form = rf"a {thing} (?:of (\d+) (\w+)|\((\d+) (\w+) (\w+) than the (\w+) one\))"
    name_form = rf"{TOWN} {TOWN}"
    sentences = {}
    for line in text.splitlines():
        when, rest = re.fullmatch(rf"(On (?:{DATE})|Exactly .*?), (.*)", line).groups()
        [town] = re.findall(TOWN, re.sub(f"{amount_form}|{name_form}|on behalf.*", "", rest))
        sentences[town] = when, rest

    @cache
    def day(town):
        when = sentences[town][0]
        if when.startswith("On"):
            return day_of(when[3:])
        gap, working, side, other = re.search(
            r"(\d+) (working )?days (\w+) the (\w+)", when
        ).groups()
        gap = int(gap) if side == "after" else -int(gap)
        if not working:
            return day(other) + timedelta(days=gap)
        return np.busday_offset(day(other), gap, "backward" if gap > 0 else "forward").astype(date)

    @cache
    def amount(town):
        plain, _, gap, _, word, other = re.search(amount_form, sentences[town][1]).groups()
        sign = 1 if word in ("heavier", "longer", "larger") else -1
        return int(plain) if plain else amount(other) + sign * int(gap)

    limit = re.search(r"is under (\d+)", prompt)
    towns = [town for town in sentences if not limit or amount(town) >= int(limit[1])]
    if most := re.search(r"Keep at most (\d+)", prompt):
        groups = [re.findall(TOWN, sentences[town][1].split("on behalf")[1]) for town in towns]
        towns = [towns[position] for position in cover(groups, int(most[1]))]
    if "Sort the" in prompt:
        towns.sort(key=day)
    people = [re.search(name_form, sentences[town][1])[0] for town in towns]
    lines = []
    for position, (town, who) in enumerate(zip(towns, people, strict=True)):
        found = re.search(amount_form, sentences[town][1])
        rest = found.string.replace(found[0], f"a {term} of {amount(town)} {found[2] or found[4]}")
        if "full name" in prompt and who in people[:position]:
            first, last = who.split()
            shared = any(other != who and other.split()[1] == last for other in people)
            rest = rest.replace(who, first if shared else last)
        lines.append(f"On {day(town)}, {rest}")
    return "\n".join(lines)
